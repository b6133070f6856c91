package cubic

import (
	"math"
	"testing"
)

func TestPolynomialsAreExactAndEndsAreFlat(t *testing.T) {
	all := []float64{-2, -1.5, 0, 0.1, 3, 7}
	for count := 1; count <= len(all); count++ {
		nodes, degree := all[:count], float64(min(3, count-1))
		var values []float64
		for _, x := range nodes {
			values = append(values, math.Pow(x+0.3, degree))
		}
		for x := -3.0; x < 8; x += 0.25 {
			stencil, within := At(nodes, x), min(max(x, nodes[0]), nodes[count-1])
			if got, want := Of(&stencil, values), math.Pow(within+0.3, degree); math.Abs(got-want) > 1e-10 {
				t.Errorf("%d nodes, at %g: got %g, not %g", count, x, got, want)
			}
		}
	}
}
