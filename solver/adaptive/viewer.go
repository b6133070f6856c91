package adaptive

import (
	"slices"

	"eddyline/solver/model"
)

// viewer shows the cells on the nodes of a [model.Line], and keeps that line's accounts.
type viewer struct {
	*physics
	shown   *model.Line
	y, even []float64 // of its nodes, and of as many evenly spaced ones
	faces   []float64 // around the former
	volumes []float64 // between those

	brackets []bracket // scratch, of each node
}

// bracket puts a node between the middles of two cells, or between that of one and an end of the line.
type bracket struct {
	below           int // −1 at the lower end
	share, distance float64
}

func newViewer(p *physics, shown *model.Line) viewer {
	grid := p.Grid()
	v := viewer{physics: p, shown: shown, y: grid.Y(), even: grid.Even().Y(), faces: grid.Faces()}
	v.volumes, v.brackets = p.Geometry().Volumes(v.faces), make([]bracket, grid.Points)
	return v
}

// show interpolates linearly, so a node has the value at its place and not a mean around it.
func (v *viewer) show(l *line) {
	v.interpolate(v.shown.Fields, v.y, l)
	for j := range v.shown.Density {
		v.shown.Density[j] = l.pressure * v.property(v.shown.Fields[v.active][j], v.exponents.Density)
	}
	if v.shown.Even == nil {
		return
	}
	v.interpolate(v.shown.Even.Fields, v.even, l)
	condition := v.ConditionField()
	for j, b := range v.brackets {
		below, above := l.valueAt(condition, b.below), l.valueAt(condition, b.below+1)
		slope := (above - below) / b.distance
		v.shown.Slopes[j] = slope * slope
		if v.active >= 0 {
			active := v.shown.Even.Fields[v.active][j]
			density := l.pressure * v.property(active, v.exponents.Density)
			v.shown.Slopes[j] *= l.conductivity(v.fields[condition].conductor, active) / density
		}
	}
}

func (v *viewer) interpolate(dst [][]float64, places []float64, l *line) {
	cell, below, above := -1, l.faces[0], l.middle(0)
	for j, y := range places {
		for above < y && cell < l.count()-1 {
			cell++
			below, above = above, (l.faces[cell+1]+l.faces[min(cell+2, l.count())])/2
		}
		v.brackets[j] = bracket{below: cell, share: min(1, max(0, (y-below)/(above-below))), distance: above - below}
	}
	for field, values := range dst {
		for j, b := range v.brackets {
			if l.isSpatial {
				values[j] = l.withinCell(field, b, places[j])
			} else {
				values[j] = l.betweenCells(field, b)
			}
		}
		v.Field(field).Hold(values)
	}
}

func (l *line) betweenCells(field int, b bracket) float64 {
	low, high := l.valueAt(field, b.below), l.valueAt(field, b.below+1)
	return low + l.bend(field, b)*(high-low)
}

// withinCell follows the slope of the cell that holds y. In a spatial flow a fast, thin cell may lie beside
// a slow, wide one, and a straight line between their middles would add to the flux.
func (l *line) withinCell(field int, b bracket, y float64) float64 {
	cell := max(b.below, 0)
	if y > l.faces[cell+1] && cell < l.count()-1 {
		cell++
	}
	return l.values[field][cell] + l.slope(field, cell)*(y-l.middle(cell))
}

// bend gives a bracket's share of the way. Next to a wall at which the conductivity differs from that of the
// half cell, the profile curves, so that its slope at the wall gives the engine's flux.
func (l *line) bend(field int, b bracket) float64 {
	if l.active < 0 || b.below >= 0 && b.below < l.count()-1 {
		return b.share
	}
	side, fromWall := model.Lower, b.share
	if b.below >= 0 {
		side, fromWall = model.Upper, 1-b.share
	}
	face, _ := l.endOf(side)
	conductor := l.fields[field].conductor
	steeper := l.conductivity(conductor, l.activeAt(face)) / l.conductivity(conductor, l.endValue(l.active, side))
	return b.share + float64(1-2*side)*(min(steeper, 2)-1)*fromWall*(1-fromWall)
}

