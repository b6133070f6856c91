package statistics

import (
	"eddyline/internal/vector"
	"eddyline/solver/internal/kernel"

	"eddyline/solver/model"
)

// frame is one state of a line as the gathered statistics see it: in whole steps. It rounds the line
// only if a statistic asks for it.
type frame struct {
	*layout
	line      *model.Line
	isRounded bool
	adders    []adder // of each placed statistic

	q    [][]int64 // [field][node], and then zeros up to the width of a row
	even [][]int64 // the same at evenly spaced nodes, for statistics that go along the line
}

// adder adds a frame to a statistic's sums.
type adder func(sums []int64, f *frame)

func newFrame(l *layout) *frame {
	f := &frame{layout: l}
	for _, p := range l.placed {
		f.adders = append(f.adders, p.newAdder(l.setup))
	}
	for i := 0; i < l.setup.FieldCount() && l.placed != nil; i++ {
		f.q = append(f.q, vector.Aligned[int64](l.width))
		f.even = append(f.even, f.q[i])
		if l.setup.IsAdaptive() {
			f.even[i] = vector.Aligned[int64](l.width)
		}
	}
	return f
}

func (f *frame) show(line *model.Line) { f.line, f.isRounded = line, false }

// addTo adds the line to the sums of one of the placed statistics.
func (f *frame) addTo(sums []int64, statistic int) {
	if !f.isRounded {
		f.round(f.q, f.line)
		if f.line.Even != nil {
			f.round(f.even, f.line.Even)
		}
		f.isRounded = true
	}
	f.adders[statistic](sums, f)
}

func (f *frame) round(dst [][]int64, line *model.Line) {
	for field, q := range dst {
		kernel.Round(q, line.Padded[field][kernel.Margin:], f.rounding.Offsets[field], 1/f.rounding.Steps[field])
		clear(q[f.setup.Points:])
	}
}
