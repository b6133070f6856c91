package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"eddyline/solver/model"
)

// shape is the numbers of an eddy's cells, which the search below varies: the place of its start, and then
// each cell's width, density and u.
type shape []float64

const shapeCells = fewestFaces + 1

func (s shape) cells(geometry model.Geometry, varies bool) *cells {
	c := &cells{}
	c.resize(shapeCells, &cells{geometry: geometry, values: make([][]float64, 2)})
	length := 0.0
	for i := range shapeCells {
		length += math.Exp(s[1+3*i])
	}
	c.faces[0] = s[0]
	for i := range shapeCells {
		c.faces[i+1] = c.faces[i] + math.Exp(s[1+3*i])/length
		c.mass[i], c.values[0][i] = c.volumeBetween(c.faces[i], c.faces[i+1]), s[3+3*i]
		if varies {
			c.mass[i] *= math.Exp(s[2+3*i])
		}
	}
	return c
}

// highest climbs from many random shapes to the highest ratio that it can find.
func highest(ratio func(shape) float64) (best float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		at := make(shape, 1+3*shapeCells)
		for i := range at {
			at[i] = random.NormFloat64()
		}
		height := ratio(at)
		for range 4000 {
			next, i := slices.Clone(at), random.IntN(len(at))
			next[i] = max(-6, min(6, next[i]+random.NormFloat64()*math.Pow(10, -2*random.Float64())))
			if other := ratio(next); other > height {
				at, height = next, other
			}
		}
		best = max(best, height)
	}
	return best
}

func TestNoCellsBreakTheLimits(t *testing.T) {
	for name, c := range map[string]model.Case{
		"planar": channel(200), "round": pipe(200), "planar, varying": gasChannel(), "round, varying": roundJet(),
	} {
		setup := setupOf(t, c)
		p := newPhysics(setup)
		p.Components = 2
		varies, e := p.lightness > 1, eddy{physics: p}
		measure := func(s shape) (variance, jumps float64) {
			c := s.cells(setup.Geometry(), varies)
			e.measure(c, extent{from: c.faces[0], to: c.faces[shapeCells], last: shapeCells - 1})
			mean := c.content(0) / e.mass
			for i, u := range c.values[0] {
				variance += c.mass[i] * (u - mean) * (u - mean) / e.mass
				jumps += math.Abs(u - c.values[0][max(0, i-1)])
			}
			return variance, jumps
		}
		ofJumps := highest(func(s shape) float64 {
			_, jumps := measure(s)
			return math.Sqrt(e.q2()) / (jumps * p.gain / lambda)
		})
		ofVariance := highest(func(s shape) float64 {
			variance, _ := measure(s)
			return e.q2() / (variance * p.spread * min(e.lightness, p.lightness))
		})
		t.Logf("%s: %.3f of the limit by the jumps, and %.3f of that by the variance", name, ofJumps, ofVariance)
		if !(ofJumps <= 1+1e-9 && ofJumps > 0.8 && ofVariance <= 1+1e-9 && ofVariance > 0.8) {
			t.Errorf("%s: %.3f of the limit by the jumps, and %.3f of that by the variance", name, ofJumps, ofVariance)
		}
	}
}
