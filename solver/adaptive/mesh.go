package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// mesher merges and splits cells, so that each has about the size that it is allowed. A size is the width
// times the mass for a unit of volume, so it stays the same when a cell swells.
//
// Merging mixes, which must stay a small part of what diffusion does. So the square of the allowed size
// grows only as the diffusivity times the time, and each eddy halves the size. That alone
// follows the Kolmogorov and Batchelor scales. allowed.go has further limits.
type mesher struct {
	*physics
	growth    float64   // of the square of an allowed size, over the diffusivity
	widest    float64   // of any cell
	smallest  float64   // of any allowed size
	eddyLimit float64   // on width⁴·shear²/ν², which gives the smallest eddy enough cells
	spans     []float64 // that the fields are expected to have
	perStep   []float64 // of each field: one over the square of the most that a cell may span of it

	pieces *cells // what the last merging began with
	groups []int  // the first of those in each merged cell, and then their number
	merged cells

	split           cells
	fullness, sizes []float64 // scratch, of each cell: its mass for a unit of volume, and that times its width
	shear, steep    []float64 // scratch, at each face
	cuts            []float64
}

// The mesher's constants at a resolution of 1. docs/adaptive.md has the studies behind them.
const (
	growthShare  = 0.8 // of the diffusivity, at which the square of an allowed size grows
	compression  = 0.5 // the factor on that size in an eddy
	cellsPerEddy = 5.0 // across the smallest that the shear allows
	cellsPerLine = 48.0
	finestShare  = 0.1 // of the finest scale
	grading      = 0.3 // the most that the allowed size changes over a unit of size
	runt         = 0.5 // of its allowed size: such a cell joins the next, as it would shorten the steps
	oversize     = 1.6 // of it: such a cell is split

	// These are cells over a field's range. One with walls needs fewer, as its steepest part is straight.
	cellsIfFree, cellsOfWalledScalar, cellsOfWalledVelocity = 20.0, 12.0, 6.0
)

func newMesher(p *physics) mesher {
	resolution := p.Resolution
	m := mesher{physics: p, growth: growthShare / (resolution * resolution), widest: p.Length / cellsPerLine / resolution}
	finest := min(p.outline.FinestScale(), p.Flow.Thickness()/cellsIfFree, p.Length/cellsPerLine)
	if p.isSpatial {
		finest *= p.Flow.Scale()
	}
	m.smallest = model.ToDigits(finestShare*finest, 2) / resolution

	// At an even shear S, an eddy needs ℓ² > 27/2·√Z·ν/S.
	root := 13.5 / (cellsPerEddy * cellsPerEddy * resolution * resolution)
	m.eddyLimit = root * root * p.Z
	if p.C == 0 {
		m.eddyLimit = math.Inf(1)
	}
	m.perStep = make([]float64, len(p.fields))
	for field := range p.fields {
		m.spans = append(m.spans, model.ToDigits(p.outline.Span(field), 2))
	}
	return m
}

// remesh returns the new cells, which its next call overwrites. It lowers the allowed sizes of the old
// ones, and takes those of the cells below and above them.
func (m *mesher) remesh(c *cells, below, above float64) *cells {
	m.measure(c)
	m.limit(c)
	m.grade(c, below, above)
	m.pieces = m.splitWide(c)
	if m.pieces != c {
		m.measure(m.pieces)
	}
	m.group()
	m.merge()
	return &m.merged
}

func (m *mesher) measure(c *cells) {
	m.fullness, m.sizes = resized(m.fullness, c.count()), resized(m.sizes, c.count())
	for i := range m.sizes {
		m.fullness[i] = 1
		if m.isMoving && c.mass[i] > 0 {
			m.fullness[i] = c.mass[i] / c.volumeBetween(c.faces[i], c.faces[i+1])
		}
		m.sizes[i] = c.width(i) * m.fullness[i]
	}
}

// splitWide returns the cells themselves if none is too wide.
func (m *mesher) splitWide(c *cells) *cells {
	done := 0
	m.split.resize(0, c)
	for i, allowed := range c.allowed {
		if m.sizes[i] <= oversize*allowed {
			continue
		}
		pieces := int(math.Ceil(m.sizes[i] / allowed))
		m.cuts = m.cuts[:0]
		for k := 1; k < pieces; k++ {
			m.cuts = append(m.cuts, c.faces[i]+c.width(i)*float64(k)/float64(pieces))
		}
		at := m.split.count()
		m.split.resize(at+i-done+pieces, c)
		m.split.put(at, c, done, i)
		m.split.putPieces(at+i-done, c, i, m.cuts...)
		done = i + 1
	}
	if done == 0 {
		return c
	}
	at := m.split.count()
	m.split.resize(at+c.count()-done, c)
	m.split.put(at, c, done, c.count())
	return &m.split
}

// group lets each cell take in the next for as long as the two are allowed.
func (m *mesher) group() {
	c := m.pieces
	m.groups = append(m.groups[:0], 0)
	size, allowed := m.sizes[0], c.allowed[0]
	for i := 1; i < c.count(); i++ {
		both := least(allowed, c.allowed[i])
		if size+m.sizes[i] <= both || size < runt*both {
			size, allowed = size+m.sizes[i], both
			continue
		}
		m.groups = append(m.groups, i)
		size, allowed = m.sizes[i], c.allowed[i]
	}
	if size < runt*allowed && len(m.groups) > 1 {
		m.groups = m.groups[:len(m.groups)-1]
	}
	m.groups = append(m.groups, c.count())
}

// merge gives each group the means of its cells, by mass. One that is alone keeps its bits.
func (m *mesher) merge() {
	c, merged := m.pieces, &m.merged
	merged.resize(len(m.groups)-1, c)
	merged.faces[merged.count()] = c.faces[c.count()]
	for cell := range merged.mass {
		first, end := m.groups[cell], m.groups[cell+1]
		mass, allowed := c.mass[first], c.allowed[first]
		for i := first + 1; i < end; i++ {
			mass += c.mass[i]
			allowed = least(allowed, c.allowed[i])
		}
		merged.faces[cell], merged.mass[cell] = c.faces[first], mass
		merged.allowed[cell], merged.viscosity[cell] = allowed, c.viscosity[first]
		for field, u := range c.values {
			excess := 0.0
			for i := first + 1; i < end; i++ {
				excess += c.mass[i] * (u[i] - u[first])
			}
			merged.values[field][cell] = u[first] + excess/mass
		}
	}
}
