package fno

// Pool evaluates a network on a device for many goroutines at once, one sample or rollout a call.
// Those that wait together go as one batch, which a GPU takes little longer for than for one.
type Pool struct {
	predictions *queue[prediction]
	rollouts    *queue[Rollout]
}

type prediction struct{ output, input []float32 }

// NewPool returns a pool for so many goroutines. A batch has room for half of them, so that the
// others can work on the host meanwhile. It is evaluated whole however few are waiting, so that
// one compiled graph does all.
func NewPool(d *Device, n Network, weights []float32, goroutines int) *Pool {
	predictor := newGraphPredictor(d, n, weights)
	batch := (goroutines + 1) / 2
	inputSize, outputSize := n.Inputs*n.Points, n.Outputs*n.Points
	inputs, outputs := make([]float32, batch*inputSize), make([]float32, batch*outputSize)

	predict := func(predictions []prediction) error {
		for i, p := range predictions {
			copy(inputs[i*inputSize:], p.input)
		}
		err := predictor.Predict(outputs, inputs)
		for i, p := range predictions {
			copy(p.output, outputs[i*outputSize:])
		}
		return err
	}
	roll := func(rollouts []Rollout) error { return predictor.rollTogether(rollouts, batch) }
	return &Pool{newQueue(goroutines, batch, predict), newQueue(goroutines, batch, roll)}
}

// Predict implements [Predictor], for one sample.
func (p *Pool) Predict(output, input []float32) error {
	return p.predictions.do(prediction{output, input})
}

// Roll implements [Roller]. All of a pool's rollouts must have the same number of steps.
func (p *Pool) Roll(r Rollout) error { return p.rollouts.do(r) }
