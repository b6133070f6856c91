package fno

import (
	"maps"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// CPU returns GoMLX's Go backend, without the memory probe that takes 512 MB at start-up.
var CPU = sync.OnceValue(func() compute.Backend {
	backend, err := gobackend.New("no_probe")
	if err != nil {
		panic(err) // only a wrong option can fail
	}
	return backend
})

// GraphEngine runs the graphs as they stand, on any GoMLX backend.
type GraphEngine struct {
	network                   Network
	state                     *State
	resident                  []*tensors.Tensor // weights, mean and variance, on the device
	predict, gradient, update *graph.Exec
}

// NewGraphEngine returns an engine that goes on from state, and takes it over.
func NewGraphEngine(backend compute.Backend, n Network, loss Loss, state *State) *GraphEngine {
	e := &GraphEngine{network: n, state: state}
	for _, flat := range [][]float32{state.Weights, state.Mean, state.Variance} {
		e.resident = append(e.resident, tensors.FromFlatDataAndDimensions(flat, len(flat)))
	}
	e.predict = graph.MustNewExec(backend, func(weights, input *graph.Node) *graph.Node {
		return n.graph(parameters{weights, map[span]*graph.Node{}}, input)
	})
	e.gradient = graph.MustNewExec(backend, func(weights, input, target, weight *graph.Node) (*graph.Node, *graph.Node) {
		p := parameters{weights, map[span]*graph.Node{}}
		total := graph.Mul(weight, graph.ReduceAllSum(loss(n.graph(p, input), target)))
		var pieces []*graph.Node
		for _, s := range slices.SortedFunc(maps.Keys(p.nodes), func(a, b span) int { return a.offset - b.offset }) {
			pieces = append(pieces, p.nodes[s])
		}
		return total, graph.Concatenate(autodiff.Gradient(total, pieces...), 0)
	})
	e.update = graph.MustNewExec(backend, adamGraph)
	return e
}

// samplesTensor views flat as [sample, channel, point].
func samplesTensor(flat []float32, samples, points int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(flat, samples, len(flat)/samples/points, points)
}

func download(dst []float32, t *tensors.Tensor) {
	tensors.MustConstFlatData(t, func(flat []float32) { copy(dst, flat) })
}

// free returns tensors' memory at once; the garbage collector cannot see a device's.
func free(list ...*tensors.Tensor) {
	for _, t := range list {
		t.MustFinalizeAll()
	}
}

// Predict implements [Predictor].
func (e *GraphEngine) Predict(outputs, inputs []float32) {
	n := e.network
	input := samplesTensor(inputs, len(inputs)/(n.Inputs*n.Points), n.Points)
	output := e.predict.MustCall1(e.resident[0], input)
	download(outputs, output)
	free(input, output)
}

// Gradient implements [Engine].
func (e *GraphEngine) Gradient(dst []float32, batch Batch, weight float32) (float64, error) {
	if batch.Samples == 0 {
		clear(dst)
		return 0, nil
	}
	input := samplesTensor(batch.Inputs, batch.Samples, e.network.Points)
	target := samplesTensor(batch.Targets, batch.Samples, e.network.Points)
	loss, gradient, err := e.gradient.Call2(e.resident[0], input, target, weight)
	if err != nil {
		return 0, err
	}
	defer free(input, target, loss, gradient)
	download(dst, gradient)
	return float64(tensors.ToScalar[float32](loss)), nil
}

// Update implements [Engine].
func (e *GraphEngine) Update(gradient []float32, rate float64) error {
	e.state.Step++
	s, g := adamStep(e.state.Step, rate), tensors.FromFlatDataAndDimensions(gradient, len(gradient))
	updated, err := e.update.Call(e.resident[0], e.resident[1], e.resident[2], g,
		[]float32{s.MeanRate, s.VarianceRate, s.Step, s.Floor})
	if err != nil {
		return err
	}
	free(append(e.resident, g)...)
	e.resident = updated
	return nil
}

// State implements [Engine].
func (e *GraphEngine) State() *State {
	for i, flat := range [][]float32{e.state.Weights, e.state.Mean, e.state.Variance} {
		download(flat, e.resident[i])
	}
	return e.state
}
