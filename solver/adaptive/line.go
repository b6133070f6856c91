package adaptive

import (
	"math"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// line is all of the cells, with what follows from them.
type line struct {
	cells
	*physics
	pressure float64 // over that at the start

	// For each cell:
	volume      []float64
	inverseMass []float64
	matter      []float64   // density times volume, which is the mass unless the flow is spatial
	speed       []float64   // mass over matter
	lost        [][]float64 // with diagnostics, [account]: mass times square, since it was last collected
	// For each face:
	conductances [][]float64 // [conductor]: the flux for a unit of difference and of the field's diffusivity
	gap          []float64   // the width of the narrower cell beside it
	weightScale  []float64   // its weight for a unit of jump
	shortest     []float64   // in a spatial flow, of any eddy over it
	reach        []float64   // there, of its own [sizeLaw], or 0 if it follows its zone's
	jump         []float64   // the size of the velocity's difference across it
	weight       []float64   // its share in the sampler's candidates

	rows []*[]float64 // all of the above, and those of the cells

	extremes
	momentum float64 // the content of u, for sources that follow it

	budget  Budget
	tally   *model.Tally
	run     kernel.Run // scratch
	scratch [2][]float64
}

// extremes are those of any cell, for the sampler's bounds.
type extremes struct {
	leastViscosity float64
	leastSpeed     float64 // in a spatial flow
	mostDensity    float64
}

func (l *line) init(p *physics, tally *model.Tally) {
	l.physics, l.tally = p, tally
	l.cells = cells{geometry: p.Geometry(), values: make([][]float64, len(p.fields))}
	l.conductances = make([][]float64, 1)
	if p.active >= 0 {
		l.conductances = make([][]float64, 2)
	}
	l.rows = []*[]float64{&l.mass, &l.allowed, &l.viscosity, &l.volume, &l.inverseMass, &l.matter}
	ofFaces := []*[]float64{&l.faces, &l.gap, &l.weightScale, &l.jump, &l.weight}

	if p.isSpatial {
		l.rows, ofFaces = append(l.rows, &l.speed), append(ofFaces, &l.shortest, &l.reach)
	}
	if p.Diagnostics {
		l.lost = make([][]float64, len(p.fields))
	}
	for i, f := range p.fields {
		l.rows = append(l.rows, &l.values[i])
		if p.Diagnostics && f.account == i {
			l.rows = append(l.rows, &l.lost[i])
		}
	}
	for i := range l.conductances {
		ofFaces = append(ofFaces, &l.conductances[i])
	}
	for _, row := range ofFaces {
		*row = resized(nil, 1)
	}
	l.rows = append(l.rows, ofFaces...)
}

func (l *line) fail(status model.Status) {
	if !l.hasFailed() {
		l.tally.Failure = status
	}
}

func (l *line) hasFailed() bool { return l.tally.Failure != model.Valid }

// replace puts other cells in place of those in [from, to), which must have no dissipation to collect.
// They still need [line.describe].
func (l *line) replace(from, to int, with *cells) {
	gain := with.count() - (to - from)
	for i := 0; i < len(l.rows) && gain != 0; i++ {
		old := *l.rows[i]
		*l.rows[i] = resized(old, len(old)+gain)
		copy((*l.rows[i])[to+gain:], old[to:])
	}
	l.put(from, with, 0, with.count())
	for _, lost := range l.lost {
		if lost != nil {
			clear(lost[from : to+gain])
		}
	}
	if l.count() > model.MaxCells {
		l.fail(model.TooManyCells)
	}
}

// allowedAt is infinite beyond the ends.
func (l *line) allowedAt(cell int) float64 {
	if cell < 0 || cell >= l.count() {
		return math.Inf(1)
	}
	return l.allowed[cell]
}

// relax lets the cells in [from, to) be wider, as far as the slowest field has diffused in some time.
func (l *line) relax(from, to int, time float64) {
	for i := from; i < to; i++ {
		slowest := l.slowest // times the density
		if l.active >= 0 {
			ofActive := l.fields[l.active].diffusivity * l.conductivity(activeConductor, l.values[l.active][i])
			slowest = min(slowest*l.viscosity[i]*l.matter[i]/(l.volume[i]*l.Viscosity), ofActive)
		}
		if l.isMoving {
			slowest *= l.mass[i] / l.volume[i] // for a size, which goes by the mass
		}
		l.allowed[i] = math.Sqrt(l.allowed[i]*l.allowed[i] + slowest*time)
	}
}

// describeAll begins afresh, as a step does.
func (l *line) describeAll() {
	l.extremes = extremes{leastViscosity: math.Inf(1), leastSpeed: math.Inf(1)}
	l.describe(0, l.count())
	l.momentum = l.content(0)
}

// describe works out all that follows from the cells in [from, to), apart from the jumps and the weights.
func (l *line) describe(from, to int) {
	faces, volume, inverseMass := l.faces[from:to+1], l.volume[from:to], l.inverseMass[from:to]
	lower := l.geometry.Volume(faces[0])
	for i, mass := range l.mass[from:to] {
		upper := l.geometry.Volume(faces[i+1])
		volume[i], inverseMass[i] = upper-lower, 1/mass
		lower = upper
	}
	l.describeFluid(from, to)
	l.describeFaces(from, to)
	for face := from; face <= to && l.active >= 0; face++ {
		active, plain := l.activeAt(face), l.conductances[0][face]
		for conductor, row := range l.conductances {
			row[face] = plain * l.conductivity(conductor, active)
		}
	}
}

// describeFaces takes those from one to another, with both, at a conductivity of 1.
func (l *line) describeFaces(from, to int) {
	faces, mass, volume, last := l.faces, l.mass, l.volume, l.count()
	conductance, gap, geometry := l.conductances[0], l.gap, l.geometry
	for face := from; face <= to; face++ {
		below, above := faces[face]-faces[max(face-1, 0)], faces[min(face+1, last)]-faces[face]
		// The flux is nearly even in the mass coordinate, so each width counts by its mass per volume.
		lower, upper := 1.0, 1.0
		if l.isMoving && face > 0 && face < last {
			lower, upper = mass[face-1]*volume[face], mass[face]*volume[face-1]
		}
		conductance[face] = geometry.Area(faces[face]) * (lower + upper) / (below*lower + above*upper)
		gap[face] = least(below, above)
	}
	for face := from; face <= to && !l.isSpatial; face++ {
		l.weightScale[face] = 1 / math.Sqrt(gap[face]+tiny)
	}
}

// tiny keeps the ends of the line, which have no gap, from an infinite scale.
const tiny = 1e-200

func (l *line) describeFluid(from, to int) {
	mass, volume, matter := l.mass[from:to], l.volume[from:to], l.matter[from:to]
	copy(matter, mass)
	if l.isSpatial {
		speed, slowest := l.speed[from:to], l.leastSpeed
		for i := range matter {
			matter[i] = l.densityOf(&l.cells, from+i) * volume[i]
			speed[i] = mass[i] / matter[i]
			slowest = least(slowest, speed[i])
		}
		l.leastSpeed = slowest
	}
	if l.active < 0 {
		l.leastViscosity, l.mostDensity = l.Viscosity, 1
		return
	}
	for i, active := range l.values[l.active][from:to] {
		density := matter[i] / volume[i]
		l.viscosity[from+i] = l.Viscosity * l.conductivity(viscousConductor, active) / density
		l.leastViscosity, l.mostDensity = least(l.leastViscosity, l.viscosity[from+i]), most(l.mostDensity, density)
	}
}

// activeAt is the active scalar's mean over the two sides of a face, of which one may be a wall.
func (l *line) activeAt(face int) float64 {
	s := l.values[l.active]
	below, above := s[max(face-1, 0)], s[min(face, len(s)-1)]
	switch ends := l.fields[l.active].ends; {
	case face == 0 && ends[model.Lower].Kind == model.FixedValue:
		below = ends[model.Lower].Value
	case face == len(s) && ends[model.Upper].Kind == model.FixedValue:
		above = ends[model.Upper].Value
	}
	return (below + above) / 2
}
