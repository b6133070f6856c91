package uniform

import (
	"math"
	"slices"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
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
	drives []drive // of each component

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

var empty = kernel.Extent{kernel.Top: math.Inf(-1), kernel.Bottom: math.Inf(-1)}

func newBounds(s *model.Setup) *bounds {
	b := &bounds{risen: make([]int, s.Points/kernel.Block+2)}
	for component := range s.Components {
		b.drives = append(b.drives, newDrive(s, component))
	}
	smallest := model.SmallestEddy
	for width := kernel.Block; smallest <= s.LargestEddy(); width *= 2 {
		fitsWindow := (kernel.Window-1)*width + 1 - 2*reach
		largest := min(s.LargestEddy(), fitsWindow/3*3)
		cells := kernel.RoundUp(s.Points, width)/width + 1
		l := level{width: width, stride: cells + kernel.Window, speeds: make([]kernel.PerClass, cells)}
		l.blocks = slices.Repeat([]kernel.Extent{empty}, s.Components*l.stride)
		l.classes, l.laws = newClasses(s, smallest, largest, width)
		b.levels = append(b.levels, l)
		smallest = largest + 3
	}
	if len(b.levels) > 0 {
		b.blank = slices.Clone(b.levels[0].blocks)
	}
	return b
}

// rebuild bounds the whole line afresh, for candidates whose β·t is at most betaT.
func (b *bounds) rebuild(line *model.Line, betaT float64) {
	b.bands, b.starts, b.places, b.rate = b.bands[:0], b.starts[:0], b.places[:0], 0
	if len(b.levels) == 0 {
		return
	}
	copy(b.levels[0].blocks, b.blank)
	for i := range b.levels {
		l := &b.levels[i]
		clear(l.speeds)
		l.setFloors(betaT, line.Components)
	}
	b.cover(line, 0, len(line.Fields[0])-1)
}

// setFloors works out the least q² at which each class has a rate.
func (l *level) setFloors(betaT float64, components int) {
	calm2, perLength := math.Inf(1), 1/betaT
	for c := range l.classes {
		if len(l.classes[c]) == 0 {
			continue
		}
		slowest := l.classes[c][0].Length * perLength
		l.laws.Floor[c] = max(l.laws.Viscous[c], slowest*slowest)
		calm2 = min(calm2, l.laws.Floor[c]/(l.laws.Slope[c]*l.laws.Slope[c]))
	}
	l.calm = math.Sqrt(calm2 / float64(components))
}

// cover makes the bounds hold for the present values of nodes first to last as well.
func (b *bounds) cover(line *model.Line, first, last int) {
	from, to := first/kernel.Block, last/kernel.Block+1
	for i := range b.levels {
		l := &b.levels[i]
		for field := range line.Components {
			changed := l.blocks[field*l.stride+1:][from:to]
			if i == 0 {
				b.drives[field].measure(changed, from, line, field)
			} else {
				below := &b.levels[i-1]
				kernel.Merge(changed, below.blocks[field*below.stride+1+2*from:])
			}
		}
		// These are the cells whose windows hold a changed block.
		firstCell, endCell := l.activeCells(max(1+from-(kernel.Window-1), 0), 1+to)
		if firstCell < endCell {
			b.raise(i, firstCell, endCell)
		}
		from, to = from/2, (to+1)/2
	}
}

// activeCells trims a range of cells of those at either end whose whole window is calm.
func (l *level) activeCells(from, to int) (int, int) {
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
		// Each class's own rate becomes the cumulative rate at which it begins.
		r := &b.bands[before+i].Rate
		one := r[0]
		two := one + r[1]
		three := two + r[2]
		four := three + r[3]
		r[0], r[1], r[2], r[3] = total, total+one, total+two, total+three
		total += four
	}
	b.rate = total
}
