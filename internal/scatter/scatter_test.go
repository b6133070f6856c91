package scatter

import (
	"math"
	"testing"
)

func TestWeightsReproduceAPlane(t *testing.T) {
	plane := func(p []float64) float64 { return 1 + 2*p[0] - 3*p[1] }
	nodes, at := [][]float64{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0.2, 0.7}}, []float64{0.6, 0.3}
	spline, err := NewSpline(nodes)
	if err != nil {
		t.Fatal(err)
	}
	weights, got := spline.Weights(at), 0.0
	for i, node := range nodes {
		got += weights[i] * plane(node)
	}
	if math.Abs(got-plane(at)) > 1e-12 {
		t.Errorf("got %g, not %g", got, plane(at))
	}
}

func TestIndicesMeetEveryValueOfTheFastestParameter(t *testing.T) {
	for _, values := range []int{2, 3, 10} {
		met := map[int]bool{}
		for _, index := range Indices(3000, 100) {
			met[index%values] = true
		}
		if len(met) != values {
			t.Errorf("they meet %d of %d values", len(met), values)
		}
	}
}
