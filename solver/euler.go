package solver

import (
	"math"

	"eddyline/solver/internal/kernel"
)

// Euler advances diffusion and forcing by explicit steps.
type Euler struct {
	R float64 // ν·δt/Δy², at most 1/2

	components int
	walls      bool
	push       float64   // forcing·δt
	scalars    []float64 // each one's R
}

// Euler returns the step of the case.
func (p *Plan) Euler() Euler {
	dy := p.Spacing()
	e := Euler{R: p.Viscosity * p.TimeStep / (dy * dy), components: p.Components, walls: p.Walls(), push: p.forcing() * p.TimeStep}
	for _, scalar := range p.Scalars {
		e.scalars = append(e.scalars, e.R/scalar.Schmidt)
	}
	return e
}

// rate is a field's R.
func (e Euler) rate(field int) float64 {
	if field < e.components {
		return e.R
	}
	return e.scalars[field-e.components]
}

// Advance takes that many steps of u[j] ← u[j] + R·(u[j−1] − 2u[j] + u[j+1]). Velocities stay
// zero on walls; otherwise nothing passes through the ends.
func (e Euler) Advance(line *Line, steps int) {
	first, last := kernel.Margin, kernel.Margin+len(line.Fields[0])-1
	for range steps {
		for field, padded := range line.padded {
			r, push := e.rate(field), 0.0
			if field == 0 {
				push = e.push
			}
			walls := e.walls && field < e.components
			if padded[first-1], padded[last+1] = padded[first], padded[last]; walls {
				padded[first-1], padded[last+1] = -padded[first+1], -padded[last-1]
			}
			if line.accounts[dissipated] != nil {
				kernel.Dissipate(line.accounts[dissipated][field], padded, r)
			}
			if kernel.Diffuse(padded, r, push); walls {
				padded[first], padded[last] = 0, 0
			}
		}
	}
}

// Horizon has no limit: each new value is a weighted mean of three old neighbours, and the forcing.
func (Euler) Horizon() int { return math.MaxInt }
