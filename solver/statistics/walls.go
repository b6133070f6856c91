package statistics

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// wallFluxes lists what enters each field through each of its walls, along time.
func wallFluxes(setup *model.Setup) []Quantity {
	var all []Quantity
	for field := range setup.FieldCount() {
		f := setup.Field(field)
		for side, name := range [2]string{"_lower_wall_flux", "_upper_wall_flux"} {
			if f.Ends[side].Kind == model.Closed {
				continue
			}
			all = append(all, Quantity{
				Name: f.Name + name, Axes: []Axis{Time}, Unit: UnitOf(f).Times(Speed),
				Of:    func(e *Ensemble) []float64 { return e.inflows(field, side) },
				Error: func(e *Ensemble) []float64 { return e.inflowErrors(field, side) },
			})
		}
	}
	return all
}

// endNodes returns the node at one side of the line, and its neighbour.
func (e *Ensemble) endNodes(side int) (edge, inner int) {
	if side == model.Lower {
		return 0, 1
	}
	return e.Points - 1, e.Points - 2
}

// inflow is the flux of a field into the line through one side, given the mean of each. A wall
// that holds a value gives what diffuses to the next node, less what sources make in its own half cell.
func (e *Ensemble) inflow(field, side int, means func(field int) []float64) float64 {
	f := e.Field(field)
	if f.Ends[side].Kind != model.FixedValue {
		return f.Ends[side].Value
	}
	edge, inner := e.endNodes(side)
	mean, u := means(field), means(0)
	flux := e.wallConductance(field, side, means) * (mean[edge] - mean[inner])
	if e.IsAdaptive() { // whose first node lies on the slope that gives the engine its flux
		return flux
	}
	for _, source := range f.Sources {
		share := 1.0
		if source.FollowsU {
			share = u[edge] / e.LineMean(u)
		}
		flux -= share * source.Rate * e.Spacing() / 2
	}
	return flux
}

// wallConductance is the flux between the two nodes at one side, for a unit of their difference.
func (e *Ensemble) wallConductance(field, side int, means func(field int) []float64) float64 {
	edge, inner := e.endNodes(side)
	diffusivity := e.Diffusivity(field)
	if active := e.ActiveField(); active >= 0 {
		diffusivity = e.DiffusivityAt(field, (means(active)[edge]+means(active)[inner])/2)
	}
	return diffusivity / e.Grid().Gap(min(edge, inner))
}

func (e *Ensemble) meansAt(snapshot int) func(field int) []float64 {
	return func(field int) []float64 { return e.Mean.At(snapshot, field) }
}

// inflows is that flux at each snapshot.
func (e *Ensemble) inflows(field, side int) []float64 {
	return e.OverTime(func(snapshot int) float64 {
		return e.inflow(field, side, func(other int) []float64 {
			if other == 0 && field > 0 { // a source may follow u, which may start from rest
				return e.Mean.At(min(max(1, snapshot), e.Snapshots), 0)
			}
			return e.Mean.At(snapshot, other)
		})
	})
}

func (e *Ensemble) inflowErrors(field, side int) []float64 {
	_, inner := e.endNodes(side)
	return e.OverTime(func(snapshot int) float64 {
		if e.Field(field).Ends[side].Kind != model.FixedValue {
			return 0
		}
		return e.wallConductance(field, side, e.meansAt(snapshot)) * e.RMS.At(snapshot, field)[inner] * e.errorOfMean()
	})
}

// MeanInflow is that flux, averaged after the spin-up.
func (e *Ensemble) MeanInflow(field, side int) float64 {
	return e.inflow(field, side, e.Profile)
}

// Drift is the share of what passes through a field's walls and sources that the line was still
// storing after the spin-up. It is 0 for a field that has no steady state to reach, or no spin-up.
func (e *Ensemble) Drift(field int) float64 {
	f := e.Field(field)
	if e.SpinUp == 0 || f.Values(model.FixedValue) == nil {
		return 0
	}
	passing := math.Abs(f.SourceRate()) * e.Depth()
	for side := range f.Ends {
		passing += math.Abs(e.MeanInflow(field, side))
	}
	isDriven := f.DrivenFlux(e.Length) > 0 || model.Spread(f.Values(model.FixedValue)) > 0
	if !isDriven {
		return 0
	}
	return math.Abs(e.Storage(field)) / (passing / 2) // what passes goes both in and out
}

// WallStress is the size of the stress along u, over the density, averaged over the walls of u.
func (e *Ensemble) WallStress() float64 {
	stress, walls := 0.0, 0.0
	for side, end := range e.Field(0).Ends {
		if end.Kind != model.Closed {
			stress += math.Abs(e.MeanInflow(0, side))
			walls++
		}
	}
	return stress / walls
}

// BulkVelocity is the mean of u along the line, averaged after the spin-up.
func (e *Ensemble) BulkVelocity() float64 { return e.LineMean(e.Profile(0)) }

// ReTau is the friction Reynolds number on half the line.
func (e *Ensemble) ReTau() float64 { return math.Sqrt(e.WallStress()) * e.Length / 2 / e.Viscosity }

// Nusselt lists the Nusselt number of the first scalar, if that has a wall.
func Nusselt(setup *model.Setup) []Quantity {
	if len(setup.Scalars) == 0 || !setup.Scalars[0].HasWall() {
		return nil
	}
	return []Quantity{Number("nusselt", Unit{}, func(e *Ensemble) float64 { return e.nusselt(e.Components) })}
}

func (e *Ensemble) nusselt(field int) float64 {
	f := e.Field(field)
	netFlux := f.Ends[model.Lower].Value + f.Ends[model.Upper].Value
	isHeated := f.SourceRate() != 0 || f.Values(model.FixedValue) == nil && netFlux != 0
	if isHeated {
		return e.ductNusselt(field)
	}
	return e.gapNusselt(field)
}

// gapNusselt is the flux from one wall to the other, over that of conduction alone.
func (e *Ensemble) gapNusselt(field int) float64 {
	profile := e.Profile(field)
	difference := profile[0] - profile[e.Points-1]
	if difference == 0 {
		return math.NaN()
	}
	flux := (e.MeanInflow(field, model.Lower) - e.MeanInflow(field, model.Upper)) / 2
	return flux * e.Length / (e.Diffusivity(field) * difference)
}

// ductNusselt is on the hydraulic diameter, which is twice the gap or the radius, and on the difference between
// the bulk and the walls that are not insulated. Their flux comes from the budget, which is exact.
func (e *Ensemble) ductNusselt(field int) float64 {
	f, profile := e.Field(field), e.Profile(field)
	bulk := e.bulkValue(profile)
	differences := 0.0
	for side, end := range f.Ends {
		if end.Kind == model.FixedValue || end.Value != 0 {
			edge, _ := e.endNodes(side)
			differences += profile[edge] - bulk
		}
	}
	inflow := e.Storage(field) - f.SourceRate()*e.Depth()
	if e.DensityVaries() { // when the mean does not say what the line stores
		inflow = e.MeanInflow(field, model.Lower) + e.MeanInflow(field, model.Upper)
	}
	return inflow * 2 * e.Depth() / (e.Diffusivity(field) * differences)
}

// bulkValue is the mean of a profile along the line. It is weighted by u if a source pushes the
// fluid along, as only then is there a stream to weigh by.
func (e *Ensemble) bulkValue(profile []float64) float64 {
	if e.Field(0).SourceRate() == 0 {
		return e.LineMean(profile)
	}
	u := e.Profile(0)
	carried := floats.MulTo(make([]float64, len(u)), u, profile)
	return e.LineMean(carried) / e.LineMean(u)
}
