package fno

import (
	"fmt"
	"math"
)

// Tolerance is how far, relatively, the device's outputs and gradients may be from the CPU's.
func (d *Device) Tolerance() float64 {
	if d.TF32 {
		return 1e-2
	}
	return 1e-4
}

// Check tests that the device evaluates and trains a network as the CPU does.
func (d *Device) Check(n Network) error {
	cpu := NewEngine(n, SquaredError, NewState(n.InitialWeights(0)), 1, nil)
	defer cpu.Close()
	batch := n.ProbeBatch(2)
	want, err := n.exercise(cpu, batch, batch)
	if err != nil {
		return err
	}

	engine := NewGraphEngine(d, n, SquaredError, NewState(n.InitialWeights(0)))
	defer engine.Close()
	if err := engine.Hold(func(yield func(Batch, error) bool) { yield(batch, nil) }); err != nil {
		return err
	}
	got, err := n.exercise(engine, batch, Batch{Samples: 2, Rows: []int32{1, 0}})
	if err != nil {
		return err
	}
	for i, result := range got {
		if gap := RelativeGap(result.values, want[i].values); !(gap < d.Tolerance()) {
			return fmt.Errorf("the %s on %v differs from the CPU's by %.2g", result.name, d, gap)
		}
	}
	return nil
}

type result struct {
	name   string
	values []float32
}

// exercise calls on all that an engine does. again names the same samples as batch.
func (n Network) exercise(engine Engine, batch, again Batch) ([]result, error) {
	const rate = 1e-5 // small, as Adam takes a whole step even along a gradient that is only rounding
	output, gradient := make([]float32, len(batch.Targets)), make([]float32, n.Size())
	spectral := n.layout().pointwise.offset
	if err := engine.Predict(output, batch.Inputs); err != nil {
		return nil, err
	} else if _, err := engine.Gradient(gradient, batch, 1); err != nil {
		return nil, err
	} else if err := engine.Update(gradient, rate); err != nil {
		return nil, err
	}
	for range 2 { // a GPU records a graph at its first call, and replays it later
		if _, err := engine.Step(again, 1, rate); err != nil {
			return nil, err
		}
	}
	state, err := engine.State()
	return []result{
		{"output", output}, {"gradient of the spectral weights", gradient[:spectral]},
		{"gradient of the pointwise weights", gradient[spectral:]},
		{"mean gradient of three steps", state.Mean}, {"network after three steps", state.Weights},
	}, err
}

// ProbeBatch is samples that mean nothing, to check or time an engine with. Their targets are zero.
func (n Network) ProbeBatch(samples int) Batch {
	batch := Batch{
		Samples: samples, Inputs: make([]float32, samples*n.Inputs*n.Points),
		Targets: make([]float32, samples*n.Outputs*n.Points),
	}
	for i := range batch.Inputs {
		batch.Inputs[i] = float32(math.Sin(float64(i)/7) + math.Sin(float64(i)/90))
	}
	return batch
}

// RelativeGap is ‖got − want‖/‖want‖, and 0 where they are the same.
func RelativeGap(got, want []float32) float64 {
	difference, norm := 0.0, 0.0
	for i := range want {
		difference += float64(got[i]-want[i]) * float64(got[i]-want[i])
		norm += float64(want[i]) * float64(want[i])
	}
	return math.Sqrt(difference / max(norm, math.SmallestNonzeroFloat64))
}
