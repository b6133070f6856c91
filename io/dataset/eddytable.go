package dataset

import "eddyline/io/dataset/internal/h5"

// column is a column of the eddy table, which is written or checked a chunk at a time.
type column[T h5.Number] struct {
	use     func(values []T, at int)
	pending []T
	length  int
}

const eddyChunk = 1 << 14

func newColumn[T h5.Number](f *h5.File, name, units string, checking bool) *column[T] {
	if checking {
		array := h5.OpenArray[T](f, "eddies/"+name, -1)
		return &column[T]{use: func(values []T, at int) { expect(f, array, values, at) }}
	}
	array := h5.NewTable[T](f, "eddies/"+name, eddyChunk)
	array.SetText("units", units)
	return &column[T]{use: func(values []T, at int) { array.Write(values, at) }}
}

func (c *column[T]) add(value T) {
	if c.pending = append(c.pending, value); len(c.pending) == eddyChunk {
		c.flush()
	}
}

func (c *column[T]) flush() {
	c.use(c.pending, c.length)
	c.length, c.pending = c.length+len(c.pending), c.pending[:0]
}

type eddyTable struct {
	time     *column[float64]
	integers []*column[int32]
	signs    []*column[int8]
}

func newEddyTable(f *h5.File, g Grid, checking bool) *eddyTable {
	t := &eddyTable{time: newColumn[float64](f, "time", g.Units(0, 1), checking)}
	for _, name := range []string{"case", "realization", "step", "start", "size"} {
		t.integers = append(t.integers, newColumn[int32](f, name, "1", checking))
	}
	for _, name := range g.Fields[:g.Components] {
		t.signs = append(t.signs, newColumn[int8](f, "sign_"+name, "1", checking))
	}
	return t
}

func (t *eddyTable) add(caseIndex, realization int, log []Eddy) {
	for _, e := range log {
		t.time.add(e.Time)
		for i, value := range [...]int{caseIndex, realization, e.Step, e.Start, e.Size} {
			t.integers[i].add(int32(value))
		}
		for i, signs := range t.signs {
			signs.add(e.Signs[i])
		}
	}
}

func (t *eddyTable) flush() {
	t.time.flush()
	for _, c := range t.integers {
		c.flush()
	}
	for _, c := range t.signs {
		c.flush()
	}
}
