package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// mesher merges and splits cells, so that each is about as wide as it is allowed to be.
//
// Merging mixes, which must stay a small part of what diffusion does. So the square of the allowed width
// grows by only a fraction of the diffusivity times the time, and each eddy takes two thirds of it away.
// That alone follows the Kolmogorov and Batchelor scales. Further limits serve where no eddy has been yet.
type mesher struct {
	*physics
	growth            float64   // that fraction
	widest, narrowest float64   // of any allowed width
	eddyLimit         float64   // on width⁴·shear²/ν², which gives the smallest eddy enough cells
	perStep           []float64 // of each field: one over the square of the most that a cell may span of it

	pieces *cells // what the last merging began with
	groups []int  // the first of those in each merged cell, and then their number
	merged cells

	split        cells
	shear, steep []float64 // scratch, at each face
	cuts         []float64
}

// The mesher's constants at a resolution of 1. docs/adaptive.md has the studies behind them.
var (
	growthShare  = 1.0
	cellsPerEddy = 5.0  // across the smallest that the shear allows
	cellsPerSpan = 6.0 // over a field's range
	cellsPerLine = 48.0
	finestShare  = 0.1 // of the finest scale
	grading      = 0.3 // the most that the allowed width changes for each unit of y
	runt         = 0.5 // of its allowed width: such a cell joins the next, as it would shorten the steps
	oversize     = 1.6 // of it: such a cell is split
)

func newMesher(p *physics) mesher {
	resolution := p.Resolution
	m := mesher{physics: p, growth: growthShare / (resolution * resolution), widest: p.Length / cellsPerLine / resolution}
	finest := min(p.outline.FinestScale(), p.Flow.Thickness()/cellsPerSpan, p.Length/cellsPerLine)
	m.narrowest = model.ToDigits(finestShare*finest, 2) / resolution

	// At an even shear S, an eddy needs ℓ² > 27/2·√Z·ν/S.
	root := 13.5 / (cellsPerEddy * cellsPerEddy * resolution * resolution)
	m.eddyLimit = root * root * p.Z
	if p.C == 0 {
		m.eddyLimit = math.Inf(1)
	}
	for field := range p.fields {
		perStep := 0.0
		if span := p.outline.Span(field); span > 0 {
			perStep = cellsPerSpan * resolution / model.ToDigits(span, 2)
		}
		m.perStep = append(m.perStep, perStep*perStep)
	}
	return m
}

// remesh returns the new cells, which its next call overwrites. It lowers the allowed widths of the old
// ones, and takes those of the cells below and above them.
func (m *mesher) remesh(c *cells, below, above float64) *cells {
	m.limit(c)
	m.grade(c, below, above)
	m.pieces = m.splitWide(c)
	m.group()
	m.merge()
	return &m.merged
}

// limit lowers the allowed widths where the shear is strong, or where any field is steep.
func (m *mesher) limit(c *cells) {
	m.shear, m.steep = resized(m.shear, c.count()), resized(m.steep, c.count())
	clear(m.shear)
	clear(m.steep)
	for field, u := range c.values {
		if field < m.Components {
			addSquaredJumps(m.shear, u, 1)
		} else {
			addSquaredJumps(m.steep, u, m.perStep[field])
		}
	}
	for face := 1; face < c.count(); face++ {
		distance := (c.faces[face+1] - c.faces[face-1]) / 2
		m.limitCell(c, face-1, m.shear[face], m.steep[face], distance)
		m.limitCell(c, face, m.shear[face], m.steep[face], distance)
	}
	m.limitAtWall(c, model.Lower, 0, c.faces[0])
	m.limitAtWall(c, model.Upper, c.count()-1, c.faces[c.count()])
}

func addSquaredJumps(sums, u []float64, factor float64) {
	for face := 1; face < len(u); face++ {
		jump := u[face] - u[face-1]
		sums[face] += factor * jump * jump
	}
}

// limitCell takes the squared jumps of the velocity, and of the scalars in steps, over some distance.
func (m *mesher) limitCell(c *cells, cell int, shear, steep, distance float64) {
	steep += shear * m.perStep[0]
	square, viscous := c.allowed[cell]*c.allowed[cell], c.viscosity[cell]*distance
	if square*square*shear > m.eddyLimit*viscous*viscous {
		square = viscous * math.Sqrt(m.eddyLimit/shear)
		c.allowed[cell] = math.Sqrt(square)
	}
	if square*steep > distance*distance {
		c.allowed[cell] = distance / math.Sqrt(steep)
	}
}

// limitAtWall does so for an end cell, if its outer face is an end of the line.
func (m *mesher) limitAtWall(c *cells, side, cell int, face float64) {
	if math.Abs(face) != m.Length/2 {
		return
	}
	shear, steep := 0.0, 0.0
	for field, f := range m.fields {
		jump := f.ends[side].Value * c.width(cell) / 2 / f.diffusivity
		if f.ends[side].Kind == model.FixedValue {
			jump = f.ends[side].Value - c.values[field][cell]
		}
		if field < m.Components {
			shear += jump * jump
		} else {
			steep += m.perStep[field] * jump * jump
		}
	}
	m.limitCell(c, cell, shear, steep, c.width(cell)/2)
}

// grade keeps the allowed widths within their bounds, and from changing abruptly.
func (m *mesher) grade(c *cells, below, above float64) {
	most := below * (1 + grading/2)
	for i, allowed := range c.allowed {
		rise := grading / 2 * c.width(i)
		c.allowed[i] = least(least(max(allowed, m.narrowest), m.widest), most+rise)
		most = c.allowed[i] + rise
	}
	most = above * (1 + grading/2)
	for i := c.count() - 1; i >= 0; i-- {
		rise := grading / 2 * c.width(i)
		c.allowed[i] = least(c.allowed[i], most+rise)
		most = c.allowed[i] + rise
	}
}

// least is min without its care for NaN, which takes three times as long.
func least(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

// splitWide returns the cells themselves if none is too wide.
func (m *mesher) splitWide(c *cells) *cells {
	done := 0
	m.split.resize(0, c)
	for i, allowed := range c.allowed {
		if c.width(i) <= oversize*allowed {
			continue
		}
		pieces := int(math.Ceil(c.width(i) / allowed))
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
	start, allowed := c.faces[0], c.allowed[0]
	for i := 1; i < c.count(); i++ {
		both := least(allowed, c.allowed[i])
		if c.faces[i+1]-start <= both || c.faces[i]-start < runt*both {
			allowed = both
			continue
		}
		m.groups = append(m.groups, i)
		start, allowed = c.faces[i], c.allowed[i]
	}
	if c.faces[c.count()]-start < runt*allowed && len(m.groups) > 1 {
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
