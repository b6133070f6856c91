package fno

import (
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// graphPredictor evaluates the network's graph, with weights that stay on the device.
type graphPredictor struct {
	device           *Device
	network          Network
	weights          *tensors.Tensor
	predict, rollout *Exec
}

func newGraphPredictor(d *Device, n Network, weights []float32) graphPredictor {
	return graphPredictor{
		device:  d,
		network: n,
		weights: tensors.FromFlatDataAndDimensions(weights, len(weights)),
		predict: MustNewExec(d.Backend, n.outputGraph),
		rollout: MustNewExec(d.Backend, n.rolloutGraph),
	}
}

// Predict implements [Predictor].
func (p *graphPredictor) Predict(outputs, inputs []float32) error {
	d, n := p.device, p.network
	samples := len(inputs) / (n.Inputs * n.Points)
	return d.catch(func() {
		output := d.call(p.predict, p.weights, d.give(d.uploadSamples(inputs, samples, n.Points)))[0]
		d.take(outputs[:samples*n.Outputs*n.Points], output)
	})
}

// stepsPerCall is the number of a rollout's steps that one graph takes. Each call waits for the
// device, and a longer graph takes longer to build.
const stepsPerCall = 10

// Roll implements [Roller].
func (p *graphPredictor) Roll(r Rollout) error { return p.rollTogether([]Rollout{r}, 1) }

// rollTogether computes rollouts of equal length as one batch of so many samples.
func (p *graphPredictor) rollTogether(rollouts []Rollout, samples int) error {
	d, n := p.device, p.network
	size, channels := n.Outputs*n.Points, n.Inputs-n.Outputs
	initial := make([]float32, samples*size) // [sample, output, point]
	gains := make([]float32, samples)
	for i, r := range rollouts {
		copy(initial[i*size:], r.Initial)
		gains[i] = r.Gain
	}
	constants := make([]float32, samples*stepsPerCall*channels) // [sample, step, channel]
	outputs := make([]float32, samples*stepsPerCall*size)       // [sample, step, output, point]

	return d.catch(func() {
		state := d.uploadSamples(initial, samples, n.Points)
		gain := d.upload(gains, dtypes.Float32, samples, 1, 1)
		for step := 0; step < len(rollouts[0].Outputs)/size; step += stepsPerCall {
			for i, r := range rollouts {
				copy(cut(constants, stepsPerCall*channels, i, i+1), r.Constants[step*channels:])
			}
			uploaded := d.upload(constants, dtypes.Float32, samples, stepsPerCall, channels)
			results := d.call(p.rollout, p.weights, gain, d.give(state), d.give(uploaded))
			state = results[0]
			d.take(outputs, results[1])
			for i, r := range rollouts {
				copy(r.Outputs[step*size:], cut(outputs, stepsPerCall*size, i, i+1))
			}
		}
		free(state, gain)
	})
}

// rolloutGraph takes a step for each row of constants, [sample, step, channel]. It returns the last
// state, [sample, output, point], and every step's outputs, [sample, step × output, point].
func (n Network) rolloutGraph(weights, gain, state, constants *Node) (last, outputs *Node) {
	samples, channels := constants.Shape().Dim(0), constants.Shape().Dim(2)
	p, basis := parameters{weights, map[span]*Node{}}, n.basisGraph(weights.Graph())
	steps := make([]*Node, constants.Shape().Dim(1))
	for step := range steps {
		row := Reshape(Slice(constants, AxisRange(), AxisElem(step)), samples, channels, 1)
		input := Concatenate([]*Node{state, BroadcastToDims(row, samples, channels, n.Points)}, 1)
		steps[step] = n.graph(p, basis, input)
		state = Add(state, Mul(gain, steps[step]))
	}
	return state, Concatenate(steps, 1)
}
