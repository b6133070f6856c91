package kinds

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"eddyline/surrogate/fno"
)

// One Fourier mode of the zero-flux line has the Crank–Nicolson increment in closed form.
func TestResidualVanishesForTheMidpointRule(t *testing.T) {
	const points, r = 16, 1.7
	wave := 3 * math.Pi / points
	eigenvalue := r * (2*math.Cos(wave) - 2)
	increment, target := make([]float32, points), make([]float32, 3*points)
	for j := range points {
		u := math.Cos(wave * (float64(j) + 0.5))
		increment[j] = float32(eigenvalue / (1 - eigenvalue/2) * u)
		target[j], target[points+j], target[2*points+j] = increment[j], float32(eigenvalue*u), r
	}
	loss := func(output []float32) float32 {
		result := graph.MustExecOnce(fno.CPU(), func(output, target *graph.Node) *graph.Node {
			return physicsLoss(1)(output, target)
		},
			tensors.FromFlatDataAndDimensions(output, 1, 1, points), tensors.FromFlatDataAndDimensions(target, 1, 3, points))
		return tensors.MustCopyFlatData[float32](result)[0]
	}
	exact := loss(increment)
	copy(target, make([]float32, points)) // with no mismatch left, only the residual remains
	if none := loss(make([]float32, points)); !(exact < 1e-10) || !(none > 0.01) {
		t.Errorf("the loss is %g for the midpoint rule, and %g for no change", exact, none)
	}
}
