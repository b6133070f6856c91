package statistics

import "eddyline/solver/model"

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
}

// Axis is one that a quantity may lie along.
type Axis string

// The axes.
const (
	Time Axis = "time"
	Y    Axis = "y"
	Size Axis = "size" // of eddies, in nodes
)

// Unit is the powers of length and of time in a unit. A scalar's own unit is left out.
type Unit struct{ Length, Time int }

// Speed is the unit of a velocity.
var Speed = Unit{Length: 1, Time: -1}

// Times multiplies two units.
func (u Unit) Times(other Unit) Unit {
	return Unit{Length: u.Length + other.Length, Time: u.Time + other.Time}
}

// UnitOf is the unit of a field.
func UnitOf(f model.Field) Unit {
	if f.IsVelocity {
		return Speed
	}
	return Unit{}
}

// Number is a quantity with one value for each case.
func Number(name string, unit Unit, of func(e *Ensemble) float64) Quantity {
	return Quantity{Name: name, Unit: unit, Of: func(e *Ensemble) []float64 { return []float64{of(e)} }}
}

// Len is the number of a quantity's values on a grid, with so many times.
func (q Quantity) Len(grid model.Grid, times int) int {
	count := 1
	for _, axis := range q.Axes {
		switch axis {
		case Time:
			count *= times
		case Y:
			count *= grid.Points
		case Size:
			count *= max(0, (grid.Points-model.SmallestEddy)/3+1)
		}
	}
	return count
}

// Deriving is a flow with quantities of its own.
type Deriving interface {
	Quantities(setup *model.Setup) []Quantity
}

// Quantities lists those that a case's fields, flow and diagnostics call for.
func Quantities(setup *model.Setup) []Quantity {
	all := fieldQuantities(setup)
	all = append(all, wallFluxes(setup)...)
	if flow, ok := setup.Flow.(Deriving); ok {
		all = append(all, flow.Quantities(setup)...)
	}
	if setup.Diagnostics {
		all = append(all, diagnostics(setup)...)
	}
	return all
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
		if setup.Walls() || setup.SpinUp > 0 {
			mean := func(e *Ensemble) []float64 { return e.Profile(field) }
			rms := func(e *Ensemble) []float64 { return e.profileRMS(field) }
			all = append(all,
				Quantity{Name: f.Name + "_time_mean", Axes: []Axis{Y}, Unit: UnitOf(f), Of: mean},
				Quantity{Name: f.Name + "_time_rms", Axes: []Axis{Y}, Unit: UnitOf(f), Of: rms})
		}
	}
	return all
}

// FromMoments lists the quantities that need only the means and the rms, so that a prediction has them too.
func FromMoments(setup *model.Setup) []Quantity {
	plain := *setup
	plain.Diagnostics = false
	return Quantities(&plain)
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
