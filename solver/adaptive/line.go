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
	lost        [][]float64 // with diagnostics, [account]: mass times square, since it was last collected
	// For each face:
	conductances    [][]float64 // [conductor]: the flux for a unit of difference and of the field's diffusivity
	gap             []float64   // the width of the narrower cell beside it
	weightScale     []float64   // its weight for a unit of jump
	reach, shortest []float64   // in a spatial flow: see slowness.go
	jump            []float64   // the size of the velocity's difference across it
	weight          []float64   // its share in the sampler's candidates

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
	leastSpeed     float64 // mass over matter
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
		ofFaces = append(ofFaces, &l.reach, &l.shortest)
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
			slowest *= l.mass[i] / l.volume[i]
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
	for i := from; i < to; i++ {
		l.volume[i], l.inverseMass[i] = l.volumeBetween(l.faces[i], l.faces[i+1]), 1/l.mass[i]
	}
	copy(l.matter[from:to], l.mass[from:to])
	if l.isMoving {
		l.describeFluid(from, to)
	} else {
		l.extremes = extremes{leastViscosity: l.Viscosity, leastSpeed: 1, mostDensity: 1}
	}

	for face := from; face <= to; face++ {
		below, above := l.faces[face]-l.faces[max(face-1, 0)], l.faces[min(face+1, l.count())]-l.faces[face]
		distance := (below + above) / 2
		if l.isMoving && face > 0 && face < l.count() {
			lower, upper := l.mass[face-1]*l.volume[face], l.mass[face]*l.volume[face-1] // in proportion to the densities
			distance = (below*lower + above*upper) / (lower + upper)
		}
		l.conductances[0][face] = l.geometry.Area(l.faces[face]) / distance
		l.gap[face] = least(below, above)
		if !l.isSpatial {
			l.weightScale[face] = 1 / math.Sqrt(l.gap[face]+tiny)
		}
	}
	for face := from; face <= to && l.active >= 0; face++ {
		active, plain := l.activeAt(face), l.conductances[0][face]
		for conductor, row := range l.conductances {
			row[face] = plain * l.conductivity(conductor, active)
		}
	}
}

// tiny keeps the ends of the line, which have no gap, from an infinite scale.
const tiny = 1e-200

func (l *line) describeFluid(from, to int) {
	for i := from; i < to; i++ {
		if l.isSpatial {
			l.matter[i] = l.densityOf(&l.cells, i) * l.volume[i]
		}
		if l.active >= 0 {
			dynamic := l.Viscosity * l.conductivity(viscousConductor, l.values[l.active][i])
			l.viscosity[i] = dynamic * l.volume[i] / l.matter[i]
		}
		l.leastViscosity, l.leastSpeed = least(l.leastViscosity, l.viscosity[i]), least(l.leastSpeed, l.mass[i]/l.matter[i])
		if l.matter[i] > l.mostDensity*l.volume[i] {
			l.mostDensity = l.matter[i] / l.volume[i]
		}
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
