package score

import (
	"math"

	"eddyline/solver"
	"eddyline/solver/model"
)

// norm holds the weight of each node of a stretched grid, so that its errors are those of points that
// are even in y. It is nil for an even grid. Anything but a profile has no weights.
type norm []float64

func normOf(c *solver.Plan) norm {
	if c.Stretch == 0 {
		return nil
	}
	return model.Planar.Volumes(c.Grid().Faces())
}

func (n norm) distance(a, b []float64) float64 {
	if len(a) != len(n) {
		return Distance(a, b)
	}
	sum := 0.0
	for j, weight := range n {
		sum += weight * (a[j] - b[j]) * (a[j] - b[j])
	}
	return math.Sqrt(sum)
}

// about is the distance of some values from a level.
func (n norm) about(values []float64, level float64) float64 {
	sum := 0.0
	for j, value := range values {
		square := (value - level) * (value - level)
		if len(values) == len(n) {
			square *= n[j]
		}
		sum += square
	}
	return math.Sqrt(sum)
}
