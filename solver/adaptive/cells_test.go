package adaptive

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"eddyline/solver/model"
)

// A new extreme could turn a slow stream back, or take a temperature below zero.
func TestPiecesMakeNoNewExtreme(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var whole, pieces cells
		whole.resize(3, &cells{geometry: model.Round, values: make([][]float64, 1)})
		lower, thin := rapid.Float64Range(-1, 0).Draw(t, "lower face"), rapid.Float64Range(1e-3, 0.1).Draw(t, "thin")
		copy(whole.faces, []float64{lower - thin, lower, lower + 1, lower + 1 + thin})
		copy(whole.values[0], []float64{0, 1, 2})
		pieces.resize(4, &whole)
		pieces.putPieces(0, &whole, 1, lower+thin, lower+0.5, lower+1-thin)
		if u := pieces.values[0]; slices.Min(u) < 0 || slices.Max(u) > 2 || u[0] >= u[3] {
			t.Errorf("a cell between 0 and 2 has become %v", u)
		}
	})
}
