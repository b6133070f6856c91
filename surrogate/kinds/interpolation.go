package kinds

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/internal/scatter"
	"eddyline/solver/statistics"
	"eddyline/surrogate/score"
)

// Interpolate is what a surrogate has to beat: the statistics of the nearest training cases,
// less their levels, divided by their scales and interpolated to the target's parameters.
func (m *Model) Interpolate(
	target Case, cases []Case, read func(Case) (statistics.Moments, error),
) (statistics.Moments, error) {
	const mostNeighbours = 24
	at := m.coordinates(target)
	type neighbour struct {
		Case
		distance float64
	}
	near := make([]neighbour, len(cases))
	for i, c := range cases {
		near[i] = neighbour{Case: c, distance: score.Distance(m.coordinates(c), at)}
	}
	slices.SortStableFunc(near, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
	near = near[:min(len(near), mostNeighbours)]

	var nodes [][]float64
	for _, one := range near {
		nodes = append(nodes, m.coordinates(one.Case))
	}
	spline, err := scatter.NewSpline(nodes)
	if err != nil {
		return statistics.Moments{}, err
	}

	weights := spline.Weights(at)
	sum := statistics.NewMoments(target.Case, target.Snapshots+1)
	for i, one := range near {
		c := one.Planned()
		moments, err := read(c)
		if err != nil {
			return statistics.Moments{}, err
		}
		for field := range sum.Mean.Fields {
			weight := weights[i] * scaleOf(target, field) / scaleOf(c, field)
			floats.AddConst(-c.Level(field), moments.Mean.Fields[field])
			floats.AddScaled(sum.Mean.Fields[field], weight, moments.Mean.Fields[field])
			floats.AddScaled(sum.RMS.Fields[field], weight, moments.RMS.Fields[field])
		}
	}
	for field, mean := range sum.Mean.Fields {
		floats.AddConst(target.Level(field), mean)
	}
	return sum, nil
}

// scaleOf is a field's scale or, where that is mostly a free stream, its span.
func scaleOf(c Case, field int) float64 {
	if span := c.Span(field); span > 0 && 2*span < c.Scale(field) {
		return span
	}
	return c.Scale(field)
}

func (m *Model) coordinates(c Case) []float64 {
	at := make([]float64, len(m.Ranges))
	for i, r := range m.Ranges {
		at[i] = r.Place(c.Parameters[r.Name])
	}
	return at
}
