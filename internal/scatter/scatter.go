// Package scatter picks and interpolates among points that need not lie on a grid.
package scatter

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Indices returns the first few of the indices below n, in an order whose every beginning is spread
// over all of them. A regular stride might meet only one value of a sweep's fastest parameter.
func Indices(n, most int) []int {
	const golden = 0x9e3779b97f4a7c15 // its multiples, modulo 2⁶⁴, are evenly spread
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortFunc(indices, func(a, b int) int { return cmp.Compare(uint64(a)*golden, uint64(b)*golden) })
	return indices[:min(n, most)]
}

// Spline is a cubic polyharmonic spline through values at some nodes.
type Spline struct {
	nodes  [][]float64
	system mat.SVD // least squares, as few or aligned nodes leave the slopes open
}

// NewSpline does the work that all points share. It needs at least one node.
func NewSpline(nodes [][]float64) (*Spline, error) {
	s := &Spline{nodes: nodes}
	system := mat.NewSymDense(len(nodes)+1+len(nodes[0]), nil)
	for i, node := range nodes {
		for j, term := range s.row(node) {
			system.SetSym(i, j, term)
		}
	}
	if !s.system.Factorize(system, mat.SVDThin) {
		return nil, errors.New("the cases cannot be interpolated")
	}
	return s, nil
}

func (s *Spline) row(point []float64) []float64 {
	var terms []float64
	for _, node := range s.nodes {
		terms = append(terms, math.Pow(floats.Distance(point, node, 2), 3))
	}
	return slices.Concat(terms, []float64{1}, point)
}

// Weights gives each node its share of the value at a point. They sum to 1, and reproduce any linear
// function if the nodes span the space.
func (s *Spline) Weights(at []float64) []float64 {
	// The system is symmetric, so solving it for the point's own row gives a weight a node.
	row := s.row(at)
	var solution mat.VecDense
	s.system.SolveVecTo(&solution, mat.NewVecDense(len(row), row), s.system.Rank(1e-12))
	weights := solution.RawVector().Data[:len(s.nodes)]
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
