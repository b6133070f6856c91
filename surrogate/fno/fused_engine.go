package fno

import (
	"errors"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"eddyline/internal/threads"
	"eddyline/internal/vector"
	"eddyline/surrogate/fno/internal/kernel"
)

// FusedEngine trains on the CPU with tuned kernels in place of the network's and Adam's graphs.
// The loss still comes from its graph.
type FusedEngine struct {
	Predictor
	network  Network
	layout   layout
	state    *State
	adjoint  []float32
	gradient []float32 // of Step
	passes   [][]*pass // a group for each thread, which shares one gradient
	loss     *graph.Exec

	// The spectra of a whole batch, as [layer, mode, plane, sample, channel]: i·x and x of each
	// layer's input, and the gradient g of its output.
	inputSpectra, gradientSpectra []float32
}

// NewFusedEngine returns an engine that goes on from state, and takes it over.
func NewFusedEngine(n Network, loss Loss, state *State, threadCount int) *FusedEngine {
	t := newTransform(n)
	e := &FusedEngine{
		Predictor: newPass(n, t, state.Weights, nil), network: n, layout: n.layout(), state: state,
		adjoint: vector.Aligned[float32](len(state.Weights)),
	}
	for range threadCount {
		group := make([]*pass, groupSize(n))
		for i := range group {
			group[i] = newPass(n, t, state.Weights, e.adjoint)
			group[i].gradient = group[0].gradient
		}
		e.passes = append(e.passes, group)
	}
	e.loss = graph.MustNewExec(CPU(), func(output, target, weight *graph.Node) (*graph.Node, *graph.Node) {
		total := graph.Mul(weight, graph.ReduceAllSum(loss(output, target)))
		return total, autodiff.Gradient(total, output)[0]
	})
	e.change(func(span) {})
	return e
}

// groupSize is the number of samples that share one call of the loss's graph. For a small network
// that call takes longer than a sample, and the values of several samples still fit in the cache.
func groupSize(n Network) int {
	const mostValues, mostSamples = 100_000, 16
	return max(1, min(mostSamples, mostValues/(n.Points*n.Width*(n.Layers+2))))
}

// Gradient implements [Engine].
func (e *FusedEngine) Gradient(dst []float32, batch Batch, weight float32) (float64, error) {
	n, samples := e.network, batch.Samples
	if plane := n.Layers * n.Modes * samples * n.Width; len(e.inputSpectra) < 3*plane {
		e.inputSpectra, e.gradientSpectra = vector.Aligned[float32](3*plane), vector.Aligned[float32](2*plane)
	}
	losses, errs := make([]float64, len(e.passes)), make([]error, len(e.passes))
	threads.Split(samples, len(e.passes), func(thread, from, to int) {
		losses[thread], errs[thread] = e.passSamples(e.passes[thread], batch, weight, from, to)
	})

	total, sum := 0.0, e.layout.pointwise.of(dst)
	clear(sum)
	for thread, group := range e.passes {
		total += losses[thread]
		for i, g := range e.layout.pointwise.of(group[0].gradient) {
			sum[i] += g
		}
	}
	// dW = conj(x)ᵀ·g summed over samples: Re dW = Re x·Re g + Im x·Im g, and Im dW likewise from i·x.
	threads.Split(n.Layers*n.Modes, len(e.passes), func(_, from, to int) {
		w, plane := n.Width, samples*n.Width
		for mode := from; mode < to; mode++ {
			for part, turn := range []int{asItIs, timesI} {
				kernel.Product(kernel.Rows(dst[(2*mode+part)*w*w:], w), e.passes[0][0].transform.zeros,
					kernel.Rows(e.inputSpectra[(3*mode+turn)*plane:], w).T(), kernel.Rows(e.gradientSpectra[2*mode*plane:], w),
					w, w, 2*samples)
			}
		}
	})
	return total, errors.Join(errs...)
}

