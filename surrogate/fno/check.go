package fno

import (
	"errors"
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

// Check tests that the device gives a network the same output and gradient as the CPU does.
func (d *Device) Check(n Network) error {
	batch, weights := n.ProbeBatch(2), n.InitialWeights(0)
	results := func(engine Engine) ([3][]float32, error) {
		defer engine.Close()
		output, gradient, spectral := make([]float32, len(batch.Targets)), make([]float32, n.Size()), n.layout().pointwise.offset
		_, err := engine.Gradient(gradient, batch, 1)
		if err == nil {
			err = engine.Predict(output, batch.Inputs)
		}
		return [3][]float32{output, gradient[:spectral], gradient[spectral:]}, err
	}
	want, cpuErr := results(NewEngine(n, SquaredError, NewState(weights), 1, nil))
	got, err := results(NewEngine(n, SquaredError, NewState(weights), 1, d))
	if err = errors.Join(cpuErr, err); err != nil {
		return err
	}
	for i, what := range []string{"output", "gradient of the spectral weights", "gradient of the pointwise weights"} {
		if gap := RelativeGap(got[i], want[i]); !(gap < d.Tolerance()) {
			return fmt.Errorf("the %s on %v differs from the CPU's by %.2g", what, d, gap)
		}
	}
	return nil
}

// ProbeBatch is samples that mean nothing, to check or time an engine with. Their targets are zero.
func (n Network) ProbeBatch(samples int) Batch {
	batch := Batch{Samples: samples, Inputs: make([]float32, samples*n.Inputs*n.Points), Targets: make([]float32, samples*n.Outputs*n.Points)}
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
