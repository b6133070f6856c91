package fno

// Pool evaluates a network on a device for many goroutines at once, one sample a call. Samples
// that wait together go as one batch, which a GPU takes little longer for than for one.
type Pool struct {
	predictor       graphPredictor
	waiting         chan request
	turn            chan struct{} // taken by the goroutine that serves
	batch           int
	inputs, outputs []float32
}

type request struct {
	output, input []float32
	done          chan error
}

// NewPool returns a pool for so many goroutines. A batch has room for half of them, so that the
// others can work on the host meanwhile.
func NewPool(d *Device, n Network, weights []float32, goroutines int) *Pool {
	batch := (goroutines + 1) / 2
	return &Pool{
		predictor: newGraphPredictor(d, n, weights), waiting: make(chan request, goroutines), turn: make(chan struct{}, 1),
		batch: batch, inputs: make([]float32, batch*n.Inputs*n.Points), outputs: make([]float32, batch*n.Outputs*n.Points),
	}
}

// Predict implements [Predictor], for one sample.
func (p *Pool) Predict(output, input []float32) error {
	done := make(chan error, 1)
	p.waiting <- request{output, input, done}
	for {
		select {
		case err := <-done:
			return err
		case p.turn <- struct{}{}:
			p.serve()
			<-p.turn
		}
	}
}

// serve evaluates a whole batch however few are waiting, so that one compiled graph does all.
func (p *Pool) serve() {
	requests := make([]request, min(len(p.waiting), p.batch))
	if len(requests) == 0 {
		return
	}
	for i := range requests {
		requests[i] = <-p.waiting
		copy(p.inputs[i*len(requests[i].input):], requests[i].input)
	}
	err := p.predictor.Predict(p.outputs, p.inputs)
	for i, r := range requests {
		copy(r.output, p.outputs[i*len(r.output):])
		r.done <- err
	}
}
