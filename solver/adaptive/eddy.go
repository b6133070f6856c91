package adaptive

import (
	"math"
	"math/rand/v2"

	"eddyline/solver/model"
)

// eddy works out the map and the kernel of one extent. Its three copies of the cells have equal lengths,
// and the middle one is turned round. The sums are those of Ashurst and Kerstein, Phys. Fluids 17 (2005),
// and Lignell and others, Theor. Comput. Fluid Dyn. 32 (2018).
type eddy struct {
	*physics
	extent
	shares [3]float64 // of the volume, and so of each cell's mass, that go to each copy
	parts  []part     // of each cell that it touches

	volume, mass float64
	skew         float64 // Σm·K/Σm·|K|, so that W = K − skew·|K| moves no momentum
	norm         float64 // Σm·W²
	spread       float64 // ΣV·K², over volume times ℓ²
	lightness    float64 // the mean density, over that weighted by K²

	projections [model.MaxComponents]float64 // Σm·u·W
	square      float64                      // the sum of their squares
}

// part is what an eddy covers of one cell.
type part struct {
	mass   float64
	moved  [3]float64 // K: how far its middle moves to each copy
	beyond [3]float64 // where its upper face goes
}

// measure works out all but the new values.
func (e *eddy) measure(c *cells, at extent) {
	e.extent = at
	e.place(c)
	e.project(c)
}

// place finds the three copies of each part.
func (e *eddy) place(c *cells) {
	g, third := c.geometry, e.length()/3
	start, second, last := g.Volume(e.from), g.Volume(e.from+third), g.Volume(e.to-third)
	e.volume = g.Volume(e.to) - start
	shares := [3]float64{(second - start) / e.volume, (last - second) / e.volume}
	shares[2] = 1 - shares[0] - shares[1]
	e.shares = shares

	count := e.last - e.first + 1
	if count > cap(e.parts) {
		e.parts = make([]part, 2*count)
	}
	e.parts = e.parts[:count]
	var mass, byVolume, signed, sizes, squares, signedSquares float64
	lower, covered, before := e.from, 0.0, [3]float64{e.from, e.to - third, e.to - third}
	for i := range e.parts {
		p, cell := &e.parts[i], e.first+i
		upper := c.faces[cell+1]
		if cell == e.last {
			upper = e.to
		}
		reached := g.Volume(upper) - start
		p.mass = c.mass[cell]
		if lower != c.faces[cell] || upper != c.faces[cell+1] {
			p.mass *= (reached - covered) / c.volumeBetween(c.faces[cell], c.faces[cell+1])
		}
		p.beyond[0] = g.Place(start + shares[0]*reached)
		p.beyond[1] = g.Place(last - shares[1]*reached)
		p.beyond[2] = g.Place(last + shares[2]*reached)

		var sum, size, square, signedSquare float64
		for k, share := range &shares {
			moved := (before[k] - lower + (p.beyond[k] - upper)) / 2
			p.moved[k] = moved
			sum += share * moved
			size += share * math.Abs(moved)
			square += share * moved * moved
			signedSquare += share * moved * math.Abs(moved)
		}
		mass += p.mass
		byVolume += (reached - covered) * square
		signed += p.mass * sum
		sizes += p.mass * size
		squares += p.mass * square
		signedSquares += p.mass * signedSquare
		lower, covered, before = upper, reached, p.beyond
	}
	e.mass, e.skew = mass, signed/sizes
	e.norm = (1+e.skew*e.skew)*squares - 2*e.skew*signedSquares
	e.spread = byVolume / (e.volume * e.length() * e.length())
	e.lightness = mass * byVolume / (e.volume * squares)
}

// kernel is W for a copy that has moved so far.
func (e *eddy) kernel(moved float64) float64 { return moved - e.skew*math.Abs(moved) }

func (e *eddy) project(c *cells) {
	// The third is u again if there is no w.
	u, v, w := c.values[0][e.first:], c.values[1][e.first:], c.values[2%e.Components][e.first:]
	var pu, pv, pw float64
	for i := range e.parts {
		p := &e.parts[i]
		weight := p.mass * (e.shares[0]*e.kernel(p.moved[0]) + e.shares[1]*e.kernel(p.moved[1]) +
			e.shares[2]*e.kernel(p.moved[2]))
		pu += weight * (u[i] - u[0]) // the weights sum to zero, so a free stream need not cost digits
		pv += weight * (v[i] - v[0])
		pw += weight * (w[i] - w[0])
	}
	e.projections, e.square = [...]float64{pu, pv, pw}, 0
	for _, p := range e.projections[:e.Components] {
		e.square += p * p
	}
}

// q2 is the square of the eddy's velocity scale.
func (e *eddy) q2() float64 { return e.lightness * e.spread * e.square / (e.norm * e.mass) }

// apply makes dst the cells of src after the eddy, which must have been measured on whole cells of those.
// It returns the signs that it gave the projections.
func (e *eddy) apply(dst, src *cells, generator *rand.PCG) (signs [model.MaxComponents]int8) {
	count := len(e.parts)
	dst.resize(src.count()+2*count, src)
	dst.put(0, src, 0, e.first)
	e.mapCells(dst, src)
	dst.put(e.first+3*count, src, e.last+1, src.count())

	var amplitudes [model.MaxComponents]float64
	for i, p := range e.projections[:e.Components] {
		signs[i] = model.Sign(p, e.square, generator)
		after := float64(signs[i]) * model.SharedProjection(p, e.square, e.Alpha, e.Components)
		amplitudes[i] = (after - p) / e.norm
	}
	if e.isSpatial && e.wouldStall(src.values[0], amplitudes[0]) {
		clear(amplitudes[:])
	}
	for field, values := range src.values {
		amplitude := 0.0 // a scalar is only mapped
		if field < e.Components {
			amplitude = amplitudes[field]
		}
		e.mapValues(dst.values[field][e.first:][:3*count], values[e.first:][:count], amplitude)
	}
	return signs
}

// copiesOf gives the places of a part's three copies among those of all.
func (e *eddy) copiesOf(part int) [3]int {
	count := len(e.parts)
	return [3]int{part, 2*count - 1 - part, 2*count + part}
}

func (e *eddy) mapCells(dst, src *cells) {
	for i := range e.parts {
		p, cell := &e.parts[i], e.first+i
		for k, place := range e.copiesOf(i) {
			at := e.first + place
			dst.mass[at], dst.viscosity[at] = e.shares[k]*p.mass, src.viscosity[cell]
			dst.allowed[at] = src.allowed[cell] * compression
			if k == 1 {
				dst.faces[at] = p.beyond[k]
			} else {
				dst.faces[at+1] = p.beyond[k]
			}
		}
	}
	dst.faces[e.first+2*len(e.parts)] = e.to - e.length()/3
}

func (e *eddy) mapValues(dst, src []float64, amplitude float64) {
	for i, value := range src {
		for k, place := range e.copiesOf(i) {
			dst[place] = value + amplitude*e.kernel(e.parts[i].moved[k])
		}
	}
}

// wouldStall reports whether the kernel leaves any u below the floor. Widths grow as 1/u in a spatial flow.
func (e *eddy) wouldStall(u []float64, amplitude float64) bool {
	for i := range e.parts {
		for _, moved := range e.parts[i].moved {
			if u[e.first+i]+amplitude*e.kernel(moved) < e.floor {
				return true
			}
		}
	}
	return false
}
