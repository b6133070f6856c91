package adaptive

import (
	"math"
	"slices"

	"eddyline/solver/model"
)

// Begin starts from the flow's initial state or, unless that is nil, from the last one of an earlier case.
func (e *Engine) Begin(last *model.State) {
	tally := e.line.tally
	clear(tally.Sizes)
	clear(tally.Places)
	*tally = model.Tally{Sizes: tally.Sizes, Places: tally.Places}
	e.step, e.line.pressure, e.line.budget = 0, 1, newBudget(len(e.fields))

	if last != nil {
		e.line.pressure = last.Pressure
		e.line.replace(0, e.line.count(), e.takeOver(last))
	} else {
		if e.start == nil {
			e.start = e.initialCells()
		}
		e.line.replace(0, e.line.count(), e.start)
	}
	e.viewer.show(&e.line)
}

// initialCells samples the initial profiles finely, and merges cells where they are smooth. It is
// stricter than the mesher is later, so that a laminar start is accurate.
func (e *Engine) initialCells() *cells {
	const fewest, most, perThickness, strictness = 512, 1 << 17, 256, 3
	count := math.Ceil(min(most, max(fewest, e.Resolution*perThickness*e.Length/e.Flow.Thickness())) / 2)
	faces := model.Grid{Points: 2*int(count) + 1, Length: e.Length}.Y()
	for _, corner := range e.Corners {
		if math.Abs(corner) < e.Length/2 {
			faces = append(faces, corner)
		}
	}
	slices.Sort(faces)
	fine := e.newCells(faces, func(field int, y float64) float64 { return e.Field(field).Initial(y) })

	strict := newMesher(e.physics)
	strict.setSteps(fine, strictness)
	return strict.remesh(fine, math.Inf(1), math.Inf(1))
}

// takeOver keeps the earlier cells, as far as they lie on this line. A field that they lack starts as its own.
func (e *Engine) takeOver(last *model.State) *cells {
	isOutside := func(y float64) bool { return math.Abs(y) >= e.Length/2 }
	faces := slices.Concat([]float64{0}, slices.DeleteFunc(slices.Clone(last.Faces), isOutside), []float64{0})
	c := e.newCells(faces, func(field int, y float64) float64 {
		if profile, found := last.Profile(e.Field(field).Name); found {
			return profile.At(y)
		}
		return e.Field(field).Initial(y)
	})
	for i := range c.allowed {
		c.allowed[i] = c.width(i) * e.line.pressure * e.massPerVolume(c, i) / meanFill
	}
	e.mesher.setSteps(c, 1)
	return e.mesher.remesh(c, math.Inf(1), math.Inf(1))
}

// meanFill is about the share of its allowed size that a cell has.
const meanFill = 0.7

// newCells gives each the values at its middle. The first face and the last become the ends of the line.
func (e *Engine) newCells(faces []float64, valueAt func(field int, y float64) float64) *cells {
	faces[0], faces[len(faces)-1] = -e.Length/2, e.Length/2
	faces = slices.Compact(faces)
	c := &cells{}
	c.resize(len(faces)-1, &e.line.cells)
	copy(c.faces, faces)
	for i := range c.count() {
		for field, values := range c.values {
			values[i] = valueAt(field, c.middle(i)) + background*e.outline.Scale(field)
		}
		c.mass[i] = e.line.pressure * e.massPerVolume(c, i) * c.volumeBetween(faces[i], faces[i+1])
		c.allowed[i], c.viscosity[i] = math.MaxFloat32, e.Viscosity
	}
	return c
}

// background keeps a jet's tails from decaying into slow denormal numbers, and their cubes too.
const background = 0x1p-200

// Last returns the line as it stands.
func (e *Engine) Last() *model.State {
	s := &model.State{Names: e.Fields(), Faces: e.line.faces, Fields: e.line.values, Pressure: e.line.pressure}
	for i := range e.line.count() {
		s.Y = append(s.Y, e.line.middle(i))
	}
	return s
}
