package dataset

import (
	"errors"
	"os"
	"slices"
	"strings"

	"eddyline/internal/files"
	"eddyline/io/dataset/internal/h5"
)

// Kept says which realizations realizations.h5 is to hold.
type Kept struct {
	Streams    []int64 // of each case. One without realizations in the catalog was not run, and reads as NaN
	Keep       int     // the first so many of each
	Parameters []Column
}

// assembly is a file in the layout of realizations.h5 that is being written.
type assembly struct {
	file      *h5.File
	fields    []*h5.Array[float32]
	streams   *h5.Array[int64]
	counts    *h5.Array[int32]
	checksums *h5.Array[int64]
	eddies    *eddyColumns
}

func (d Dataset) newAssembly(path string, caseIndices, indices []int32, parameters []Column, eddies int) *assembly {
	f := d.create(path)
	h5.SetNumber(f.Attributes, lengthAttribute, d.lineLength())
	cases, times, y := d.writeAxes(f, caseIndices, parameters)
	realizations := h5.NewAxis(f, "realization", "1", indices)
	a := &assembly{
		file:      f,
		streams:   h5.NewLabelled[int64](f, "stream_id", "1", cases),
		counts:    h5.NewLabelled[int32](f, "eddy_count", "1", cases, realizations),
		checksums: h5.NewLabelled[int64](f, "realization_checksum", "1", cases, realizations),
		eddies:    d.newEddyColumns(f, eddies),
	}
	for field, name := range d.Fields {
		a.fields = append(a.fields, h5.NewLabelled[float32](f, name, d.FieldUnits(field), cases, realizations, times, y))
	}
	return a
}

// WriteRealization writes one realization of one case to a file of its own, in the layout of
// realizations.h5. The parameters are those of that case alone.
func (d Dataset) WriteRealization(
	path string, r *Realization, stream int64, caseIndex, index int, parameters []Column,
) error {
	a := d.newAssembly(path, []int32{int32(caseIndex)}, []int32{int32(index)}, parameters, len(r.Eddies))
	a.streams.Write([]int64{stream})
	a.counts.Write([]int32{int32(len(r.Eddies))})
	a.checksums.Write([]int64{rowChecksum(stream, index, r)})
	for i, field := range a.fields {
		field.Write(r.Fields[i])
	}
	a.eddies.add(caseIndex, index, r.Eddies)
	a.eddies.flush()
	return a.file.Close()
}

// WriteRealizations assembles realizations.h5. It calls goOn, whose error ends it, after each
// realization with the share that is done. It calls check just before the file takes its name.
//
// The file then serves as a shard too, by a hard link, and the shards that it has taken in are
// removed. So the realizations take their room once, and outlive whatever is done to that name.
func (d Dataset) WriteRealizations(c Catalog, kept Kept, goOn func(done float64) error, check func() error) error {
	reader := d.NewReader(c)
	defer reader.Close()
	streams := slices.Clone(kept.Streams)
	for i, stream := range streams {
		if c.Runs[stream] == nil {
			streams[i] = noStream
		}
	}
	eddies := 0
	err := eachRow(streams, kept.Keep, func(i, index int) error {
		count, err := reader.eddyCount(streams[i], index)
		eddies += count
		return err
	})
	if err != nil {
		return SetShardAside(err)
	}

	a := d.newAssembly(d.Realizations, indices(len(streams)), indices(kept.Keep), kept.Parameters, eddies)
	defer a.file.Discard()
	twin := newShardName()
	a.file.SetText("shards", strings.Join(append(c.Shards(), twin), " "))
	if err := a.copyRows(reader, streams, kept.Keep, goOn); err != nil {
		return SetShardAside(err)
	}
	linked := false
	err = a.file.CloseAfter(func(hidden string) error {
		err := check()
		linked = err == nil && kept.Keep > 0 && os.Link(hidden, d.ShardPath(twin)) == nil // not every file system can
		return err
	})
	if err != nil || !linked {
		return err
	}
	return d.removeShards(append(c.Shards(), c.coarser...), streams, kept.Keep)
}

