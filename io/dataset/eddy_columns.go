package dataset

import (
	"slices"

	"eddyline/io/dataset/internal/h5"
)

// eddyColumns is the table of eddies that users read: the group "eddies", with an array a column.
type eddyColumns struct {
	time                              *h5.Array[float64]
	cases, realizations               *h5.Array[int32]
	steps, starts, sizes              *h5.Array[int32]
	signs                             []*h5.Array[int8] // of each component
	pending                           []Eddy            // not yet written, as chunks are written whole
	pendingCases, pendingRealizations []int32
	written                           int
}

func (g Grid) newEddyColumns(f *h5.File, count int) *eddyColumns {
	f.AddGroup("eddies")
	axis := h5.NewDimension(f, "eddy_row", count)
	integers := func(name string) *h5.Array[int32] { return h5.NewLabelled[int32](f, "eddies/"+name, "1", axis) }
	c := &eddyColumns{
		time:  h5.NewLabelled[float64](f, "eddies/time", g.MarchingUnits(), axis),
		cases: integers("case"), realizations: integers("realization"),
		steps: integers("step"), starts: integers("start"), sizes: integers("size"),
	}
	for _, name := range g.Fields[:g.Components] {
		c.signs = append(c.signs, h5.NewLabelled[int8](f, "eddies/sign_"+name, "1", axis))
	}
	return c
}

func (g Grid) openEddyColumns(f *h5.File) *eddyColumns {
	c := &eddyColumns{time: h5.OpenArray[float64](f, "eddies/time", -1)}
	integers := func(name string) *h5.Array[int32] { return h5.OpenArray[int32](f, "eddies/"+name, c.length()) }
	c.cases, c.realizations = integers("case"), integers("realization")
	c.steps, c.starts, c.sizes = integers("step"), integers("start"), integers("size")
	for _, name := range g.Fields[:g.Components] {
		c.signs = append(c.signs, h5.OpenArray[int8](f, "eddies/sign_"+name, c.length()))
	}
	return c
}

func (c *eddyColumns) add(caseIndex, realization int, log []Eddy) {
	for _, eddy := range log {
		c.pending = append(c.pending, eddy)
		c.pendingCases = append(c.pendingCases, int32(caseIndex))
		c.pendingRealizations = append(c.pendingRealizations, int32(realization))
		if len(c.pending) == 8*h5.ListChunk {
			c.flush()
		}
	}
}

func (c *eddyColumns) flush() {
	c.cases.Write(c.pendingCases, c.written)
	c.realizations.Write(c.pendingRealizations, c.written)
	writeColumn(c, c.time, func(e *Eddy) float64 { return e.Time })
	writeColumn(c, c.steps, func(e *Eddy) int32 { return int32(e.Step) })
	writeColumn(c, c.starts, func(e *Eddy) int32 { return int32(e.Start) })
	writeColumn(c, c.sizes, func(e *Eddy) int32 { return int32(e.Size) })
	for i, signs := range c.signs {
		writeColumn(c, signs, func(e *Eddy) int8 { return e.Signs[i] })
	}
	c.written += len(c.pending)
	c.pending, c.pendingCases, c.pendingRealizations = c.pending[:0], c.pendingCases[:0], c.pendingRealizations[:0]
}

func writeColumn[T h5.Number](c *eddyColumns, column *h5.Array[T], get func(*Eddy) T) {
	values := make([]T, len(c.pending))
	for i := range c.pending {
		values[i] = get(&c.pending[i])
	}
	column.Write(values, c.written)
}

func (c *eddyColumns) length() int { return c.time.Len() }

func (c *eddyColumns) read(dst []Eddy, first int) {
	clear(dst)
	readColumn(dst, c.time, first, func(e *Eddy, time float64) { e.Time = time })
	readColumn(dst, c.steps, first, func(e *Eddy, step int32) { e.Step = int(step) })
	readColumn(dst, c.starts, first, func(e *Eddy, start int32) { e.Start = int(start) })
	readColumn(dst, c.sizes, first, func(e *Eddy, size int32) { e.Size = int(size) })
	for i, signs := range c.signs {
		readColumn(dst, signs, first, func(e *Eddy, sign int8) { e.Signs[i] = sign })
	}
}

func readColumn[T h5.Number](dst []Eddy, column *h5.Array[T], first int, set func(*Eddy, T)) {
	values := make([]T, len(dst))
	column.Read(values, first)
	for i, value := range values {
		set(&dst[i], value)
	}
}

// belongTo reports whether so many eddies, from the first, are labelled with a case and a realization.
func (c *eddyColumns) belongTo(first, count, caseIndex, realization int) bool {
	return allAre(c.cases, first, count, caseIndex) && allAre(c.realizations, first, count, realization)
}

func allAre(column *h5.Array[int32], first, count, want int) bool {
	labels := make([]int32, count)
	column.Read(labels, first)
	return !slices.ContainsFunc(labels, func(label int32) bool { return int(label) != want })
}
