package dataset

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"eddyline/io/dataset/internal/h5"
)

// Eddy is a row of an eddy log.
type Eddy struct {
	Time              float64
	Step, Start, Size int
	Signs             [3]int8
}

// Realization is one kept realization.
type Realization struct {
	Fields [][]float32 // each [time, y]
	Eddies []Eddy
}

// NewRealization returns room for one realization.
func (g Grid) NewRealization() *Realization {
	r := &Realization{}
	for range g.Fields {
		r.Fields = append(r.Fields, make([]float32, g.values()))
	}
	return r
}

// The columns of a shard's index, which has a row for each realization.
const (
	streamColumn = iota
	realizationColumn
	firstEddyColumn
	eddyCountColumn
	checksumColumn
	indexColumns
)

// eddyColumns is the width of a shard's table of step, start, size and three signs.
const eddyColumns = 6

// shard is the arrays of a file of realizations, from any cases, that never changes once named.
type shard struct {
	file      *h5.File
	fields    []*h5.Array[float32]
	eddies    *h5.Array[int32]
	eddyTimes *h5.Array[float64]
	index     []int64
}

func (s *shard) rows() int             { return len(s.index) / indexColumns }
func (s *shard) entry(row int) []int64 { return s.index[row*indexColumns:][:indexColumns] }

// rowChecksum covers a realization's identity too, so that a damaged index cannot mislabel it.
func rowChecksum(entry []int64, fields [][]float32, eddies []int32, times []float64) int64 {
	crc := checksum(checksum(checksum(0, entry[:firstEddyColumn]), eddies), times)
	for _, field := range fields {
		crc = checksum(crc, field)
	}
	return crc
}

// ShardWriter streams realizations into a new shard. Goroutines may write different rows at once.
type ShardWriter struct {
	shard
	lock      sync.Mutex
	eddyCount int
}

// CreateShard begins a shard, under a name that no other rank or job will choose.
func (d Dataset) CreateShard() *ShardWriter {
	f := create(filepath.Join(d.Dir, shardsDir, strings.ToLower(rand.Text()[:16])+".h5"), d.Provenance)
	w := &ShardWriter{shard: shard{
		file: f, eddies: h5.NewTable[int32](f, "eddies", 4096, eddyColumns), eddyTimes: h5.NewTable[float64](f, "eddy_times", 4096),
	}}
	for _, name := range d.Fields {
		w.fields = append(w.fields, h5.NewTable[float32](f, name, 1, len(d.Times), len(d.Y)))
	}
	return w
}

// Reserve returns the first of the rows for count successive realizations. They must all be
// written before the next call of Reserve or Close.
func (w *ShardWriter) Reserve(stream int64, first, count int) int {
	for i := range count {
		w.index = append(w.index, stream, int64(first+i), 0, 0, 0)
	}
	return w.rows() - count
}

// Write fills a reserved row.
func (w *ShardWriter) Write(row int, r *Realization) error {
	eddies, times := make([]int32, 0, eddyColumns*len(r.Eddies)), make([]float64, len(r.Eddies))
	for i, e := range r.Eddies {
		eddies = append(eddies, int32(e.Step), int32(e.Start), int32(e.Size), int32(e.Signs[0]), int32(e.Signs[1]), int32(e.Signs[2]))
		times[i] = e.Time
	}
	w.lock.Lock()
	firstEddy := w.eddyCount
	w.eddyCount += len(times)
	w.lock.Unlock()

	entry := w.entry(row)
	entry[firstEddyColumn], entry[eddyCountColumn] = int64(firstEddy), int64(len(times))
	entry[checksumColumn] = rowChecksum(entry, r.Fields, eddies, times)
	for i, field := range w.fields {
		field.Write(r.Fields[i], row)
	}
	w.eddies.Write(eddies, firstEddy)
	w.eddyTimes.Write(times, firstEddy)
	return w.file.Err()
}

// Close makes the shard part of the dataset, unless a write has failed.
func (w *ShardWriter) Close() error {
	h5.NewArray[int64](w.file, "index", w.rows(), indexColumns).Write(w.index)
	return w.file.Close()
}

// Discard drops the shard.
func (w *ShardWriter) Discard() { w.file.Discard() }

// ShardPath is the file of the shard with that name.
func (d Dataset) ShardPath(name string) string { return filepath.Join(d.Dir, shardsDir, name) }

func (d Dataset) openShard(name string) (*shard, error) {
	f, err := open(d.ShardPath(name))
	if err != nil {
		return nil, err
	}
	index := h5.OpenArray[int64](f, "index", -1, indexColumns)
	s := &shard{file: f, eddies: h5.OpenArray[int32](f, "eddies", -1, eddyColumns)}
	s.eddyTimes = h5.OpenArray[float64](f, "eddy_times", s.eddies.Len())
	for _, name := range d.Fields {
		s.fields = append(s.fields, h5.OpenArray[float32](f, name, index.Len(), len(d.Times), len(d.Y)))
	}
	if f.Err() != nil {
		return nil, f.Close()
	}
	s.index = make([]int64, index.Len()*indexColumns)
	if index.Read(s.index); f.Err() != nil {
		return nil, f.Close()
	}
	return s, nil
}

// read loads a row. If r has no fields it loads the eddies only, and cannot test the checksum.
func (s *shard) read(r *Realization, row int) error {
	entry := s.entry(row)
	first, count := int(entry[firstEddyColumn]), int(entry[eddyCountColumn])
	if count < 0 || count > s.eddies.Len() {
		s.file.Fail(fmt.Errorf("its index is wrong in row %d", row))
		return s.file.Err()
	}
	eddies, times := make([]int32, count*eddyColumns), make([]float64, count)
	s.eddies.Read(eddies, first)
	s.eddyTimes.Read(times, first)
	for i, field := range r.Fields {
		s.fields[i].Read(field, row)
	}
	if len(r.Fields) > 0 && rowChecksum(entry, r.Fields, eddies, times) != entry[checksumColumn] {
		s.file.Fail(fmt.Errorf("realization %d in row %d does not match its checksum", entry[realizationColumn], row))
	}
	r.Eddies = r.Eddies[:0]
	for i, time := range times {
		e := eddies[i*eddyColumns:]
		r.Eddies = append(r.Eddies, Eddy{time, int(e[0]), int(e[1]), int(e[2]), [3]int8{int8(e[3]), int8(e[4]), int8(e[5])}})
	}
	return s.file.Err()
}
