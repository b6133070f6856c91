package fno

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"eddyline/internal/vector"
	"eddyline/surrogate/fno/internal/kernel"
)

// Loss builds the loss of each sample, [sample], from the network's output and from the targets,
// both [sample, channel, point]. The targets may carry further channels that the loss needs.
type Loss func(output, target *graph.Node) *graph.Node

// Batch holds samples one after another, each as [channel, point].
type Batch struct {
	Samples         int
	Inputs, Targets []float32
	Rows            []int32 // if not nil, the samples are instead these of [GraphEngine.Hold]'s
}

// State is all that training changes, as flat parameters.
type State struct {
	Weights        []float32
	Mean, Variance []float32 // Adam's running averages of the gradient and of its square
	Step           int       // updates made

	// Best is the weights after the epoch with the lowest validation loss so far, or nil. The engines
	// leave both alone.
	Best     []float32
	BestLoss float64
}

// NewState returns the state before the first update.
func NewState(weights []float32) *State {
	return &State{
		Weights: weights, Mean: vector.Aligned[float32](len(weights)), Variance: vector.Aligned[float32](len(weights)),
	}
}

// Predictor evaluates a network. Only one goroutine may use it at a time.
type Predictor interface {
	// Predict computes the outputs of as many samples as inputs holds.
	Predict(outputs, inputs []float32) error
}

// Engine trains a network.
type Engine interface {
	Predictor
	// Gradient returns weight × the sum of the samples' losses, and writes its gradient to dst.
	Gradient(dst []float32, batch Batch, weight float32) (float64, error)
	// Update takes one step of Adam.
	Update(gradient []float32, rate float64) error
	// Step is Gradient and Update, for a rank that trains alone.
	Step(batch Batch, weight float32, rate float64) (float64, error)
	// State returns the present state, which is valid until the next update.
	State() (*State, error)
	// Close frees what the engine keeps on its device.
	Close()
}

// NewEngine returns the graph engine on a device or, for nil, the fastest engine on this CPU.
func NewEngine(n Network, loss Loss, state *State, threads int, device *Device) Engine {
	if device == nil && vector.Active != vector.Plain {
		return NewFusedEngine(n, loss, state, threads)
	} else if device == nil { // without vector kernels GoMLX is the faster
		device = GraphCPU()
	}
	return NewGraphEngine(device, n, loss, state)
}

// NewPredictor returns the fastest predictor for one thread. Several may share the weights.
func NewPredictor(n Network, weights []float32) Predictor {
	if vector.Active == vector.Plain {
		return new(newGraphPredictor(GraphCPU(), n, weights))
	}
	return newPass(n, newTransform(n), weights, nil)
}

// adamStep gives the scalars of update number step, from 1, with PyTorch's default constants.
func adamStep(step int, rate float64) kernel.AdamStep {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	correction := math.Sqrt(1 - math.Pow(beta2, float64(step)))
	return kernel.AdamStep{
		MeanRate: 1 - beta1, VarianceRate: 1 - beta2,
		Step:  float32(rate * correction / (1 - math.Pow(beta1, float64(step)))),
		Floor: float32(epsilon * correction),
	}
}
