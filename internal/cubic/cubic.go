// Package cubic interpolates many series on the same nodes, with weights that are worked out once.
package cubic

import "slices"

// Stencil gives the value at one place from those at four successive nodes.
type Stencil struct {
	Nodes   [4]int
	Weights [4]float64
}

// At returns Lagrange's cubic through the four nodes that are nearest to x. With fewer nodes its
// degree is lower. Beyond the nodes, which must rise, it gives the value at the nearer end.
func At(nodes []float64, x float64) Stencil {
	count := min(4, len(nodes))
	x = min(max(x, nodes[0]), nodes[len(nodes)-1])
	above, _ := slices.BinarySearch(nodes, x)
	first := min(max(0, above-2), len(nodes)-count)

	var s Stencil
	for i := range count {
		numerator, denominator := 1.0, 1.0
		for k := range count {
			if k != i {
				numerator *= x - nodes[first+k]
				denominator *= nodes[first+i] - nodes[first+k]
			}
		}
		s.Nodes[i], s.Weights[i] = first+i, numerator/denominator
	}
	return s
}

// Of applies the stencil to the values at all nodes.
func Of[T float32 | float64](s *Stencil, values []T) float64 {
	return s.Weights[0]*float64(values[s.Nodes[0]]) + s.Weights[1]*float64(values[s.Nodes[1]]) +
		s.Weights[2]*float64(values[s.Nodes[2]]) + s.Weights[3]*float64(values[s.Nodes[3]])
}
