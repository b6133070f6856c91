package statistics

import (
	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// Axis is one that a quantity may lie along.
type Axis string

// The axes. A quantity along one of the last two has [Quantity.Coordinates].
const (
	Time       Axis = "time"
	Y          Axis = "y"
	GatherTime Axis = "gather_time"
	Size       Axis = "size" // of eddies: see [model.Case.EddySizes]
	Bin        Axis = "bin"  // of a field's values
	Mode       Axis = "mode" // of a spectrum
)

// Len is the length of the axis in a case.
func (a Axis) Len(c model.Case) int {
	switch a {
	case Time:
		return c.Snapshots + 1
	case Y:
		return c.Points
	case GatherTime:
		return len(c.GatherSnapshots())
	case Size:
		if c.IsAdaptive() {
			return model.SizeClasses
		}
		return max(0, (c.Points-model.SmallestEddy)/3+1)
	case Bin:
		return binCount(c)
	}
	return modeCount(c.Grid())
}

// Values is the places along the axis in a case. Bins and modes are counted from 0.
func (a Axis) Values(c model.Case) []float64 {
	switch a {
	case Time:
		return c.Times()
	case Y:
		return c.Y()
	case GatherTime:
		var times []float64
		all := c.Times()
		for _, snapshot := range c.GatherSnapshots() {
			times = append(times, all[snapshot])
		}
		return times
	case Size:
		return c.EddySizes()
	}
	return floats.Span(make([]float64, a.Len(c)), 0, float64(a.Len(c)-1))
}

// PlaceNames says what users call the places along each axis of a quantity.
func (q Quantity) PlaceNames() []string {
	names := q.AxisNames()
	if len(names) > 0 && q.Axes[0] == GatherTime {
		names[0] = string(Time)
	}
	if q.Coordinates != "" {
		names[len(names)-1] = q.Coordinates
	}
	return names
}

// labels is the quantity that holds the places along one of its axes.
func (q Quantity) labels(setup *model.Setup, axis int) Quantity {
	if q.Coordinates != "" && axis == len(q.Axes)-1 {
		return Named(setup, q.Coordinates)
	}
	return Quantity{Unit: q.Axes[axis].Unit(), Of: func(e *Ensemble) []float64 { return q.Axes[axis].Values(e.Case) }}
}

// PlaceUnit is the unit of those places.
func (q Quantity) PlaceUnit(setup *model.Setup, axis int) Unit { return q.labels(setup, axis).Unit }

// Places gives them for an ensemble. They rise.
func (q Quantity) Places(e *Ensemble, axis int) []float64 { return q.labels(e.Setup, axis).Of(e) }

// Unit is that of an axis's values.
func (a Axis) Unit() Unit {
	switch a {
	case Time, GatherTime:
		return Unit{Time: 1}
	case Y:
		return Unit{Length: 1}
	}
	return Unit{}
}
