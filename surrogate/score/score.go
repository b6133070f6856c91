// Package score measures the errors of predictions, and averages them for the tables.
package score

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/statistics"
)

// Magnitude is the name under which the error of |U| is listed. For an ensemble it is the
// magnitude of the means.
const Magnitude = "magnitude"

// Errors holds ‖a − b‖₂/‖b‖₂ along y at each time, by field name.
type Errors map[string][]float64

// Realization compares a trajectory with one realization.
func Realization(c *solver.Plan, got, want statistics.Trajectory) Errors {
	return compare(c, got, want, false)
}

// Moments compares statistics. Where the true mean is zero, as for v, the error is
// relative to ‖u‖. The rms are listed as u_rms and so on, if both sides have them.
func Moments(c *solver.Plan, got, want statistics.Moments) Errors {
	errors := compare(c, got.Mean, want.Mean, true)
	for field := range min(len(got.RMS.Fields), len(want.RMS.Fields)) {
		name := c.Fields()[field] + "_rms"
		for time := range want.RMS.Times() {
			gap := relative(got.RMS.At(time, field), want.RMS.At(time, field), want.Mean.At(time, 0))
			errors[name] = append(errors[name], gap)
		}
	}
	return errors
}

// Sampling estimates how far the mean u of so many realizations is from the converged one.
func Sampling(m statistics.Moments, realizations int) Errors {
	errors := make([]float64, m.Mean.Times())
	for time := range errors {
		noise := floats.Norm(m.RMS.At(time, 0), 2) / math.Sqrt(float64(realizations))
		errors[time] = ratio(noise, floats.Norm(m.Mean.At(time, 0), 2))
	}
	return Errors{"u": errors}
}

func compare(c *solver.Plan, got, want statistics.Trajectory, againstU bool) Errors {
	errors := Errors{}
	for time := range want.Times() {
		u := want.At(time, 0)
		for field, name := range c.Fields() {
			a, b := got.At(time, field), want.At(time, field)
			if againstU && !c.HasMean(field) {
				errors[name] = append(errors[name], ratio(Distance(a, b), floats.Norm(u, 2)))
			} else {
				errors[name] = append(errors[name], relative(a, b, u))
			}
		}
		a, b := magnitudeOf(got, time, c.Components), magnitudeOf(want, time, c.Components)
		errors[Magnitude] = append(errors[Magnitude], relative(a, b, u))
	}
	return errors
}

// relative is the error of got. Where want is zero, as v is at first, it is relative to u.
func relative(got, want, u []float64) float64 {
	norm, normOfU := floats.Norm(want, 2), floats.Norm(u, 2)
	if norm <= 1e-9*normOfU {
		norm = normOfU
	}
	return ratio(Distance(got, want), norm)
}

func ratio(distance, norm float64) float64 {
	if norm == 0 {
		return distance
	}
	return distance / norm
}

// Distance is many times faster than floats.Distance, which guards against overflow.
func Distance(a, b []float64) float64 {
	sum := 0.0
	for j := range a {
		sum += (a[j] - b[j]) * (a[j] - b[j])
	}
	return math.Sqrt(sum)
}

func magnitudeOf(t statistics.Trajectory, time, components int) []float64 {
	magnitude := make([]float64, t.Points)
	for field := range components {
		for j, value := range t.At(time, field) {
			magnitude[j] += value * value
		}
	}
	for j, square := range magnitude {
		magnitude[j] = math.Sqrt(square)
	}
	return magnitude
}
