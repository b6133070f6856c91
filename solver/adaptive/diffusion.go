package adaptive

import (
	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// A flow is the amount of a field that crosses a face towards higher y, during one step.

// flowAt is that at an inner face in some time, at the present values.
func (l *line) flowAt(field, face int, time float64) float64 {
	f, u := &l.fields[field], l.values[field]
	return time * f.diffusivity * l.conductances[f.conductor][face] * (u[face-1] - u[face])
}

// endOf returns the face and the cell at one side of the line.
func (l *line) endOf(side int) (face, cell int) {
	if side == model.Lower {
		return 0, 0
	}
	return l.count(), l.count() - 1
}

// inflow is what enters through one end in some time, written as given − leak·u in the end cell's u.
func (l *line) inflow(field, side int, time float64) (given, leak float64) {
	f := &l.fields[field]
	face, _ := l.endOf(side)
	if f.ends[side].Kind == model.FixedValue {
		leak = time * f.diffusivity * l.conductances[f.conductor][face]
		return leak * f.ends[side].Value, leak
	}
	return time * f.ends[side].Value * l.geometry.Area(l.faces[face]), 0
}

// endFlow is the flow at one end when its cell has some value. It enters the budget.
func (l *line) endFlow(field, side int, time, value float64) float64 {
	given, leak := l.inflow(field, side, time)
	entering := given - leak*value
	l.enter(field, entering)
	if side == model.Upper {
		return -entering
	}
	return entering
}

// diffuse takes an explicit step of one field in the cells [from, to), given the flows at both of their ends.
func (l *line) diffuse(field, from, to int, time, lower, upper float64) {
	l.setFlows(field, from, l.values[field][from:to], time, lower, upper)
	l.exchange(field, from, to)
	l.addSources(field, from, to, time)
}

// setFlows works out those between some values, which belong to the cells from one on.
func (l *line) setFlows(field, from int, u []float64, time, lower, upper float64) {
	f := &l.fields[field]
	l.flows = resized(l.flows, len(u)+1)
	kernel.Flows(l.flows, u, l.conductances[f.conductor][from:], time*f.diffusivity)
	l.flows[0], l.flows[len(u)] = lower, upper
}

// exchange changes those cells by the flows.
func (l *line) exchange(field, from, to int) {
	u := l.values[field][from:to]
	if l.lost != nil {
		lost := l.lost[l.fields[field].account][from:to]
		kernel.Lose(lost, u, l.flows, l.inverseMass[from:], l.beside(field, from, from-1), l.beside(field, to-1, to))
	}
	kernel.Exchange(u, l.flows, l.inverseMass[from:])
}

// beside is the value of a cell's neighbour. Beyond an end it is the mirror image in the end's value.
func (l *line) beside(field, cell, neighbour int) float64 {
	u := l.values[field]
	switch neighbour {
	case -1:
		return 2*l.endValue(field, model.Lower) - u[cell]
	case len(u):
		return 2*l.endValue(field, model.Upper) - u[cell]
	}
	return u[neighbour]
}

// endValue is a field's at an end of the line itself.
func (l *line) endValue(field, side int) float64 {
	f := &l.fields[field]
	if f.ends[side].Kind == model.FixedValue {
		return f.ends[side].Value
	}
	_, cell := l.endOf(side)
	diffusivity := f.diffusivity
	if l.active >= 0 {
		diffusivity *= l.conductivity(f.conductor, l.values[l.active][cell])
	}
	return l.values[field][cell] + f.ends[side].Value*l.width(cell)/2/diffusivity
}

func (l *line) addSources(field, from, to int, time float64) {
	f, u := &l.fields[field], l.values[field][from:to]
	even := f.source
	if f.following != 0 && l.momentum == 0 { // a fluid at rest has no shares yet
		even += f.following
	} else if f.following != 0 {
		l.addInProportion(field, from, to, f.following*time*l.volumeBetween(-l.Length/2, l.Length/2)/l.momentum)
	}
	if even != 0 {
		kernel.AddProduct(u, l.volume[from:], l.inverseMass[from:], even*time)
		l.enter(field, even*time*l.volumeBetween(l.faces[from], l.faces[to]))
	}
}

// addInProportion adds a multiple of u to a field.
func (l *line) addInProportion(field, from, to int, factor float64) {
	added := 0.0
	for i := from; i < to; i++ {
		rise := factor * l.values[0][i]
		l.values[field][i] += rise
		added += l.mass[i] * rise
	}
	l.enter(field, added)
}

// longestStep is that with which each new value in [from, to) is still a weighted mean of old ones,
// if the diffusion number is ½.
func (l *line) longestStep(from, to int) float64 {
	var diffusivities [2]float64 // the highest of each conductor
	for _, field := range l.explicit {
		f := &l.fields[field]
		diffusivities[f.conductor] = max(diffusivities[f.conductor], f.diffusivity)
	}
	rate := 0.0
	for conductor, g := range l.conductances {
		fastest := 0.0
		for i := from; i < to; i++ {
			if own := (g[i] + g[i+1]) * l.inverseMass[i]; own > fastest {
				fastest = own
			}
		}
		rate = max(rate, diffusivities[conductor]*fastest)
	}
	return 2 * l.DiffusionNumber / rate
}
