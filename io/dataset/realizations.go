package dataset

import (
	"path"
	"strings"

	"eddyline/io/dataset/internal/h5"
)

// WriteRealizations assembles realizations.h5: a view of the first keep realizations of each
// stream, and a copy of their eddies. What the catalog lacks reads as NaN.
func (d Dataset) WriteRealizations(c Catalog, streams []int64, keep int, parameters []Column) error {
	f := create(d.RealizationsPath(), d.Provenance)
	defer f.Discard()
	f.SetText("shards", strings.Join(c.Shards(), " "))
	cases, times, y := d.writeAxes(f, len(streams), parameters)
	realizations := h5.NewAxis(f, "realization", "1", indices(keep))
	counts, eddies := h5.NewLabelled[int32](f, "eddy_count", "1", cases, realizations), newEddyTable(f, d.Fields)

	reader, r := d.NewReader(c), &Realization{}
	defer reader.Close()
	var mappings []h5.Mapping
	for i, stream := range streams {
		count := make([]int32, keep)
		for _, run := range c.Runs[stream] {
			if run.Count = min(run.Count, keep-run.First); run.Count <= 0 {
				break
			}
			mappings = append(mappings, h5.Mapping{
				File: path.Join(shardsDir, run.Shard), Rows: c.Rows[run.Shard], Row: run.Row, Count: run.Count, At: [2]int{i, run.First},
			})
			for index := run.First; index < run.First+run.Count; index++ {
				if err := reader.Read(r, stream, index); err != nil {
					return SetAside(d.ShardPath(run.Shard), err)
				}
				count[index] = int32(len(r.Eddies))
				eddies.add(i, index, r.Eddies)
			}
		}
		counts.Write(count, i)
	}
	eddies.flush()
	for _, name := range d.Fields {
		h5.NewView(f, name, "m/s", mappings, cases, realizations, times, y)
	}
	return f.Close()
}

// ViewedShards returns the settings that realizations.h5 was assembled for, and its shards.
func (d Dataset) ViewedShards() (settings string, shards []string, err error) {
	f, err := open(d.RealizationsPath())
	if err != nil {
		return "", nil, err
	}
	return f.Text("settings"), strings.Fields(f.Text("shards")), f.Close()
}

// column is a column of the eddy table, written a chunk at a time.
type column[T h5.Number] struct {
	array   *h5.Array[T]
	pending []T
}

const eddyChunk = 1 << 14

func newColumn[T h5.Number](f *h5.File, name, units string) *column[T] {
	c := &column[T]{array: h5.NewTable[T](f, "eddies/"+name, eddyChunk)}
	c.array.SetText("units", units)
	return c
}

func (c *column[T]) add(value T) {
	if c.pending = append(c.pending, value); len(c.pending) == eddyChunk {
		c.flush()
	}
}

func (c *column[T]) flush() {
	c.array.Write(c.pending, c.array.Len())
	c.pending = c.pending[:0]
}

type eddyTable struct {
	time     *column[float64]
	integers []*column[int32]
	signs    []*column[int8]
}

func newEddyTable(f *h5.File, fields []string) *eddyTable {
	f.AddGroup("eddies")
	t := &eddyTable{time: newColumn[float64](f, "time", "s")}
	for _, name := range []string{"case", "realization", "step", "start", "size"} {
		t.integers = append(t.integers, newColumn[int32](f, name, "1"))
	}
	for _, name := range fields {
		t.signs = append(t.signs, newColumn[int8](f, "sign_"+name, "1"))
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
