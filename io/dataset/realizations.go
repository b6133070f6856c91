package dataset

import (
	"errors"
	"path"
	"slices"
	"strings"

	"eddyline/io/dataset/internal/h5"
)

// WriteRealizations assembles realizations.h5: a view of the first keep realizations of each
// stream, and a copy of their eddies. What the catalog lacks reads as NaN.
func (d Dataset) WriteRealizations(c Catalog, streams []int64, keep int, parameters []Column) error {
	f := create(d.RealizationsPath(), d.Provenance)
	defer f.Discard()
	f.SetText("shards", strings.Join(c.Shards(), " "))
	cases, times, y := d.writeAxes(f, indices(len(streams)), parameters)
	realizations := h5.NewAxis(f, "realization", "1", indices(keep))
	f.AddGroup("eddies")
	counts, eddies := h5.NewLabelled[int32](f, "eddy_count", "1", cases, realizations), newEddyTable(f, d.Grid, false)

	var mappings []h5.Mapping
	for i, stream := range streams {
		for _, run := range c.Runs[stream] {
			if count := min(run.Count, keep-run.First); count > 0 {
				mappings = append(mappings, h5.Mapping{
					File: path.Join(shardsDir, run.Shard), Rows: c.Rows[run.Shard], Row: run.Row, Count: count, At: [2]int{i, run.First},
				})
			}
		}
	}
	if err := d.copyEddies(eddies, func(count []int32, i int) { counts.Write(count, i) }, c, streams, keep); err != nil {
		return err
	}
	for field, name := range d.Fields {
		h5.NewView(f, name, d.FieldUnits(field), mappings, cases, realizations, times, y)
	}
	return f.Close()
}

// WriteRealization writes one realization of one case to a file of its own, in the layout of
// realizations.h5.
func (d Dataset) WriteRealization(path string, r *Realization, index, realization int, parameters []Column) error {
	f := create(path, d.Provenance)
	cases, times, y := d.writeAxes(f, []int32{int32(index)}, parameters)
	realizations := h5.NewAxis(f, "realization", "1", []int32{int32(realization)})
	h5.NewLabelled[int32](f, "eddy_count", "1", cases, realizations).Write([]int32{int32(len(r.Eddies))})
	for field, name := range d.Fields {
		h5.NewLabelled[float32](f, name, d.FieldUnits(field), cases, realizations, times, y).Write(r.Fields[field])
	}
	f.AddGroup("eddies")
	eddies := newEddyTable(f, d.Grid, false)
	eddies.add(index, realization, r.Eddies)
	eddies.flush()
	return f.Close()
}

// copyEddies passes the shards' eddies to a table, and each case's counts of them to useCounts.
func (d Dataset) copyEddies(table *eddyTable, useCounts func([]int32, int), c Catalog, streams []int64, keep int) error {
	reader, r := d.NewReader(c), &Realization{}
	defer reader.Close()
	for i, stream := range streams {
		counts := make([]int32, keep)
		for _, run := range c.Runs[stream] {
			for index := run.First; index < min(run.First+run.Count, keep); index++ {
				if err := reader.Read(r, stream, index); err != nil {
					return SetAside(d.ShardPath(run.Shard), err)
				}
				counts[index] = int32(len(r.Eddies))
				table.add(i, index, r.Eddies)
			}
		}
		useCounts(counts, i)
	}
	table.flush()
	return nil
}

// CheckEddyTable tests that the eddies in realizations.h5 are those of the shards.
func (d Dataset) CheckEddyTable(c Catalog, streams []int64, keep int) error {
	f, err := open(d.RealizationsPath())
	if err != nil {
		return err
	}
	defer f.Discard()
	counts := h5.OpenArray[int32](f, "eddy_count", len(streams), keep)
	err = d.copyEddies(newEddyTable(f, d.Grid, true), func(want []int32, i int) { expect(f, counts, want, i) }, c, streams, keep)
	return errors.Join(err, f.Close())
}

func expect[T h5.Number](f *h5.File, array *h5.Array[T], want []T, at int) {
	got := make([]T, len(want))
	if array.Read(got, at); !slices.Equal(got, want) {
		f.Fail(errors.New("its eddies are not those of the shards"))
	}
}

// ViewedShards returns the settings that realizations.h5 was assembled for, and its shards.
func (d Dataset) ViewedShards() (settings string, shards []string, err error) {
	f, err := open(d.RealizationsPath())
	if err != nil {
		return "", nil, err
	}
	return f.Text("settings"), strings.Fields(f.Text("shards")), f.Close()
}
