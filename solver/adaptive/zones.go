package adaptive

import (
	"math"
	"slices"
	"sort"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// zones cuts the line into runs of cells, each of which steps as seldom as its narrowest allows.
//
// Whichever of two neighbours steps first works out the flow between them up to that time. The other
// is owed the same amount, and takes it at its own next step. So nothing is lost or made between them.
type zones struct {
	line *line
	all  []zone       // and then one more, which only marks the end of the line
	owed [][2]float64 // [zone, field][side]: the flow at its lower face that the zone on that side has yet to take

	// The survey gives these.
	tick, earliest float64   // the shortest of the steps, and the first time at which one is due
	weights        []float64 // summed over each zone and those below it
}

type zone struct {
	first    int     // cell
	time     float64 // that its values belong to
	step     float64 // the longest that it may take
	faceTime float64 // up to which the flow at its lower face has been worked out
	weight   float64 // of the faces inside it

	// In a spatial flow:
	mass, leastSpeed float64 // of its cells
	law              sizeLaw

	meshed    float64 // the time of its last remeshing
	firstStep float64 // its step then
	steps     int     // since then
}

const (
	// cellsPerZone is large enough to repay the cost of a zone's step, and small enough to follow the scales.
	cellsPerZone      = 32
	stepsPerRemeshing = 64
)

func (z *zones) count() int { return len(z.all) - 1 }

// cellsOf gives those of the zones in [from, to).
func (z *zones) cellsOf(from, to int) (first, end int) { return z.all[from].first, z.all[to].first }

// holding is the zone of a cell.
func (z *zones) holding(cell int) int {
	return sort.Search(z.count(), func(i int) bool { return z.all[i+1].first > cell })
}

// arrange cuts the whole line afresh.
func (z *zones) arrange(now float64) {
	z.line.describeAll()
	z.all = append(z.all[:0], zone{faceTime: now}, zone{first: z.line.count()})
	z.owed = append(z.owed[:0], make([][2]float64, 2*len(z.line.fields))...)
	z.recut(0, 1, z.line.count(), now)
	z.findLaws(0, z.count())
	z.weigh(0, z.count())
	z.survey()
}

// widen adds a neighbour to a range of zones that has few cells.
func (z *zones) widen(from, to int) (int, int) {
	switch first, end := z.cellsOf(from, to); {
	case end-first >= cellsPerZone*2/3:
		return from, to
	case to < z.count():
		return from, to + 1
	}
	return max(from-1, 0), to
}

// replace follows [line.replace] of the cells of the zones in [from, to). It returns the zone after the new ones.
func (z *zones) replace(from, to, cells int, now float64) int {
	l, first, before := z.line, z.all[from].first, z.line.extremes
	l.describe(first, first+cells)
	to = z.recut(from, to, cells, now)
	switch {
	case !l.isSpatial:
		z.weigh(from, to)
	case l.extremes == before:
		z.findLaws(max(from-1, 0), min(to+1, z.count()))
		z.weigh(max(from-1, 0), min(to+1, z.count()))
	default:
		z.findLaws(0, z.count())
		z.weigh(0, z.count())
	}
	return to
}

// refresh follows [line.move]. A zone whose cells have shrunk is remeshed at its next step.
func (z *zones) refresh() {
	z.line.describeAll()
	z.findLaws(0, z.count())
	for i := range z.count() {
		own := &z.all[i]
		own.step = z.line.longestStep(z.cellsOf(i, i+1))
		if own.step < own.firstStep/2 {
			own.steps = stepsPerRemeshing
		}
	}
	z.weigh(0, z.count())
	z.survey()
}

func (z *zones) recut(from, to, cells int, now float64) int {
	first, end := z.cellsOf(from, to)
	for i := to; i < len(z.all); i++ {
		z.all[i].first += cells - (end - first)
	}
	count := max(1, (cells+cellsPerZone/2)/cellsPerZone)
	z.setCount(from, to, count)
	for i := range count {
		z.all[from+i] = zone{first: first + i*cells/count, time: now, faceTime: now, meshed: now}
	}
	to = from + count
	for i := max(from-1, 0); i < min(to+1, z.count()); i++ { // the neighbours' outer faces have changed too
		z.all[i].step = z.line.longestStep(z.cellsOf(i, i+1))
		z.all[i].firstStep = z.all[i].step
	}
	return to
}

// setCount makes the zones in [from, to) so many. Nothing is owed between them.
func (z *zones) setCount(from, to, count int) {
	each := len(z.line.fields)
	if gain := count - (to - from); gain > 0 {
		z.all = slices.Insert(z.all, from+1, make([]zone, gain)...)
		z.owed = slices.Insert(z.owed, (from+1)*each, make([][2]float64, gain*each)...)
	} else {
		z.all = slices.Delete(z.all, from+1, from+1-gain)
		z.owed = slices.Delete(z.owed, (from+1)*each, (from+1-gain)*each)
	}
}

// survey must follow any change before the sampler draws.
func (z *zones) survey() {
	z.weights = resized(z.weights, z.count())
	tick, earliest, total := math.Inf(1), math.Inf(1), 0.0
	for i := range z.weights {
		own := &z.all[i]
		if own.step < tick {
			tick = own.step
		}
		if due := own.time + own.step; due < earliest {
			earliest = due
		}
		total += own.weight + z.line.weight[own.first]
		z.weights[i] = total
	}
	z.tick, z.earliest = tick, earliest
}

// isDue reports whether a zone must step now. One that nearly must does so too, so that they keep in step.
func (z *zones) isDue(zone int, now float64) bool {
	own := &z.all[zone]
	wait := own.time + own.step - now
	return wait < z.tick && wait < own.step/2
}

// advance brings the zones in [from, to) to the present.
func (z *zones) advance(from, to int, now float64) {
	for i := from; i < to; i++ {
		own := &z.all[i]
		if own.time == now {
			continue
		}
		first, end := z.cellsOf(i, i+1)
		for _, g := range z.line.groups {
			z.takeFlows(&z.line.run.Lower, g, i, model.Upper, now)
			z.takeFlows(&z.line.run.Upper, g, i+1, model.Lower, now)
			z.line.diffuse(g, first, end, now-own.time)
		}
		own.time, own.faceTime, z.all[i+1].faceTime = now, now, now
		own.steps++
	}
}

// takeFlows gives some fields' flows up to the present at the lower face of a zone, for the zone on one side
// of it. It leaves out the ends of the line.
func (z *zones) takeFlows(flows *[3]float64, g group, zone, side int, now float64) {
	l, face := z.line, z.all[zone].first
	if face == 0 || face == l.count() {
		return
	}
	f := &l.fields[g.first]
	link := (now - z.all[zone].faceTime) * f.diffusivity * l.conductances[f.conductor][face]
	owed := z.owed[zone*len(l.fields)+g.first:][:g.count]
	for k, u := range l.values[g.first:][:g.count] {
		flow := link * (u[face-1] - u[face])
		flows[k] = owed[k][side] + flow
		owed[k][side] = 0
		owed[k][1-side] += flow
	}
}

// weigh brings the jumps and the weights of some zones' faces up to date. The ends of the line have none.
func (z *zones) weigh(from, to int) {
	l := z.line
	for i := from; i < to && l.C > 0; i++ {
		first, end := z.cellsOf(i, i+1)
		low, high := max(first, 1), min(end+1, l.count())
		var w []float64
		if l.Components > 2 {
			w = l.values[2][low-1:]
		}
		u, v := l.values[0][low-1:], l.values[1][low-1:]
		total := kernel.Weigh(l.weight[low:high], l.jump[low:], l.weightScale[low:], u, v, w, l.isSpatial)
		l.weight[0], l.weight[l.count()] = 0, 0
		z.all[i].weight = positivePart(total - l.weight[first] - l.weight[end])
	}
}
