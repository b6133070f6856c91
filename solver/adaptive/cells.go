package adaptive

import (
	"math"
	"slices"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// cells is a run of them, each with one value of every field. Cell i lies between the faces i and i+1.
type cells struct {
	geometry model.Geometry

	faces     []float64   // y
	mass      []float64   // in a spatial flow, the mass flux
	allowed   []float64   // the size that merging may give the cell: see [mesher]
	viscosity []float64   // kinematic
	values    [][]float64 // [field][cell]
}

// extent is a stretch of y, with the first and the last cell that it touches.
type extent struct {
	from, to    float64
	first, last int
}

func (e extent) length() float64 { return e.to - e.from }

func (c *cells) count() int              { return len(c.mass) }
func (c *cells) width(cell int) float64  { return c.faces[cell+1] - c.faces[cell] }
func (c *cells) middle(cell int) float64 { return (c.faces[cell] + c.faces[cell+1]) / 2 }

func (c *cells) volumeBetween(from, to float64) float64 {
	return c.geometry.Volume(to) - c.geometry.Volume(from)
}

// resized keeps what the row holds, as far as that fits, and leaves the kernels their slack.
func resized(row []float64, length int) []float64 {
	if length+kernel.Slack > cap(row) {
		row = slices.Grow(row, 2*length+kernel.Slack)
	}
	return row[:length]
}

// resize makes room for so many cells, with the fields and the geometry of some others.
func (c *cells) resize(count int, like *cells) {
	if c.values == nil {
		c.geometry, c.values = like.geometry, make([][]float64, len(like.values))
	}
	c.faces, c.mass = resized(c.faces, count+1), resized(c.mass, count)
	c.allowed, c.viscosity = resized(c.allowed, count), resized(c.viscosity, count)
	for field, values := range c.values {
		c.values[field] = resized(values, count)
	}
}

// copyOf makes c the cells of src in [from, to).
func (c *cells) copyOf(src *cells, from, to int) {
	c.resize(to-from, src)
	c.put(0, src, from, to)
}

// put writes those over the cells from one on.
func (c *cells) put(at int, src *cells, from, to int) {
	copy(c.faces[at:], src.faces[from:to+1])
	copy(c.mass[at:], src.mass[from:to])
	copy(c.allowed[at:], src.allowed[from:to])
	copy(c.viscosity[at:], src.viscosity[from:to])
	for field, values := range c.values {
		copy(values[at:], src.values[field][from:to])
	}
}

// slope is a field's in a cell: the gentler of those to its neighbours, so that it makes no new extreme.
func (c *cells) slope(field, cell int) float64 {
	if cell == 0 || cell == c.count()-1 {
		return 0
	}
	u := c.values[field]
	reach := 0.0
	if c.geometry == model.Round { // where the centroid may be this far from a face
		reach = 0.75 * c.width(cell)
	}
	below := (u[cell] - u[cell-1]) / most(reach, c.middle(cell)-c.middle(cell-1))
	above := (u[cell+1] - u[cell]) / most(reach, c.middle(cell+1)-c.middle(cell))
	if !(below*above > 0) {
		return 0
	}
	return math.Copysign(min(math.Abs(below), math.Abs(above)), below)
}

// putPieces writes one cell of src as several, which meet at some rising places. They follow its
// slopes, and hold together what it held.
func (c *cells) putPieces(at int, src *cells, cell int, cuts ...float64) {
	faces := c.faces[at : at+len(cuts)+2]
	faces[0], faces[len(cuts)+1] = src.faces[cell], src.faces[cell+1]
	copy(faces[1:], cuts)

	volume := c.volumeBetween(src.faces[cell], src.faces[cell+1])
	centroid := 0.0 // from the lower face
	for i := at; i <= at+len(cuts); i++ {
		share := c.volumeBetween(c.faces[i], c.faces[i+1]) / volume
		c.mass[i], c.allowed[i], c.viscosity[i] = share*src.mass[cell], src.allowed[cell], src.viscosity[cell]
		centroid += share * (c.middle(i) - faces[0])
	}
	for field, values := range c.values {
		slope := src.slope(field, cell)
		for i := at; i <= at+len(cuts); i++ {
			values[i] = src.values[field][cell] + slope*(c.middle(i)-faces[0]-centroid)
		}
	}
}

// cutFrom makes c the cells of src, with a face at each end of an extent that spans several. It returns
// that extent among the new cells.
func (c *cells) cutFrom(src *cells, at extent) extent {
	c.resize(src.count()+2, src)
	c.put(0, src, 0, at.first)
	c.putPieces(at.first, src, at.first, at.from)
	c.put(at.first+2, src, at.first+1, at.last)
	c.putPieces(at.last+1, src, at.last, at.to)
	c.put(at.last+3, src, at.last+1, src.count())
	return extent{from: at.from, to: at.to, first: at.first + 1, last: at.last + 1}
}

// content is the amount of a field in the cells.
func (c *cells) content(field int) float64 {
	sum := 0.0
	for i, u := range c.values[field] {
		sum += c.mass[i] * u
	}
	return sum
}