// passSamples takes some samples of a batch forward, through the loss and back.
func (e *FusedEngine) passSamples(group []*pass, batch Batch, weight float32, from, to int) (total float64, err error) {
	n, size := e.network, e.network.Outputs*e.network.Points
	clear(e.layout.pointwise.of(group[0].gradient))
	outputs := make([]float32, len(group)*size)
	for first := from; first < to; first += len(group) {
		passes := group[:min(len(group), to-first)]
		for i, p := range passes {
			p.forward(outputs[i*size:][:size], batch.Inputs[(first+i)*n.Inputs*n.Points:])
		}
		targets := cut(batch.Targets, len(batch.Targets)/batch.Samples, first, first+len(passes))
		outputTensor := samplesTensor(outputs[:len(passes)*size], len(passes), n.Points)
		targetTensor := samplesTensor(targets, len(passes), n.Points)
		loss, dOutputs, err := e.loss.Call2(outputTensor, targetTensor, weight)
		if err != nil {
			return 0, err
		}
		total += float64(tensors.ToScalar[float32](loss))
		tensors.MustConstFlatData(dOutputs, func(slopes []float32) {
			for i, p := range passes {
				p.backward(slopes[i*size:][:size])
				e.keepSpectra(p, first+i, batch.Samples)
			}
		})
		free(outputTensor, targetTensor, loss, dOutputs)
	}
	return total, nil
}

func (e *FusedEngine) keepSpectra(p *pass, sample, samples int) {
	n := e.network
	for layer := range n.Layers {
		e.keepSpectrum(e.inputSpectra, p.spectra[layer], 3, layer, sample, samples)
		e.keepSpectrum(e.gradientSpectra, p.backSpectra[layer][asItIs*n.Modes*n.Width:], 2, layer, sample, samples)
	}
}

// samplesTensor views flat as [sample, channel, point].
func samplesTensor(flat []float32, samples, points int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(flat, samples, len(flat)/samples/points, points)
}

func (e *FusedEngine) keepSpectrum(store, spectrum []float32, planes, layer, sample, samples int) {
	modes, w := e.network.Modes, e.network.Width
	for plane := range planes {
		for mode := range modes {
			copy(store[(((layer*modes+mode)*planes+plane)*samples+sample)*w:][:w], spectrum[(plane*modes+mode)*w:])
		}
	}
}

// Update implements [Engine].
func (e *FusedEngine) Update(gradient []float32, rate float64) error {
	state := e.state
	state.Step++
	step := adamStep(state.Step, rate)
	e.change(func(s span) {
		kernel.Adam(s.of(state.Weights), s.of(state.Mean), s.of(state.Variance), s.of(gradient), step)
	})
	return nil
}

// Step implements [Engine].
func (e *FusedEngine) Step(batch Batch, weight float32, rate float64) (float64, error) {
	if e.gradient == nil {
		e.gradient = vector.Aligned[float32](len(e.state.Weights))
	}
	loss, err := e.Gradient(e.gradient, batch, weight)
	if err != nil {
		return 0, err
	}
	return loss, e.Update(e.gradient, rate)
}

// change lets update alter every stretch of the weights, and refreshes its adjoint while in cache.
func (e *FusedEngine) change(update func(span)) {
	n, weights := e.network, e.state.Weights
	threads.Split(2*n.Layers*n.Modes, len(e.passes), func(_, from, to int) {
		for matrix := from; matrix < to; matrix++ {
			s := span{matrix * n.Width * n.Width, n.Width * n.Width}
			update(s)
			kernel.Transpose(s.of(e.adjoint), s.of(weights), n.Width, n.Width)
		}
	})
	update(e.layout.pointwise)
	layers := slices.Concat(e.layout.lift[:], e.layout.decoder[:])
	for _, layer := range e.layout.layers {
		layers = append(layers, layer.bypass)
	}
	for _, d := range layers {
		for tap := range d.taps {
			kernel.Transpose(d.weight.of(e.adjoint)[(d.taps-1-tap)*d.in*d.out:], d.weight.of(weights)[tap*d.in*d.out:], d.in,
				d.out)
		}
	}
}

// State implements [Engine].
func (e *FusedEngine) State() (*State, error) { return e.state, nil }

// Close implements [Engine].
func (*FusedEngine) Close() {}