// eachRow visits the kept realizations of the cases that were run.
func eachRow(streams []int64, keep int, visit func(caseIndex, index int) error) error {
	for i, stream := range streams {
		for index := 0; index < keep && stream != noStream; index++ {
			if err := visit(i, index); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *assembly) copyRows(reader *Reader, streams []int64, keep int, goOn func(done float64) error) error {
	r := reader.dataset.NewRealization()
	counts, checksums := make([]int32, len(streams)*keep), make([]int64, len(streams)*keep)
	err := eachRow(streams, keep, func(i, index int) error {
		crc, err := reader.read(r, streams[i], index)
		if err != nil {
			return err
		}
		row := i*keep + index
		counts[row], checksums[row] = int32(len(r.Eddies)), crc
		for field, array := range a.fields {
			array.Write(r.Fields[field], i, index)
		}
		a.eddies.add(i, index, r.Eddies)
		return errors.Join(a.file.Err(), goOn(float64(row+1)/float64(len(counts))))
	})
	a.eddies.flush()
	a.streams.Write(streams)
	a.counts.Write(counts)
	a.checksums.Write(checksums)
	return err
}

// removeShards removes those of some shards that hold nothing but the first realizations of streams.
func (d Dataset) removeShards(names []string, streams []int64, keep int) error {
	streams = slices.Sorted(slices.Values(streams))
	for _, name := range names {
		s, err := d.openShard(name)
		if err != nil {
			continue // another job has removed it
		}
		s.file.Discard()
		spare := true
		for row := range s.rows() {
			stream := s.entry(row)[streamColumn]
			_, wanted := slices.BinarySearch(streams, stream)
			spare = spare && (stream == noStream || wanted && s.entry(row)[realizationColumn] < int64(keep))
		}
		if spare {
			if err := files.RemoveIfPresent(d.ShardPath(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// attachAssembled opens the arrays of a file in the layout of realizations.h5. In format 1 it has
// no streams and no checksums.
func (d Dataset) attachAssembled(s *shard) {
	f := s.file
	cases := h5.OpenArray[int32](f, "case", -1).Len()
	s.keep = h5.OpenArray[int32](f, "realization", -1).Len()
	s.eddies = d.openEddyColumns(f)
	for _, name := range d.Fields {
		s.fields = append(s.fields, h5.OpenArray[float32](f, name, cases, s.keep, len(d.Times), -1))
	}
	if f.Err() != nil {
		return
	}
	streams, counts, checksums := make([]int64, cases), make([]int64, cases*s.keep), make([]int64, cases*s.keep)
	h5.OpenArray[int64](f, "eddy_count", cases, s.keep).Read(counts)
	if formatOf(f) > 1 {
		h5.OpenArray[int64](f, "stream_id", cases).Read(streams)
		h5.OpenArray[int64](f, "realization_checksum", cases, s.keep).Read(checksums)
	}
	firstEddy := int64(0)
	for row, count := range counts {
		s.index = append(s.index, streams[row/s.keep], int64(row%s.keep), firstEddy, count, checksums[row])
		firstEddy += count
	}
}

// Assembled is what realizations.h5 says of itself.
type Assembled struct {
	Provenance
	Format int
	Shards []string // that it was made from, and is
}

// ReadAssembled describes realizations.h5.
func (d Dataset) ReadAssembled() (Assembled, error) {
	f, err := open(d.Realizations)
	if err != nil {
		return Assembled{}, err
	}
	a := Assembled{provenanceOf(f), formatOf(f), strings.Fields(f.Text("shards"))}
	return a, f.Close()
}

// CheckRealizations tests that realizations.h5 holds what the shards do. It calls goOn, whose error
// ends it, after each realization.
func (d Dataset) CheckRealizations(c Catalog, kept Kept, goOn func() error) error {
	f, err := open(d.Realizations)
	if err != nil {
		return err
	}
	defer f.Discard()
	s := &shard{file: f}
	d.attachAssembled(s)
	if s.rows() != len(kept.Streams)*kept.Keep || !s.isOn(d.Grid) {
		f.Fail(errors.New("it has another number of realizations than the dataset, or another grid"))
	}
	if f.Err() != nil {
		return f.Err()
	}
	reader, want, got := d.NewReader(c), d.NewRealization(), d.NewRealization()
	defer reader.Close()
	return eachRow(kept.Streams, kept.Keep, func(i, index int) error {
		stream, row := kept.Streams[i], i*kept.Keep+index
		if c.Runs[stream] == nil {
			return nil
		}
		crc, err := reader.read(want, stream, index)
		if err != nil {
			return err
		}
		s.load(got, row)
		labelled := s.eddies.(*eddyColumns).belongTo(int(s.entry(row)[firstEddyColumn]), len(got.Eddies), i, index)
		if !labelled || rowChecksum(stream, index, got) != crc {
			f.Fail(errors.New("its realizations are not those of the shards"))
		}
		return errors.Join(f.Err(), goOn())
	})
}
