package fno

import (
	"iter"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// GraphEngine runs the graphs as they stand, on any device. The weights and Adam's averages stay
// there, and so do the samples that it has been given to hold.
type GraphEngine struct {
	graphPredictor
	state                  *State
	mean, variance         *tensors.Tensor
	held                   []*tensors.Tensor // inputs and targets, [sample, channel, point]
	step, gradient, update *Exec
}

// NewGraphEngine returns an engine that goes on from state, and takes it over.
func NewGraphEngine(d *Device, n Network, loss Loss, state *State) *GraphEngine {
	// The arguments of a batch are its weight, inputs and targets, and the rows to use unless all.
	gradient := func(weights *Node, batch []*Node) (total, gradient *Node) {
		input, target := batch[1], batch[2]
		for _, rows := range batch[3:] {
			input, target = Gather(input, rows), Gather(target, rows)
		}
		return n.gradientGraph(weights, input, func(output *Node) *Node {
			return Mul(batch[0], sumOfLosses(loss, output, target))
		})
	}
	return &GraphEngine{
		graphPredictor: newGraphPredictor(d, n, state.Weights), state: state,
		mean:     tensors.FromFlatDataAndDimensions(state.Mean, len(state.Mean)),
		variance: tensors.FromFlatDataAndDimensions(state.Variance, len(state.Variance)),
		gradient: MustNewExec(d.Backend, func(in []*Node) (*Node, *Node) { return gradient(in[0], in[1:]) }),
		update:   MustNewExec(d.Backend, adamGraph),
		step: MustNewExec(d.Backend, func(in []*Node) []*Node {
			total, g := gradient(in[0], in[4:])
			return append(adamGraph(in[0], in[1], in[2], in[3], g), total)
		}),
	}
}

// Hold keeps samples on the device, for batches to name by [Batch.Rows]. They come in pieces so
// that the host never needs room for all.
func (e *GraphEngine) Hold(pieces iter.Seq2[Batch, error]) error {
	d := e.device
	join := MustNewExec(d.Backend, func(parts []*Node) *Node { return Concatenate(parts, 0) })
	defer join.Finalize()
	var inputs, targets []any
	for piece, err := range pieces {
		if err == nil {
			err = d.catch(func() {
				inputs = append(inputs, d.give(d.uploadSamples(piece.Inputs, piece.Samples, e.network.Points)))
				targets = append(targets, d.give(d.uploadSamples(piece.Targets, piece.Samples, e.network.Points)))
			})
		}
		if err != nil {
			return err
		}
	}
	return d.catch(func() { e.held = append(d.call(join, inputs...), d.call(join, targets...)...) })
}

func (e *GraphEngine) batchArguments(batch Batch, weight float32) []any {
	d, points := e.device, e.network.Points
	scalar := d.give(d.upload([]float32{weight}, dtypes.Float32))
	if batch.Rows != nil {
		return []any{scalar, e.held[0], e.held[1], d.give(d.upload(batch.Rows, dtypes.Int32, batch.Samples, 1))}
	}
	return []any{
		scalar, d.give(d.uploadSamples(batch.Inputs, batch.Samples, points)),
		d.give(d.uploadSamples(batch.Targets, batch.Samples, points)),
	}
}

// advance calls a graph that replaces the state, and returns its further results.
func (e *GraphEngine) advance(exec *Exec, rate float64, arguments ...any) []*tensors.Tensor {
	d, s := e.device, adamStep(e.state.Step+1, rate)
	scalars := d.uploadVector([]float32{s.MeanRate, s.VarianceRate, s.Step, s.Floor})
	results := d.call(exec, append([]any{d.give(e.weights), d.give(e.mean), d.give(e.variance), d.give(scalars)},
		arguments...)...)
	e.weights, e.mean, e.variance = results[0], results[1], results[2]
	e.state.Step++
	return results[3:]
}

// Step implements [Engine], as one graph. Only the loss comes back from the device.
func (e *GraphEngine) Step(batch Batch, weight float32, rate float64) (float64, error) {
	var loss [1]float32
	err := e.device.catch(func() {
		e.device.take(loss[:], e.advance(e.step, rate, e.batchArguments(batch, weight)...)[0])
	})
	return float64(loss[0]), err
}

// Gradient implements [Engine].
func (e *GraphEngine) Gradient(dst []float32, batch Batch, weight float32) (float64, error) {
	if batch.Samples == 0 {
		clear(dst)
		return 0, nil
	}
	var loss [1]float32
	err := e.device.catch(func() {
		results := e.device.call(e.gradient, append([]any{e.weights}, e.batchArguments(batch, weight)...)...)
		e.device.take(loss[:], results[0])
		e.device.take(dst, results[1])
	})
	return float64(loss[0]), err
}

// Update implements [Engine].
func (e *GraphEngine) Update(gradient []float32, rate float64) error {
	return e.device.catch(func() { e.advance(e.update, rate, e.device.give(e.device.uploadVector(gradient))) })
}

// State implements [Engine].
func (e *GraphEngine) State() (*State, error) {
	return e.state, e.device.catch(func() {
		e.device.download(e.state.Weights, e.weights)
		e.device.download(e.state.Mean, e.mean)
		e.device.download(e.state.Variance, e.variance)
	})
}

// Close implements [Engine].
func (e *GraphEngine) Close() {
	// a device that has failed has said so
	_ = e.device.catch(func() { free(append(e.held, e.weights, e.mean, e.variance)...) })
	for _, exec := range []*Exec{e.predict, e.rollout, e.step, e.gradient, e.update} {
		exec.Finalize()
	}
}
