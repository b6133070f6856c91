// Package score measures the errors of predictions, and averages them for the tables.
package score

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/statistics"
)

// Magnitude is the name under which the error of |U| is listed. For an ensemble it is the
// magnitude of the means.
const Magnitude = "magnitude"

// Errors holds ‖a − b‖₂/‖b − level‖₂ along y at each time, by field name. Taking the field's level
// away makes them the same in any free stream.
type Errors map[string][]float64

// Realization compares a trajectory with one realization.
func Realization(c *solver.Plan, got, want statistics.Trajectory) Errors {
	return compare(c, got, want, false)
}

// Moments compares statistics. Where the true mean is zero, as for v, the error is
// relative to u. The rms are listed as u_rms and so on, if both sides have them.
func Moments(c *solver.Plan, got, want statistics.Moments) Errors {
	n := normOf(c)
	errors := compare(c, got.Mean, want.Mean, true)
	for field := range min(len(got.RMS.Fields), len(want.RMS.Fields)) {
		name, other := c.Fields()[field]+"_rms", fallbackField(c, field)
		for time := range want.RMS.Times() {
			truth := want.RMS.At(time, field)
			size := sizeOr(n.about(truth, 0), n.about(want.Mean.At(time, other), c.Level(other)))
			errors[name] = append(errors[name], ratio(n.distance(got.RMS.At(time, field), truth), size))
		}
	}
	return errors
}

// fallbackField is the one whose mean has the unit of a field, and measures it where it is zero.
func fallbackField(c *solver.Plan, field int) int {
	if field < c.Components {
		return 0
	}
	return field
}

// Quantities compares what follows from two sets of moments, and does not change with time. So that
// they are listed as the fields are, each error stands for every time.
func Quantities(c *solver.Plan, got, want statistics.Moments) Errors {
	n := normOf(c)
	errors := Errors{}
	for _, q := range statistics.FromMoments(c.Setup) {
		name, isMean := strings.CutSuffix(q.Name, "_time_mean")
		level := 0.0
		if field := slices.Index(c.Fields(), name); isMean {
			if !c.HasMean(field) {
				continue
			}
			level = c.Level(field)
		}
		if q.AlongTime() {
			continue
		}
		truth := q.OfMoments(c.Setup, want)
		miss := ratio(n.distance(q.OfMoments(c.Setup, got), truth), n.about(truth, level))
		if !math.IsNaN(miss) {
			errors[q.Name] = slices.Repeat([]float64{miss}, want.Mean.Times())
		}
	}
	return errors
}

// Sampling estimates how far the mean u of so many realizations is from the converged one.
func Sampling(c *solver.Plan, m statistics.Moments, realizations float64) Errors {
	n := normOf(c)
	errors, level := make([]float64, m.Mean.Times()), c.Level(0)
	for time := range errors {
		noise := n.about(m.RMS.At(time, 0), 0) / math.Sqrt(realizations)
		errors[time] = ratio(noise, n.about(m.Mean.At(time, 0), level))
	}
	return Errors{"u": errors}
}

// Turbulent is the share of its peak above which an rms marks the places where coverage is counted.
const Turbulent = 0.05

// Coverage is the share of a reference's values that are within 1.645 expected errors of the
// prediction. It is 0.9 if those are the standard deviations of normal errors. For a mean it allows
// for the reference's own noise, given its number of realizations.
func Coverage(c *solver.Plan, got, expected, want statistics.Moments, realizations float64) Errors {
	const reach = 1.645
	shares := Errors{}
	add := func(name string, got, expected, want, rms []float64, noise float64) {
		held, counted, least := 0.0, 0.0, Turbulent*floats.Max(rms)
		for j := range want {
			if rms[j] < least {
				continue
			}
			counted++
			if math.Abs(got[j]-want[j]) <= reach*math.Hypot(expected[j], noise*rms[j]) {
				held++
			}
		}
		shares[name] = append(shares[name], held/counted)
	}
	for field, name := range c.Fields() {
		hasMean := c.HasMean(field)
		for time := range want.Mean.Times() {
			rms := want.RMS.At(time, field)
			add(name+"_rms", got.RMS.At(time, field), expected.RMS.At(time, field), rms, rms, 0)
			if hasMean {
				mean := want.Mean.At(time, field)
				add(name, got.Mean.At(time, field), expected.Mean.At(time, field), mean, rms, 1/math.Sqrt(realizations))
			}
		}
	}
	return shares
}

func compare(c *solver.Plan, got, want statistics.Trajectory, againstU bool) Errors {
	n := normOf(c)
	errors, levels := Errors{}, make([]float64, c.FieldCount())
	for field := range levels {
		levels[field] = c.Level(field)
	}
	for time := range want.Times() {
		sizeOfU := n.about(want.At(time, 0), levels[0])
		for field, name := range c.Fields() {
			truth := want.At(time, field)
			size := n.about(truth, levels[field])
			if field < c.Components {
				size = sizeOr(size, sizeOfU)
			}
			if againstU && !c.HasMean(field) {
				size = sizeOfU
			}
			errors[name] = append(errors[name], ratio(n.distance(got.At(time, field), truth), size))
		}
		a, b := magnitudeOf(got, time, levels[:c.Components]), magnitudeOf(want, time, levels[:c.Components])
		errors[Magnitude] = append(errors[Magnitude], ratio(n.distance(a, b), n.about(b, 0)))
	}
	return errors
}

// sizeOr takes the other size where one is zero, as that of v is at first.
func sizeOr(size, other float64) float64 {
	if size <= 1e-9*other {
		return other
	}
	return size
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

func magnitudeOf(t statistics.Trajectory, time int, levels []float64) []float64 {
	magnitude := make([]float64, t.Points)
	for field, level := range levels {
		for j, value := range t.At(time, field) {
			magnitude[j] += (value - level) * (value - level)
		}
	}
	for j, square := range magnitude {
		magnitude[j] = math.Sqrt(square)
	}
	return magnitude
}
