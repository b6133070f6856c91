package fno

import "time"

// TimeStep measures the seconds of a training step on so many samples. A step that is shared with
// other ranks also brings the gradient to the host and back. It fails if the device lacks the memory.
func (d *Device) TimeStep(n Network, samples int, shared bool) (float64, error) {
	engine := NewGraphEngine(d, n, SquaredError, NewState(n.InitialWeights(0)))
	defer engine.Close()
	if err := engine.Hold(func(yield func(Batch, error) bool) { yield(n.ProbeBatch(1), nil) }); err != nil {
		return 0, err
	}
	batch, gradient := Batch{Samples: samples, Rows: make([]int32, samples)}, make([]float32, n.Size())
	step := func() error {
		if !shared {
			_, err := engine.Step(batch, 1, 0)
			return err
		}
		if _, err := engine.Gradient(gradient, batch, 1); err != nil {
			return err
		}
		return engine.Update(gradient, 0)
	}

	// The first call records the graph, and the next two find which of its arguments move.
	for range 3 {
		if err := step(); err != nil {
			return 0, err
		}
	}
	start, steps := time.Now(), 0
	for ; time.Since(start) < 100*time.Millisecond; steps++ {
		if err := step(); err != nil {
			return 0, err
		}
	}
	return time.Since(start).Seconds() / float64(steps), nil
}
