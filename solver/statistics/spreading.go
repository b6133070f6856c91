package statistics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"eddyline/solver/model"
)

// Spreading lists the numbers of a free flow that its shape calls for. docs/flows.md defines them.
func Spreading(setup *model.Setup) []Quantity {
	alongTime := func(name string, unit Unit, of func(e *Ensemble) []float64) Quantity {
		return OfHistory(Quantity{Name: name, Axes: []Axis{Time}, Unit: unit, Of: of})
	}
	rate := func(name string, of func(e *Ensemble) float64) Quantity {
		return OfHistory(Quantity{Name: name, Of: func(e *Ensemble) []float64 { return []float64{of(e)} }})
	}
	if model.IsShearLayer(setup.Initial()[0]) {
		return []Quantity{
			alongTime("momentum_thickness", Unit{Length: 1}, (*Ensemble).momentumThickness),
			rate("growth_rate", (*Ensemble).growthRate),
		}
	}
	return []Quantity{
		alongTime("half_width", Unit{Length: 1}, (*Ensemble).halfWidth),
		alongTime("centre_velocity", Speed, (*Ensemble).CentreVelocity),
		rate("spreading_rate", (*Ensemble).spreadingRate),
	}
}

// selfSimilarFrom is the first snapshot that the rates are measured from: the one halfway to the end.
func selfSimilarFrom(c model.Case) int { return c.Snapshots / 2 }

// Centre is the y of the centroid of the initial u's excess over the free stream.
func Centre(setup *model.Setup) float64 {
	stream, moment, amount := setup.Level(0), 0.0, 0.0
	y, widths := setup.Y(), model.Planar.Volumes(setup.Grid().Faces())
	for j, u := range setup.Initial()[0] {
		moment += math.Abs(u-stream) * widths[j] * y[j]
		amount += math.Abs(u-stream) * widths[j]
	}
	if amount == 0 {
		return 0
	}
	return moment / amount
}

// spread is what the numbers of a free flow follow from, once it has been worked out.
type spread struct {
	y         []float64
	centre    float64
	halfWidth []float64 // of the present mean
}

func (e *Ensemble) nodes() []float64 {
	if e.spread.y == nil {
		e.spread.y, e.spread.centre = e.Y(), Centre(e.Setup)
	}
	return e.spread.y
}

// CentreVelocity is the mean u at the centre, at each snapshot.
func (e *Ensemble) CentreVelocity() []float64 {
	y := e.nodes()
	return e.OverTime(func(snapshot int) float64 {
		return model.Curve{Y: y, Values: e.Mean.At(snapshot, 0)}.At(e.spread.centre)
	})
}

// halfWidth is half the length over which the mean's excess is more than half that at the centre.
// Unlike a first crossing, that is steady in a noisy mean.
func (e *Ensemble) halfWidth() []float64 {
	if e.spread.halfWidth == nil {
		stream, centre := e.Level(0), e.CentreVelocity()
		e.spread.halfWidth = e.OverTime(func(snapshot int) float64 {
			half := (centre[snapshot] + stream) / 2
			return lengthBeyond(e.nodes(), e.Mean.At(snapshot, 0), half, centre[snapshot] > stream) / 2
		})
	}
	return slices.Clone(e.spread.halfWidth)
}

// lengthBeyond measures where a profile, which is straight between its nodes, is above or below a level.
func lengthBeyond(y, u []float64, level float64, above bool) float64 {
	length, wasBeyond := 0.0, u[0] > level == above
	if wasBeyond {
		length -= y[0]
	}
	for j, value := range u {
		if value > level == above == wasBeyond {
			continue
		}
		crossing := y[j] - (y[j]-y[j-1])*(value-level)/(value-u[j-1])
		if !wasBeyond {
			crossing = -crossing
		}
		length += crossing
		wasBeyond = !wasBeyond
	}
	if wasBeyond {
		length += y[len(y)-1]
	}
	return length
}

// spreadingRate is the slope of the half-width over ∫U dt, where U is the size of the centre's excess.
// In a spatial flow it is the slope over x.
func (e *Ensemble) spreadingRate() float64 {
	if e.IsSpatial() {
		return e.LateSlope(e.halfWidth())
	}
	from := selfSimilarFrom(e.Case)
	stream, centre := e.Level(0), e.CentreVelocity()[from:]
	distances := make([]float64, len(centre))
	for i := 1; i < len(centre); i++ {
		distances[i] = distances[i-1] + math.Abs((centre[i-1]+centre[i])/2-stream)*e.Interval()
	}
	_, slope := stat.LinearRegression(distances, e.halfWidth()[from:], nil, false)
	return slope
}

// momentumThickness is ∫f·(1 − f) dy, where f is the share of the way from one stream to the other.
func (e *Ensemble) momentumThickness() []float64 {
	lower, upper := e.Streams()
	widths := model.Planar.Volumes(e.Grid().Faces())
	return e.OverTime(func(snapshot int) float64 {
		sum := 0.0
		for j, u := range e.Mean.At(snapshot, 0) {
			sum += (u - lower) * (upper - u) * widths[j]
		}
		return sum / ((upper - lower) * (upper - lower))
	})
}

// growthRate is the slope of the momentum thickness over time, over the difference between the streams.
func (e *Ensemble) growthRate() float64 {
	lower, upper := e.Streams()
	return e.LateSlope(e.momentumThickness()) / math.Abs(upper-lower)
}

// LateSlope is that of values at the snapshots, over the time in which the flow is self-similar.
func (e *Ensemble) LateSlope(values []float64) float64 {
	from := selfSimilarFrom(e.Case)
	times := e.OverTime(func(snapshot int) float64 { return float64(snapshot) * e.Interval() })
	_, slope := stat.LinearRegression(times[from:], values[from:], nil, false)
	return slope
}
