package fit

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"eddyline/configs"
	"eddyline/internal/cubic"
	"eddyline/io/fitfile"
	"eddyline/jobs/sweep"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// measuredCase is one of the cases at which there are measurements.
type measuredCase struct {
	settings     configs.Point
	measurements []configs.Measurement
	indices      []int // of those in fit.data
}

func measuredCases(cases *sweep.Sweep) []measuredCase {
	var all []measuredCase
	for index, m := range cases.Config.Fit.Data {
		i := slices.IndexFunc(all, func(c measuredCase) bool { return maps.Equal(c.settings, m.Case) })
		if i < 0 {
			i, all = len(all), append(all, measuredCase{settings: m.Case})
		}
		all[i].measurements, all[i].indices = append(all[i].measurements, m), append(all[i].indices, index)
	}
	return all
}

// plan gathers no more than the measurements need.
func (c measuredCase) plan(physics model.Case) (*solver.Plan, error) {
	bare, undiagnosed := physics, physics
	bare.Diagnostics, bare.Gathering.Statistics, undiagnosed.Diagnostics = false, nil, false
	for _, cheaper := range []model.Case{bare, undiagnosed} {
		plan, err := solver.NewPlan(cheaper)
		isLacking := func(m configs.Measurement) bool { return statistics.Named(plan.Setup, m.Quantity).Of == nil }
		if err != nil || !slices.ContainsFunc(c.measurements, isLacking) {
			return plan, err
		}
	}
	return solver.NewPlan(physics)
}

// result is what an ensemble gives for the case's measurements, one after another.
func (c measuredCase) result(sums *solver.Sums) fitfile.Result {
	fault := sums.Unfit()
	result := fitfile.Result{Invalid: fault.Reason}
	if fault.Status >= model.Overflowed { // so there are no values to go by
		return result
	}
	var e statistics.Ensemble
	e.Set(sums)
	for _, m := range c.measurements {
		values := interpolate(&e, m)
		lacking := slices.IndexFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
		if lacking >= 0 {
			return fitfile.Result{Invalid: fmt.Sprintf("%s has no value for %s%s", m.Quantity, m.Name, place(m, lacking))}
		}
		result.Values = append(result.Values, values...)
	}
	return result
}

// place says where one of a measurement's values lies.
func place(m configs.Measurement, row int) string {
	at := configs.Point{}
	for name, places := range m.Places {
		at[m.PlaceName(name)] = places[row]
	}
	if len(at) == 0 {
		return ""
	}
	return " at " + at.String()
}

// interpolate gives the ensemble's quantity at a measurement's places, or NaN where it has none.
func interpolate(e *statistics.Ensemble, m configs.Measurement) []float64 {
	q := statistics.Named(e.Setup, m.Quantity)
	all, names := q.Of(e), q.PlaceNames()
	axes := make([][]float64, len(names))
	for i := range axes {
		axes[i] = q.Places(e, i)
	}
	values, at := make([]float64, len(m.Values)), make([]float64, len(names))
	for row := range values {
		for i, name := range names {
			at[i] = m.Places[name][row]
		}
		values[row] = valueAt(all, axes, at)
	}
	return values
}

// valueAt interpolates values that lie along some axes, with cubics.
func valueAt(values []float64, axes [][]float64, at []float64) float64 {
	if len(axes) == 0 {
		return values[0]
	}
	nodes := axes[0]
	first, last := nodes[0], nodes[len(nodes)-1]
	slack := 1e-6 * max(math.Abs(first), math.Abs(last))
	if at[0] < first-slack || at[0] > last+slack {
		return math.NaN()
	}
	stencil, each := cubic.At(nodes, at[0]), len(values)/len(nodes)
	sum := 0.0
	for k, weight := range stencil.Weights {
		if math.Abs(weight) > 1e-9 { // so that a place on a node does not depend on its neighbours
			sum += weight * valueAt(values[stencil.Nodes[k]*each:][:each], axes[1:], at[1:])
		}
	}
	return sum
}
