package adaptive

import "eddyline/solver/model"

// The cells follow the field that diffuses most slowly. A much faster one, as the velocity is beside a
// scalar at a high Schmidt number, would need very short explicit steps. It takes implicit ones instead.

// solveStiff takes a backward Euler step of each such field, along the whole line.
func (l *line) solveStiff(time float64) {
	for _, field := range l.stiff {
		l.addSources(field, 0, l.count(), time)
		next := l.solveTridiagonal(field, time)

		// Going by the flows keeps the content to rounding, however stiff the equations are.
		lower := l.endFlow(field, model.Lower, time, next[0])
		upper := l.endFlow(field, model.Upper, time, next[len(next)-1])
		l.setFlows(field, 0, next, time, lower, upper)
		l.exchange(field, 0, l.count())
	}
}

// solveTridiagonal returns the new values, by Thomas's method. Going up, it writes what enters each cell
// from below as given − leak·u in the cell's new u.
func (l *line) solveTridiagonal(field int, time float64) []float64 {
	f, u, last := &l.fields[field], l.values[field], l.count()-1
	l.solved[0], l.solved[1] = resized(l.solved[0], len(u)), resized(l.solved[1], len(u))
	next, pull, conductance := l.solved[0], l.solved[1], l.conductances[f.conductor]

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
