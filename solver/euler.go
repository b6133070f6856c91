package solver

import (
	"math"

	"eddyline/solver/internal/kernel"
)

// Euler advances diffusion by explicit steps, with zero flux through both ends.
type Euler struct {
	R float64 // ν·δt/Δy², at most 1/2
}

// Advance takes that many steps of u[j] ← u[j] + R·(u[j−1] − 2u[j] + u[j+1]).
func (e Euler) Advance(line *Line, steps int) {
	first, last := kernel.Margin, kernel.Margin+len(line.Fields[0])-1
	for range steps {
		for _, padded := range line.padded {
			padded[first-1], padded[last+1] = padded[first], padded[last]
			kernel.Diffuse(padded, e.R)
		}
	}
}

// Horizon has no limit: each new value is a weighted mean of three old neighbours.
func (Euler) Horizon() int { return math.MaxInt }
