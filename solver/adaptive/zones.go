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
	all  []zone    // and then one more, which only marks the end of the line
	owed []float64 // [zone, side, field]: the flow at its lower face that the zone on that side has yet to take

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

	meshed float64 // the time of its last remeshing
	steps  int     // since then
}

// cellsPerZone is large enough to repay the cost of a zone's step, and small enough to follow the scales.
const cellsPerZone = 32

func (z *zones) count() int { return len(z.all) - 1 }

// cellsOf gives those of the zones in [from, to).
func (z *zones) cellsOf(from, to int) (first, end int) { return z.all[from].first, z.all[to].first }

// holding is the zone of a cell.
func (z *zones) holding(cell int) int {
	return sort.Search(z.count(), func(i int) bool { return z.all[i+1].first > cell })
}

func (z *zones) owedAt(zone, side int) []float64 {
	fields := len(z.line.fields)
	return z.owed[(2*zone+side)*fields:][:fields]
}

// arrange cuts the whole line afresh.
func (z *zones) arrange(now float64) {
	z.line.describeAll()
	z.all = append(z.all[:0], zone{faceTime: now}, zone{first: z.line.count()})
	z.owed = resized(z.owed, 4*len(z.line.fields))
	clear(z.owed)
	z.recut(0, 1, z.line.count(), now)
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
	z.line.describe(z.all[from].first, z.all[from].first+cells)
	return z.recut(from, to, cells, now)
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
	}
	z.weigh(from, to)
	return to
}

// setCount makes the zones in [from, to) so many. Nothing is owed between them.
func (z *zones) setCount(from, to, count int) {
	each := 2 * len(z.line.fields)
	if gain := count - (to - from); gain > 0 {
		z.all = slices.Insert(z.all, from+1, make([]zone, gain)...)
		z.owed = slices.Insert(z.owed, (from+1)*each, make([]float64, gain*each)...)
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
		z.settleFace(i, now)
		z.settleFace(i+1, now)
		first, end := z.cellsOf(i, i+1)
		lower, upper := z.owedAt(i, model.Upper), z.owedAt(i+1, model.Lower)
		for _, field := range z.line.explicit {
			u, time := z.line.values[field], now-own.time
			if i == 0 {
				lower[field] = z.line.endFlow(field, model.Lower, time, u[0])
			}
			if end == len(u) {
				upper[field] = z.line.endFlow(field, model.Upper, time, u[end-1])
			}
			z.line.diffuse(field, first, end, time, lower[field], upper[field])
			lower[field], upper[field] = 0, 0
		}
		own.time = now
		own.steps++
	}
}

// settleFace works out the flows at the lower face of a zone up to the present, unless it is an end of the line.
func (z *zones) settleFace(zone int, now float64) {
	own := &z.all[zone]
	if zone == 0 || zone == z.count() || own.faceTime == now {
		return
	}
	below, above := z.owedAt(zone, model.Lower), z.owedAt(zone, model.Upper)
	for _, field := range z.line.explicit {
		flow := z.line.flowAt(field, own.first, now-own.faceTime)
		below[field] += flow
		above[field] += flow
	}
	own.faceTime = now
}

// weigh brings the jumps and the weights of some zones' faces up to date. The ends of the line have none.
func (z *zones) weigh(from, to int) {
	l := z.line
	for i := from; i < to && l.C > 0; i++ {
		first, end := z.cellsOf(i, i+1)
		low, high := max(first, 1), min(end+1, l.count())
		kernel.Weigh(l.weight[low:high], l.jump[low:high], l.gap[low:], l.values[:l.Components], low)
		z.all[i].weight = kernel.Sum(l.weight[first+1 : end])
	}
	l.weight[0] = 0
}