// valueAt takes a cell, or a place just beyond them for an end of the line.
func (l *line) valueAt(field, cell int) float64 {
	switch u := l.values[field]; cell {
	case -1:
		return l.endValue(field, model.Lower)
	case len(u):
		return l.endValue(field, model.Upper)
	default:
		return u[cell]
	}
}

// nodeAt is the one whose stretch holds y.
func (v *viewer) nodeAt(y float64) int {
	above, _ := slices.BinarySearch(v.faces[1:len(v.y)], y)
	return above
}

// count adds an eddy to the tally.
func (v *viewer) count(at *extent, time float64) {
	t := v.shown.Tally
	t.Eddies++
	if at.length() > v.Length/2 {
		t.LongEddies++
	}
	if v.Diagnostics && time >= v.SpinUp {
		t.Sizes[model.SizeClass(at.length()/v.Length)]++
		t.Places[v.nodeAt((at.from+at.to)/2)]++
	}
}

// collect moves the dissipation of the cells in [from, to) to the nodes that they overlap.
func (v *viewer) collect(l *line, from, to int) {
	for account, lost := range l.lost {
		if lost == nil {
			continue
		}
		node := v.nodeAt(l.faces[from])
		for i := from; i < to; i++ {
			l.budget.Dissipated[account] += lost[i]
			lower, upper := l.faces[i], l.faces[i+1]
			perVolume := lost[i] / l.volumeBetween(lower, upper)
			for ; v.faces[node+1] < upper && node < len(v.y)-1; node++ {
				v.shown.Dissipated[account][node] += perVolume * l.volumeBetween(lower, v.faces[node+1]) / v.volumes[node]
				lower = v.faces[node+1]
			}
			v.shown.Dissipated[account][node] += perVolume * l.volumeBetween(lower, upper) / v.volumes[node]
			lost[i] = 0
		}
	}
}

// carry notes what an eddy has moved across each face between two nodes, in the unit of the uniform engine.
// The cells before it and after it must have the same first one.
func (v *viewer) carry(before, after *cells, at extent) {
	if !v.Diagnostics {
		return
	}
	for field, carried := range v.shown.Carried {
		level := before.values[field][at.first]
		was, is := newTotal(before, field, at.first, level), newTotal(after, field, at.first, level)
		for node := v.nodeAt(at.from); node < len(v.y)-1 && v.faces[node+1] < at.to; node++ {
			y := v.faces[node+1]
			if area := before.geometry.Area(y); area > 0 {
				carried[node] += v.moved(&was, &is, y) / (area * v.Spacing())
			}
		}
	}
}

// moved is what has crossed y. Where the density varies mass crosses too, and it is counted at the value
// that the fluid had there, so that the flux does not depend on the field's offset.
func (v *viewer) moved(was, is *total, y float64) float64 {
	massBefore, before := was.upTo(y)
	massAfter, after := is.upTo(y)
	return before - after - (massBefore-massAfter)*(was.values[was.cell]-was.level)
}

// total sums the mass of some cells, and their content above a level, up to places that rise.
type total struct {
	*cells
	values               []float64
	cell                 int
	level, mass, content float64
}

func newTotal(c *cells, field, first int, level float64) total {
	return total{cells: c, values: c.values[field], cell: first, level: level}
}

func (t *total) upTo(y float64) (mass, content float64) {
	for ; t.faces[t.cell+1] < y; t.cell++ {
		t.mass += t.cells.mass[t.cell]
		t.content += t.cells.mass[t.cell] * (t.values[t.cell] - t.level)
	}
	lower := t.faces[t.cell]
	part := t.cells.mass[t.cell] * t.volumeBetween(lower, max(y, lower)) / t.volumeBetween(lower, t.faces[t.cell+1])
	return t.mass + part, t.content + part*(t.values[t.cell]-t.level)
}
