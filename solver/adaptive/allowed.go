package adaptive

import (
	"math"
	"slices"

	"eddyline/solver/model"
)

// These limits on the allowed sizes serve where no eddy has been yet.

// setSteps goes by the fields' expected spans or, where they have far less, by what they have now. A strictness
// above 1 asks for so many times the cells.
func (m *mesher) setSteps(c *cells, strictness float64) {
	for field, values := range c.values {
		cells := cellsIfFree
		if f := m.Field(field); f.HasWall() && f.IsVelocity {
			cells = cellsOfWalledVelocity
		} else if f.HasWall() {
			cells = cellsOfWalledScalar
		}
		m.perStep[field] = 0
		if span := m.spans[field]; span > 0 {
			present := append(m.Field(field).Values(model.FixedValue), slices.Min(values), slices.Max(values))
			perStep := strictness * cells * m.Resolution / min(span, max(2*model.Spread(present), span/100))
			m.perStep[field] = perStep * perStep
		}
	}
}

// limit lowers the allowed sizes where the shear is strong, or where any field is steep.
func (m *mesher) limit(c *cells) {
	m.shear, m.steep = resized(m.shear, c.count()), resized(m.steep, c.count())
	clear(m.shear)
	clear(m.steep)
	for field, u := range c.values {
		if field < m.Components {
			addSquaredJumps(m.shear, u)
		} else {
			raiseToSquaredJumps(m.steep, u, m.perStep[field])
		}
	}
	for face := 1; face < c.count(); face++ {
		distance := (m.sizes[face-1] + m.sizes[face]) / (m.fullness[face-1] + m.fullness[face])
		m.limitCells(c, face-1, face, m.shear[face], m.steep[face], distance)
	}
	m.limitAtWall(c, model.Lower, 0, c.faces[0])
	m.limitAtWall(c, model.Upper, c.count()-1, c.faces[c.count()])
}

func addSquaredJumps(sums, u []float64) {
	for face := 1; face < len(u); face++ {
		jump := u[face] - u[face-1]
		sums[face] += jump * jump
	}
}

func raiseToSquaredJumps(highest, u []float64, factor float64) {
	for face := 1; face < len(u); face++ {
		jump := u[face] - u[face-1]
		highest[face] = most(highest[face], factor*jump*jump)
	}
}

// limitCells takes the squared jumps of the velocity, and of the scalars in steps, over the distance between two.
func (m *mesher) limitCells(c *cells, below, above int, shear, steep, distance float64) {
	viscous := c.viscosity[below] * distance
	forEddies := viscous * math.Sqrt(m.eddyLimit/(shear+tiny)) // the square of a width
	forSteps := distance * distance / (most(steep, shear*m.perStep[0]) + tiny)
	size := math.Sqrt(least(forEddies, forSteps)) * (m.fullness[below] + m.fullness[above]) / 2
	c.allowed[below], c.allowed[above] = least(c.allowed[below], size), least(c.allowed[above], size)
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
			steep = max(steep, m.perStep[field]*jump*jump)
		}
	}
	m.limitCells(c, cell, cell, shear, steep, c.width(cell)/2)
}

// grade keeps the allowed sizes within their bounds, and from changing abruptly.
func (m *mesher) grade(c *cells, below, above float64) {
	limit := below * (1 + grading/2)
	for i, allowed := range c.allowed {
		rise := grading / 2 * m.sizes[i]
		c.allowed[i] = least(least(most(allowed, m.smallest), m.widest*m.fullness[i]), limit+rise)
		limit = c.allowed[i] + rise
	}
	limit = above * (1 + grading/2)
	for i := c.count() - 1; i >= 0; i-- {
		rise := grading / 2 * m.sizes[i]
		c.allowed[i] = least(c.allowed[i], limit+rise)
		limit = c.allowed[i] + rise
	}
}
