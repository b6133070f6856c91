package uniform

import (
	"math"

	"eddyline/solver/model"
)

// projections holds p for each component.
type projections [model.MaxComponents]float64

// project sets each p = Σ u[start+f(j)]·K(j)/L², and returns q² = Σ p².
func (p *projections) project(line *model.Line, start, size int) float64 {
	p[0], p[1] = projectTwo(line.Fields[0][start:start+size], line.Fields[1][start:start+size])
	if line.Components > 2 {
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

func newStirrer(c model.Case) stirrer {
	return stirrer{alpha: c.Alpha, scratch: make([]float64, c.Points)}
}

// apply sets u[m+j] ← u[m+f(j)] + c·K(j), with the c that shares out the kinetic energy.
func (s stirrer) apply(line *model.Line, eddy *model.Eddy, p *projections, q2 float64) {
	k := eddy.Size / 3
	for i, field := range line.Fields {
		c := 0.0 // a scalar is only mapped
		if i < line.Components {
			sign := float64(eddy.Signs[i])
			if sign == 0 {
				sign = p[i]
			}
			after := math.Copysign(model.SharedProjection(p[i], q2, s.alpha, line.Components), sign)
			c = 27 / float64(4*(eddy.Size-3)) * (after - p[i])
		}

		u := field[eddy.Start:][:eddy.Size]
		old := s.scratch[:len(u)]
		copy(old, u)
		for t := range k {
			from, middle, last := 3*t, 2*k-1-t, 2*k+t
			u[t] = old[from] + c*float64(t-from)
			u[middle] = old[from+1] + c*float64(middle-from-1)
			u[last] = old[from+2] + c*float64(last-from-2)
		}
		if line.Carried != nil {
			carry(line.Carried[i][eddy.Start:], old, u)
		}
	}
}

// carry notes what an eddy has moved towards higher y, given a field's values before and after.
func carry(account, before, after []float64) {
	moved := 0.0
	for j := range before[:len(before)-1] {
		moved += before[j] - after[j]
		account[j] += moved
	}
}
