package statistics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// Regrid carries results from the nodes that a case computes on to those of a dataset. It
// interpolates linearly, and gives NaN beyond the case's line. Between equal grids it returns its
// arguments themselves.
type Regrid struct{ From, To model.Grid }

// Profiles takes values along […, y].
func (r Regrid) Profiles(values []float64) []float64 {
	if r.From == r.To {
		return values
	}
	rows, last := len(values)/r.From.Points, r.From.Points-1
	regridded := make([]float64, rows*r.To.Points)
	for j, place := range r.places() {
		nearest := math.Round(place)
		if math.Abs(place-nearest) < 1e-8 { // so that a node on both grids keeps its value
			place = nearest
		}
		left := min(max(0, int(place)), last-1)
		share := place - float64(left)
		if share < 0 || share > 1 {
			share = math.NaN()
		}
		for row := range rows {
			pair := values[row*r.From.Points+left:]
			value := pair[0] + share*(pair[1]-pair[0])
			if share == 1 {
				value = pair[1]
			}
			regridded[row*r.To.Points+j] = value
		}
	}
	return regridded
}

// places gives those of the new nodes, counted in old ones.
func (r Regrid) places() []float64 {
	places, old := r.To.Y(), r.From.Y()
	for j, y := range places {
		if r.From.Stretch == 0 {
			places[j] = y/r.From.Spacing() + float64(len(old)-1)/2
			continue
		}
		above, _ := slices.BinarySearch(old, y)
		above = min(max(1, above), len(old)-1)
		places[j] = float64(above) - (old[above]-y)/(old[above]-old[above-1])
	}
	return places
}

// counts regrids a count at each node, which goes with the width that the node stands for.
func (r Regrid) counts(values []float64) []float64 {
	if r.From.Stretch == 0 && r.To.Stretch == 0 {
		return floats.ScaleTo(make([]float64, r.To.Points), r.To.Spacing()/r.From.Spacing(), r.Profiles(values))
	}
	floats.Div(values, model.Planar.Volumes(r.From.Faces()))
	values = r.Profiles(values)
	floats.Mul(values, model.Planar.Volumes(r.To.Faces()))
	return values
}

// Trajectory regrids every field.
func (r Regrid) Trajectory(t Trajectory) Trajectory {
	regridded := Trajectory{Points: r.To.Points}
	for _, values := range t.Fields {
		regridded.Fields = append(regridded.Fields, r.Profiles(values))
	}
	return regridded
}

// Moments regrids the mean and the rms.
func (r Regrid) Moments(m Moments) Moments {
	return Moments{Mean: r.Trajectory(m.Mean), RMS: r.Trajectory(m.RMS)}
}

// Quantity computes a quantity on the ensemble's own nodes, and then regrids it.
func (r Regrid) Quantity(q Quantity, e *Ensemble) []float64 {
	values := q.Of(e)
	if r.From == r.To || len(q.Axes) == 0 {
		return values
	}
	last := q.Axes[len(q.Axes)-1]
	own, wanted := last.Len(e.Case), last.Len(e.On(r.To))
	switch {
	case q.PerNode:
		values = r.counts(values)
	case last == Y:
		values = r.Profiles(values)
	case last == Size: // the case has no eddies of more nodes than its own
		values = resized(values, own, wanted, 0)
	case last == Mode:
		values = resized(values, own, wanted, math.NaN())
	case slices.Contains(q.Axes, Y):
		values = transposed(r.Profiles(transposed(values, r.From.Points, own)), own, r.To.Points)
	}
	return values
}

// resized gives rows another length, and fills what they lack.
func resized(values []float64, from, to int, fill float64) []float64 {
	var all []float64
	for row := range slices.Chunk(values, from) {
		all = append(all, row[:min(from, to)]...)
		all = append(all, slices.Repeat([]float64{fill}, max(0, to-from))...)
	}
	return all
}

// transposed swaps the last two axes of values along […, rows, columns].
func transposed(values []float64, rows, columns int) []float64 {
	swapped := make([]float64, len(values))
	for i, value := range values {
		within := i % (rows * columns)
		swapped[i-within+within%columns*rows+within/columns] = value
	}
	return swapped
}
