package solver

import "math"

// Eddy is one entry of an eddy log. With the state before it, it fixes the state after.
type Eddy struct {
	Time  float64 // s
	Step  int     // the Euler step in which it happens, before that step's diffusion
	Start int     // first node
	Size  int     // nodes covered: a multiple of 3, at least 6
	// Signs holds s = ±1 for each component. Zero stands for the sign of the projection p.
	Signs [MaxComponents]int8
}

// smallestEddy is the fewest nodes on which a triplet map changes anything.
const smallestEddy = 6

// projections holds p for each component.
type projections [MaxComponents]float64

// project sets each p = Σ u[start+f(j)]·K(j)/L², and returns q² = Σ p².
func (p *projections) project(line *Line, start, size int) float64 {
	p[0], p[1] = projectTwo(line.Fields[0][start:start+size], line.Fields[1][start:start+size])
	if line.components > 2 {
		w := line.Fields[2][start : start+size]
		p[2], _ = projectTwo(w, w)
	}
	return p[0]*p[0] + p[1]*p[1] + p[2]*p[2]
}

// projectTwo serves two components in one loop, whose unpredictable end costs more than its sums.
func projectTwo(u, v []float64) (pu, pv float64) {
	// With L = 3k, the three nodes from 3t on get the kernel values −2t, 2(k−1) − 4t, 2(k−1) − 2t.
	v = v[:len(u)]
	before, after := 0.0, float64(len(u)/3-1)
	for j := 0; j < len(u)-2; j += 3 {
		pu += after*(u[j+1]+u[j+2]) - before*(u[j]+u[j+1])
		pv += after*(v[j+1]+v[j+2]) - before*(v[j]+v[j+1])
		before++
		after--
	}
	scale := 2 / float64(len(u)*len(u))
	return pu * scale, pv * scale
}

// stirrer applies eddies to a line.
type stirrer struct {
	alpha   float64
	scratch []float64
}

func newStirrer(c Case) stirrer { return stirrer{c.Alpha, make([]float64, c.Points)} }

// apply sets u[m+j] ← u[m+f(j)] + c·K(j), with the c that shares out the kinetic energy.
func (s stirrer) apply(line *Line, eddy *Eddy, p *projections, q2 float64) {
	k := eddy.Size / 3
	for i, field := range line.Fields {
		c := 0.0 // a scalar is only mapped
		if i < line.components {
			own := p[i] * p[i]
			kept := math.Sqrt((1-s.alpha)*own + s.alpha/float64(line.components-1)*(q2-own))
			sign := float64(eddy.Signs[i])
			if sign == 0 {
				sign = p[i]
			}
			c = 27 / float64(4*(eddy.Size-3)) * (math.Copysign(kept, sign) - p[i])
		}

		u := field[eddy.Start:][:eddy.Size]
		old := s.scratch[:copy(s.scratch, u)]
		for t := range k {
			from, middle, last := 3*t, 2*k-1-t, 2*k+t
			u[t] = old[from] + c*float64(t-from)
			u[middle] = old[from+1] + c*float64(middle-from-1)
			u[last] = old[from+2] + c*float64(last-from-2)
		}
		if line.accounts[carried] != nil {
			carry(line.accounts[carried][i][eddy.Start:], old, u)
		}
	}
}

// rateLaw gives Λ = weight·√(q² − viscous), for an eddy whose q is above length/(β·t).
type rateLaw struct {
	weight  float64 // 3C·Δy²/(ℓ³·(1 − 3/L)), 1/m
	viscous float64 // Z·ν²/ℓ², m²/s²
	length  float64 // ℓ, m
}

func (c Case) rateLaw(size int) rateLaw {
	dy := c.Spacing()
	l := float64(size) * dy
	return rateLaw{
		weight:  3 * c.C * dy * dy / (l * l * l * (1 - 3/float64(size))),
		viscous: c.Z * c.Viscosity * c.Viscosity / (l * l),
		length:  l,
	}
}
