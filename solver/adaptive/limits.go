package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// limits bound the eddies of any line of one geometry and fluid. docs/adaptive.md derives them, and a test
// searches for cells that would break them.
type limits struct {
	// An eddy's speed² is at most lightness·(spread·variance − Z·ν²/ℓ²), with the velocity's variance by mass.
	spread, lightness float64
	// These give the sampler's gain, and its viscous term for a unit of viscosity.
	gain, perViscosity float64
}

const (
	fewestFaces = 6 // in an eddy; their gaps then add up to at most 6/5 of its length
	// The line λ·(q − κ·v) touches √(q² − v²) from above if λ²·(1 − κ²) = 1.
	kappa, lambda = 0.6, 1.25
)

// shapeLimits are those of one geometry: on q over the sum of the jumps, and on q²/lightness over the variance.
type shapeLimits struct{ perJump, spread float64 }

// The first is exact. The others are a few percent above the highest that can be found.
var (
	atOneDensity = [...]shapeLimits{model.Planar: {1.0 / 9, 16.0 / 243}, model.Round: {0.145, 0.09}}
	atAnyDensity = [...]shapeLimits{model.Planar: {0.135, 0.104}, model.Round: {0.16, 0.14}}
)

func newLimits(setup *model.Setup) limits {
	shape, lightness := atOneDensity[setup.Geometry()], 1.0
	threshold := shape.perJump // what the viscous term is set against
	if setup.IsSpatial() || setup.DensityVaries() {
		shape, lightness = atAnyDensity[setup.Geometry()], 2
		threshold = math.Sqrt(shape.spread) / 2 // a low lightness weakens that term, but it lowers q as much
	}
	return limits{
		spread: shape.spread, lightness: lightness, gain: lambda * shape.perJump,
		perViscosity: kappa * (fewestFaces - 1) / fewestFaces * math.Sqrt(setup.Z) / threshold,
	}
}

// viscous is that of the sampler's bound.
func (l *line) viscous() float64 { return l.perViscosity * l.leastViscosity }
