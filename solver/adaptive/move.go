package adaptive

import (
	"math"
	"slices"

	"eddyline/solver/model"
)

// move gives each cell the volume that its mass takes at its density or, in a spatial flow, at its
// density and its speed. The line then needs [line.describe].
//
// Between two walls the pressure changes, so that the cells still fill the gap. Otherwise the fluid
// at the wall or at y = 0 stays where it is, and the open ends move.
func (l *line) move() {
	switch {
	case l.active >= 0 && !areAbove(l.values[l.active], l.leastActive):
		l.fail(model.NotPositive)
	case l.isSpatial && !areAbove(l.values[0], 0):
		l.fail(model.NotForwards)
	}
	if l.hasFailed() || !l.isSpatial && !l.DensityVaries() {
		return
	}
	anchor, below := l.anchor()
	total := 0.0
	for i, mass := range l.mass {
		l.volume[i] = mass / l.massPerVolume(&l.cells, i)

		total += l.volume[i]
	}
	half := l.Length / 2
	if l.HasWall(model.Lower) && l.HasWall(model.Upper) {
		l.pressure = total / l.volumeBetween(-half, half)
	}
	l.placeFaces(anchor, below)
	for side, end := range [2]float64{-half, half} {
		if face, _ := l.endOf(side); l.HasWall(side) {
			l.faces[face] = end
		}
	}
}

func areAbove(values []float64, floor float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return !(value > floor) })
}

// anchor returns the cell with the fluid that stays in place, and the share of it that lies below that.
func (l *line) anchor() (cell int, below float64) {
	switch {
	case l.HasWall(model.Lower):
		return 0, 0
	case l.HasWall(model.Upper):
		return l.count() - 1, 1
	}
	above, _ := slices.BinarySearch(l.faces, 0)
	return above - 1, l.volumeBetween(l.faces[above-1], 0) / l.volume[above-1]
}

func (l *line) placeFaces(anchor int, below float64) {
	fixed := 0.0
	if l.Walls() {
		fixed = l.geometry.Volume(l.faces[anchor+int(below)])
	}
	faces, volumes, geometry, squeeze := l.faces, l.volume, l.geometry, 1/l.pressure
	start := fixed - below*volumes[anchor]*squeeze
	volume := start
	for i := anchor; i < len(volumes); i++ {
		volume += volumes[i] * squeeze
		faces[i+1] = geometry.Place(volume)
	}
	volume = start
	for i := anchor; i > 0; i-- {
		faces[i] = geometry.Place(volume)
		volume -= volumes[i-1] * squeeze
	}
	faces[0] = geometry.Place(volume)
}

// endsHaveStrayed reports whether the line must be fitted before the step is over, as when a jet draws in
// a slow stream.
func (l *line) endsHaveStrayed() bool {
	const most = 0.01 // of the length
	return max(math.Abs(l.faces[0]+l.Length/2), math.Abs(l.faces[l.count()]-l.Length/2)) > most*l.Length
}

// fitEnds cuts or extends the line, so that it has its own length again.
func (l *line) fitEnds() {
	half := l.Length / 2
	var none cells
	none.resize(0, &l.cells)
	for l.faces[1] <= -half {
		l.admit(0, -l.mass[0])
		none.faces[0] = l.faces[1]
		l.replace(0, 1, &none)
	}
	for last := l.count() - 1; l.faces[last] >= half; last-- {
		l.admit(last, -l.mass[last])
		none.faces[0] = l.faces[last]
		l.replace(last, last+1, &none)
	}
	for side, end := range [2]float64{-half, half} {
		face, cell := l.endOf(side)
		before := l.volumeBetween(l.faces[cell], l.faces[cell+1])
		l.faces[face] = end
		l.admit(cell, l.mass[cell]*(l.volumeBetween(l.faces[cell], l.faces[cell+1])/before-1))
	}
}

// admit adds mass to an end cell, of the fluid that it holds.
func (l *line) admit(cell int, mass float64) {
	l.mass[cell] += mass
	l.budget.MassEntered += mass
	for field, values := range l.values {
		l.enter(field, mass*values[cell])
	}
}
