package adaptive

import (
	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// A flow is the amount of a field that crosses a face towards higher y, during one step.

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

// diffuse takes an explicit step of some fields in the cells [from, to). The run holds the flows at both
// of their ends, unless those are the line's.
func (l *line) diffuse(g group, from, to int, time float64) {
	f, r := &l.fields[g.first], &l.run
	r.Count, r.Factor, r.Push = g.count, time*f.diffusivity, time*f.source
	r.Conductance, r.InverseMass, r.Volume = l.conductances[f.conductor][from:], l.inverseMass[from:], l.volume[from:]
	for k, u := range l.values[g.first:][:g.count] {
		r.Fields[k] = u[from:]
		if from == 0 {
			r.Lower[k] = l.endFlow(g.first+k, model.Lower, time, u[0])
		}
		if to == len(u) {
			r.Upper[k] = l.endFlow(g.first+k, model.Upper, time, u[to-1])
		}
	}
	if l.lost != nil {
		r.Lost = l.lost[f.account][from:]
		for k := range g.count {
			field, u := g.first+k, l.values[g.first+k]
			r.Lost[0] += r.Lower[k] * (l.beside(field, from, from-1) - u[from])
			r.Lost[to-from-1] += r.Upper[k] * (u[to-1] - l.beside(field, to-1, to))
		}
	}
	kernel.Exchange(r, to-from)
	if f.source != 0 {
		l.enter(g.first, r.Push*l.volumeBetween(l.faces[from], l.faces[to]))
	}
	if f.following != 0 {
		l.addInProportion(g.first, from, to, f.following*time)
	}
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

// addInProportion adds to a field in some cells their share of a source that follows u. The amount is that
// for each unit of the whole line's volume. A fluid at rest shares it out evenly.
func (l *line) addInProportion(field, from, to int, amount float64) {
	added, perMomentum := 0.0, amount*l.volumeBetween(-l.Length/2, l.Length/2)/l.momentum
	for i := from; i < to; i++ {
		rise := perMomentum * l.values[0][i]
		if l.momentum == 0 {
			rise = amount * l.volume[i] * l.inverseMass[i]
		}
		l.values[field][i] += rise
		added += l.mass[i] * rise
	}
	l.enter(field, added)
}

// longestStep is that with which each new value in [from, to) is still a weighted mean of old ones,
// if the diffusion number is ½.
func (l *line) longestStep(from, to int) float64 {
	rate := 0.0
	for conductor, g := range l.conductances {
		highest := 0.0
		for i := from; i < to; i++ {
			if own := (g[i] + g[i+1]) * l.inverseMass[i]; own > highest {
				highest = own
			}
		}
		rate = max(rate, l.fastest[conductor]*highest)
	}
	return 2 * l.DiffusionNumber / rate
}
