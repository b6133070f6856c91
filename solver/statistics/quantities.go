package statistics

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// Quantity is a statistic beyond the mean and rms of each field. docs/files.md defines them all.
type Quantity struct {
	Name string
	Axes []Axis // none for a single number
	Unit Unit
	// PerNode marks a count at each node, which changes with the spacing.
	PerNode bool
	// Of computes the values. It must take the case's settings from the ensemble, because one
	// Quantity serves all cases of a sweep.
	Of func(e *Ensemble) []float64
	// Error, if not nil, computes their standard errors. See [OfAverages] and [OfHistory].
	Error func(e *Ensemble) []float64

	Gathered    bool   // it has sums of its own, as all do that ensemble.gather asks for
	Coordinates string // if not empty, the quantity that holds the places along its last axis

	needsHistories bool
}

// Unit is the powers of length and of time in a unit. A scalar's own unit is left out.
type Unit struct{ Length, Time int }

// Speed is the unit of a velocity.
var Speed = Unit{Length: 1, Time: -1}

// Times multiplies two units.
func (u Unit) Times(other Unit) Unit {
	return Unit{Length: u.Length + other.Length, Time: u.Time + other.Time}
}

// Inverse is one over a unit.
func (u Unit) Inverse() Unit { return Unit{Length: -u.Length, Time: -u.Time} }

// UnitOf is the unit of a field.
func UnitOf(f model.Field) Unit {
	if f.IsVelocity {
		return Speed
	}
	return Unit{}
}

// Number is a quantity with one value for each case, which follows from its time averages.
func Number(name string, unit Unit, of func(e *Ensemble) float64) Quantity {
	return OfAverages(Quantity{Name: name, Unit: unit, Of: func(e *Ensemble) []float64 { return []float64{of(e)} }})
}

// Len is the number of a quantity's values in a case.
func (q Quantity) Len(c model.Case) int {
	count := 1
	for _, axis := range q.Axes {
		count *= axis.Len(c)
	}
	return count
}

// Deriving is a flow with quantities of its own.
type Deriving interface {
	Quantities(setup *model.Setup) []Quantity
}

// Quantities lists those that a case's fields, flow, diagnostics and gathering call for.
func Quantities(setup *model.Setup) []Quantity {
	all := fieldQuantities(setup)
	all = append(all, wallFluxes(setup)...)
	all = append(all, flowQuantities(setup)...)
	if setup.Diagnostics {
		all = append(all, diagnostics(setup)...)
	}
	return append(all, gathered(setup)...)
}

func flowQuantities(setup *model.Setup) []Quantity {
	if flow, ok := setup.Flow.(Deriving); ok {
		return flow.Quantities(setup)
	}
	return nil
}

// Measurable lists each field's mean and rms, and then the case's other quantities.
func Measurable(setup *model.Setup) []Quantity {
	var all []Quantity
	for field := range setup.FieldCount() {
		all = append(all, fieldMean(setup, field), fieldRMS(setup, field))
	}
	return append(all, Quantities(setup)...)
}

// Named returns one of those, or the zero Quantity.
func Named(setup *model.Setup, name string) Quantity {
	for _, q := range Measurable(setup) {
		if q.Name == name {
			return q
		}
	}
	return Quantity{}
}

func fieldMean(setup *model.Setup, field int) Quantity {
	f := setup.Field(field)
	return Quantity{
		Name: f.Name + "_mean", Axes: []Axis{Time, Y}, Unit: UnitOf(f),
		Of: func(e *Ensemble) []float64 { return slices.Clone(e.Mean.Fields[field]) },
		Error: func(e *Ensemble) []float64 {
			rms := e.RMS.Fields[field]
			return floats.ScaleTo(make([]float64, len(rms)), e.errorOfMean(), rms)
		},
	}
}

func fieldRMS(setup *model.Setup, field int) Quantity {
	f := setup.Field(field)
	rms := func(e *Ensemble) []float64 { return slices.Clone(e.RMS.Fields[field]) }
	return Quantity{Name: f.Name + "_rms", Axes: []Axis{Time, Y}, Unit: UnitOf(f), Of: rms}
}

// fieldQuantities lists each scalar's variance and, where the flow may be steady, time averages.
func fieldQuantities(setup *model.Setup) []Quantity {
	var all []Quantity
	for field := range setup.FieldCount() {
		f := setup.Field(field)
		if !f.IsVelocity {
			variance := func(e *Ensemble) []float64 { return e.variance(field) }
			all = append(all, Quantity{Name: f.Name + "_variance", Axes: []Axis{Time, Y}, Of: variance})
		}
		if setup.HasAverages() {
			mean := func(e *Ensemble) []float64 { return e.Profile(field) }
			rms := func(e *Ensemble) []float64 { return e.copyOf(average{ofRMS, field}) }
			all = append(all,
				OfAverages(Quantity{Name: f.Name + "_time_mean", Axes: []Axis{Y}, Unit: UnitOf(f), Of: mean}),
				OfAverages(Quantity{Name: f.Name + "_time_rms", Axes: []Axis{Y}, Unit: UnitOf(f), Of: rms}))
		}
	}
	return all
}

// FromMoments lists the quantities that need only the means and the rms, so that a prediction has them too.
func FromMoments(setup *model.Setup) []Quantity {
	plain := *setup
	plain.Diagnostics, plain.Gathering.Statistics = false, nil
	return slices.DeleteFunc(Quantities(&plain), func(q Quantity) bool { return q.Gathered })
}

// OfMoments computes one of those quantities. Unless it lies along time, the moments must be those of
// the case's snapshots.
func (q Quantity) OfMoments(setup *model.Setup, m Moments) []float64 {
	atTimes := *setup
	atTimes.Snapshots = m.Mean.Times() - 1
	return q.Of(&Ensemble{Setup: &atTimes, Moments: m})
}

// AxisNames gives the axes as text.
func (q Quantity) AxisNames() []string {
	names := make([]string, len(q.Axes))
	for i, axis := range q.Axes {
		names[i] = string(axis)
	}
	return names
}

// AlongTime reports whether the quantity has a value at each snapshot.
func (q Quantity) AlongTime() bool { return len(q.Axes) > 0 && q.Axes[0] == Time }
