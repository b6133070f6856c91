package solver

import (
	"math"
	"math/rand/v2"
	"slices"

	"eddyline/solver/internal/kernel"
)

// maxHorizon is the number of steps for which one set of bounds holds.
const maxHorizon = 8

// reach is how far a window must extend past an eddy. Diffusion carries a value one node a step
// and acts maxHorizon−1 times, but an eddy's two end nodes do not enter p.
const reach = maxHorizon - 2

// bounds holds a true upper bound on the rate of every eddy, and draws candidates from it.
//
// Each level cuts the line into blocks, twice as wide as those of the level below. A cell is the
// eddies that start within one block's width and have one of the level's sizes; they lie, with
// their reach, inside a window of four blocks, whose range and steepest step bound their speed
// √(q² − Z·ν²/ℓ²). Between rebuilds a cell's speeds only rise. Each rise is kept as a band, so an
// eddy costs a few new bands and no table has to be summed again.
type bounds struct {
	levels []level
	rate   float64 // candidates a step
	walls  bool
	slack  float64 // the most that forcing adds to u while the bounds hold

	bands  []kernel.Band // Rate holds the cumulative rate at which each class begins
	starts []float64     // the cumulative rate at which each band begins
	places []place
	blank  []kernel.Extent // the lowest level's blocks when they cover nothing
	risen  []int           // scratch: cells
}

type level struct {
	width   int // nodes a block
	classes [4]class
	laws    kernel.Classes
	calm    float64           // no eddy of the level can occur where all steps are at most this
	stride  int               // blocks a component
	blocks  []kernel.Extent   // [component, 1 + block]: the first and last few are empty
	speeds  []kernel.PerClass // [cell]; the window of a cell starts at that index of blocks
}

// place says which eddies a band belongs to.
type place struct{ level, firstStart int32 }

// candidate is an eddy that happens if its true speed is above mark.
type candidate struct {
	start int
	*size
	mark float64
}

var empty = kernel.Extent{kernel.Top: math.Inf(-1), kernel.Bottom: math.Inf(-1)}

func newBounds(p *Plan) *bounds {
	b := &bounds{walls: p.Walls(), slack: p.forcing() * p.TimeStep * (maxHorizon - 1), risen: make([]int, p.Points/kernel.Block+2)}
	for width, smallest := kernel.Block, smallestEddy; smallest <= p.largestEddy(); width *= 2 {
		largest := min(p.largestEddy(), ((kernel.Window-1)*width+1-2*reach)/3*3)
		cells := roundUp(p.Points, width)/width + 1
		l := level{width: width, stride: cells + kernel.Window, speeds: make([]kernel.PerClass, cells)}
		l.blocks = slices.Repeat([]kernel.Extent{empty}, p.Components*l.stride)
		l.classes, l.laws = newClasses(p, smallest, largest, width)
		b.levels = append(b.levels, l)
		smallest = largest + 3
	}
	if len(b.levels) > 0 {
		b.blank = slices.Clone(b.levels[0].blocks)
	}
	return b
}

// rebuild bounds the whole line afresh, for candidates whose β·t is at most betaT.
func (b *bounds) rebuild(line *Line, betaT float64) {
	b.bands, b.starts, b.places, b.rate = b.bands[:0], b.starts[:0], b.places[:0], 0
	if len(b.levels) == 0 {
		return
	}
	copy(b.levels[0].blocks, b.blank)
	for i := range b.levels {
		l := &b.levels[i]
		clear(l.speeds)
		l.setFloors(betaT, line.components)
	}
	b.cover(line, 0, len(line.Fields[0])-1)
}

func (l *level) setFloors(betaT float64, components int) {
	calm2, perLength := math.Inf(1), 1/betaT
	for c := range l.classes {
		if class := l.classes[c]; len(class) > 0 {
			slowest := class[0].length * perLength
			l.laws.Floor[c] = max(l.laws.Viscous[c], slowest*slowest)
			calm2 = min(calm2, l.laws.Floor[c]/(l.laws.Slope[c]*l.laws.Slope[c]))
		}
	}
	l.calm = math.Sqrt(calm2 / float64(components))
}

