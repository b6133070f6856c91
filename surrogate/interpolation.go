package surrogate

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Interpolate is what a surrogate has to beat: the statistics of the training cases, divided by
// their scales and interpolated to the target's parameters. It uses a cubic polyharmonic
// spline through the nearest cases, so they may lie on a grid or be scattered.
func (m *Model) Interpolate(target Case, cases []Case, read func(Case) (Moments, error)) (Moments, error) {
	const mostNeighbours = 24
	at := m.coordinates(target)
	type neighbour struct {
		Case
		at []float64
	}
	var near []neighbour
	for _, c := range cases {
		near = append(near, neighbour{c, m.coordinates(c)})
	}
	slices.SortStableFunc(near, func(a, b neighbour) int { return cmp.Compare(distance(a.at, at), distance(b.at, at)) })
	near = near[:min(len(near), mostNeighbours)]

	// The spline's system is symmetric, so solving it for the target's own row gives a weight a case.
	row := func(at []float64) (terms []float64) {
		for _, other := range near {
			terms = append(terms, math.Pow(distance(at, other.at), 3))
		}
		return append(append(terms, 1), at...)
	}
	size := len(near) + 1 + len(at)
	system := mat.NewSymDense(size, nil)
	for i, one := range near {
		for j, term := range row(one.at) {
			system.SetSym(i, j, term)
		}
	}
	var svd mat.SVD // least squares, as few or aligned cases leave the slopes open
	if !svd.Factorize(system, mat.SVDThin) {
		return Moments{}, errors.New("the training cases cannot be interpolated")
	}
	var weights mat.VecDense
	svd.SolveVecTo(&weights, mat.NewVecDense(size, row(at)), svd.Rank(1e-12))

	sum := NewMoments(target.Case, target.Snapshots+1)
	total := floats.Sum(weights.RawVector().Data[:len(near)]) // 1, unless the slopes were open
	for i, one := range near {
		one.Case = one.Planned()
		moments, err := read(one.Case)
		if err != nil {
			return Moments{}, err
		}
		for field := range sum.Mean.Fields {
			weight := weights.AtVec(i) / total * target.Scale(field) / one.Scale(field)
			floats.AddScaled(sum.Mean.Fields[field], weight, moments.Mean.Fields[field])
			floats.AddScaled(sum.RMS.Fields[field], weight, moments.RMS.Fields[field])
		}
	}
	return sum, nil
}

func (m *Model) coordinates(c Case) (at []float64) {
	for _, r := range m.Ranges {
		at = append(at, r.place(c.Parameters[r.Name]))
	}
	return at
}
