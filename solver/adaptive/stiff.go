package adaptive

import "eddyline/solver/model"

// The cells follow the field that diffuses most slowly. A much faster one, as the velocity is beside a
// scalar at a high Schmidt number, would need very short explicit steps. It takes implicit ones instead.

// solveStiff takes a backward Euler step of each such field, along the whole line.
func (l *line) solveStiff(time float64) {
	for _, field := range l.stiff {
		l.addSources(field, time)
		l.stepTowards(field, time, l.solveTridiagonal(field, time))
	}
}

func (l *line) addSources(field int, time float64) {
	f, u := &l.fields[field], l.values[field]
	if f.following != 0 {
		l.addInProportion(field, 0, len(u), f.following*time)
	}
	for i := 0; i < len(u) && f.source != 0; i++ {
		u[i] += f.source * time * l.volume[i] * l.inverseMass[i]
	}
	l.enter(field, f.source*time*l.volumeBetween(l.faces[0], l.faces[len(u)]))
}

// stepTowards changes a field by the flows between its new values. That keeps its content to rounding,
// however stiff the equations are.
func (l *line) stepTowards(field int, time float64, next []float64) {
	f, u, last := &l.fields[field], l.values[field], l.count()-1
	conductance := l.conductances[f.conductor]
	in := l.endFlow(field, model.Lower, time, next[0])
	lossBelow := 2 * in * (l.endValue(field, model.Lower) - next[0])
	for i := range u {
		var out, lossAbove float64
		if i < last {
			out = time * f.diffusivity * conductance[i+1] * (next[i] - next[i+1])
			lossAbove = out * (next[i] - next[i+1])
		} else {
			out = l.endFlow(field, model.Upper, time, next[last])
			lossAbove = 2 * out * (next[last] - l.endValue(field, model.Upper))
		}
		change := (in - out) * l.inverseMass[i]
		u[i] += change
		if l.lost != nil {
			l.lost[f.account][i] += lossBelow + lossAbove + (in-out)*change
		}
		in, lossBelow = out, lossAbove
	}
}

// solveTridiagonal returns the new values, by Thomas's method. Going up, it writes what enters each cell
// from below as given − leak·u in the cell's new u.
func (l *line) solveTridiagonal(field int, time float64) []float64 {
	f, u, last := &l.fields[field], l.values[field], l.count()-1
	l.scratch[0], l.scratch[1] = resized(l.scratch[0], len(u)), resized(l.scratch[1], len(u))
	next, pull, conductance := l.scratch[0], l.scratch[1], l.conductances[f.conductor]

	given, leak := l.inflow(field, model.Lower, time)
	for i := range last {
		link, own := time*f.diffusivity*conductance[i+1], l.mass[i]+leak
		inverse := 1 / (own + link)
		next[i], pull[i] = (l.mass[i]*u[i]+given)*inverse, link*inverse
		given, leak = link*next[i], own*pull[i]
	}
	givenAbove, leakAbove := l.inflow(field, model.Upper, time)
	next[last] = (l.mass[last]*u[last] + given + givenAbove) / (l.mass[last] + leak + leakAbove)
	for i := last - 1; i >= 0; i-- {
		next[i] += pull[i] * next[i+1]
	}
	return next
}