// cover makes the bounds hold for the present values of nodes first to last as well.
func (b *bounds) cover(line *Line, first, last int) {
	from, to := first/kernel.Block, last/kernel.Block+1
	for i := range b.levels {
		l := &b.levels[i]
		for field := range line.components {
			changed := l.blocks[field*l.stride+1:][from:to]
			if i == 0 {
				kernel.Extents(changed, line.mirrored(field, b.walls)[from*kernel.Block:])
				if field == 0 && b.slack > 0 {
					loosen(changed, b.slack)
				}
			} else {
				below := &b.levels[i-1]
				kernel.Merge(changed, below.blocks[field*below.stride+1+2*from:])
			}
		}
		if from, to := l.lively(max(1+from-(kernel.Window-1), 0), 1+to); from < to {
			b.raise(i, from, to)
		}
		from, to = from/2, (to+1)/2
	}
}

// loosen allows for forcing, which lifts the fluid but not the walls.
func loosen(blocks []kernel.Extent, slack float64) {
	for i := range blocks {
		blocks[i][kernel.Top] += slack
		blocks[i][kernel.Step] += slack
	}
}

// lively trims a range of cells of those at either end whose whole window is calm.
func (l *level) lively(from, to int) (int, int) {
	calm := func(block int) bool {
		for ; block < len(l.blocks); block += l.stride {
			if l.blocks[block][kernel.Step] > l.calm {
				return false
			}
		}
		return true
	}
	first, end := from, to+kernel.Window-1
	for first < end && calm(first) {
		first++
	}
	if first == end {
		return 0, 0
	}
	for calm(end - 1) {
		end--
	}
	return max(from, first-(kernel.Window-1)), min(to, end)
}

// raise brings some cells of a level up to date with their windows.
func (b *bounds) raise(index, from, to int) {
	l, before := &b.levels[index], len(b.bands)
	b.bands = slices.Grow(b.bands, to-from)
	count := kernel.Raise(b.bands[before:before+to-from], b.risen, l.speeds, l.blocks, l.stride, from, to, &l.laws)
	b.bands = b.bands[:before+count]
	total := b.rate
	for i, cell := range b.risen[:count] {
		b.starts = append(b.starts, total)
		b.places = append(b.places, place{int32(index), int32((cell-1)*l.width + reach)})
		r := &b.bands[before+i].Rate
		two := r[0] + r[1]
		three := two + r[2]
		r[0], r[1], r[2], r[3], total = total, total+r[0], total+two, total+three, total+(three+r[3])
	}
	b.rate = total
}

// batch is the number of candidates drawn together, so that their searches overlap.
const batch = 4

// draw picks candidates in proportion to the bounds, which must not all be zero. They may lie
// partly off the line.
func (b *bounds) draw(dst *[batch]candidate, generator *rand.PCG) {
	var xs [batch]float64
	for k := range xs {
		xs[k] = float64(int64(generator.Uint64()>>11)) * 0x1p-53 * b.rate
	}
	var i0, i1, i2, i3 int
	for n := len(b.starts); n > 1; n -= n >> 1 {
		half := n >> 1
		upper := b.starts[half:]
		i0 += half & notBelow(xs[0], upper[i0])
		i1 += half & notBelow(xs[1], upper[i1])
		i2 += half & notBelow(xs[2], upper[i2])
		i3 += half & notBelow(xs[3], upper[i3])
	}
	for k, i := range [batch]int{i0, i1, i2, i3} {
		x, band, place := xs[k], &b.bands[i], b.places[i]
		c := -(notBelow(x, band.Rate[1]) + notBelow(x, band.Rate[2]) + notBelow(x, band.Rate[3])) & 3
		l := &b.levels[place.level]
		random := generator.Uint64() // its low bits give the start, and its high bits the size
		dst[k].start = int(place.firstStart) + int(random)&(l.width-1)
		dst[k].size = l.classes[c].draw(random)
		dst[k].mark = band.Low[c] + (x-band.Rate[c])/l.laws.Rate[c]
	}
}

// notBelow is all ones if x ≥ y and zero otherwise, for x, y ≥ 0. Searches use it in place of a
// branch, which would be mispredicted half the time.
func notBelow(x, y float64) int {
	return ^int(int64(math.Float64bits(x)-math.Float64bits(y)) >> 63)
}
