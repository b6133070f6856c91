package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Run is successive realizations of one case in successive rows of one shard.
type Run struct {
	Shard        string
	Row          int
	First, Count int
}

// Catalog says where the kept realizations are.
type Catalog struct {
	Runs map[int64][]Run // by stream: in order, and without overlap
	Rows map[string]int  // of each shard
}

// Catalog reads the index of every shard. For each that cannot be read it calls onFault, and
// goes on without that shard if the answer is nil.
func (d Dataset) Catalog(onFault func(path string, err error) error) (Catalog, error) {
	c := Catalog{map[int64][]Run{}, map[string]int{}}
	entries, err := os.ReadDir(filepath.Join(d.Dir, shardsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || filepath.Ext(name) != ".h5" {
			continue
		}
		if s, err := d.openShard(name); err == nil {
			c.add(name, s)
			s.file.Discard()
		} else if err := onFault(d.ShardPath(name), err); err != nil {
			return c, err
		}
	}
	for stream, runs := range c.Runs {
		c.Runs[stream] = withoutOverlap(runs)
	}
	return c, nil
}

func (c Catalog) add(name string, s *shard) {
	c.Rows[name] = s.rows()
	for row := range s.rows() {
		stream, index := s.entry(row)[streamColumn], int(s.entry(row)[realizationColumn])
		runs := c.Runs[stream]
		if n := len(runs) - 1; n >= 0 && runs[n] == (Run{name, row - runs[n].Count, index - runs[n].Count, runs[n].Count}) {
			runs[n].Count++
		} else {
			c.Runs[stream] = append(runs, Run{name, row, index, 1})
		}
	}
}

// withoutOverlap drops second copies, which two jobs in one directory can make.
func withoutOverlap(runs []Run) (kept []Run) {
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.First, b.First) })
	end := 0
	for _, run := range runs {
		if known := max(0, end-run.First); known < run.Count {
			kept = append(kept, Run{run.Shard, run.Row + known, run.First + known, run.Count - known})
			end = run.First + run.Count
		}
	}
	return kept
}

// Shards names all shards, in order.
func (c Catalog) Shards() []string { return slices.Sorted(maps.Keys(c.Rows)) }

// Missing returns the ranges [from, to) of a case's first keep realizations that no shard has.
func (c Catalog) Missing(stream int64, keep int) (gaps [][2]int) {
	end := 0
	for _, run := range append(slices.Clone(c.Runs[stream]), Run{First: keep}) {
		if to := min(run.First, keep); end < to {
			gaps = append(gaps, [2]int{end, to})
		}
		end = max(end, run.First+run.Count)
	}
	return gaps
}

// Find returns the shard and row of a realization.
func (c Catalog) Find(stream int64, index int) (shard string, row int, err error) {
	runs := c.Runs[stream]
	i, _ := slices.BinarySearchFunc(runs, index, func(run Run, index int) int { return cmp.Compare(run.First+run.Count-1, index) })
	if i == len(runs) || index < runs[i].First {
		return "", 0, fmt.Errorf("realization %d is in no shard: simulate again to remake it", index)
	}
	return runs[i].Shard, runs[i].Row + index - runs[i].First, nil
}

// Reader reads kept realizations. Goroutines may share it.
type Reader struct {
	dataset Dataset
	catalog Catalog
	lock    sync.Mutex
	open    map[string]*shard
}

// mostOpenShards keeps a reader well within the usual limit on open files.
const mostOpenShards = 32

// NewReader returns a reader of the realizations in a catalog.
func (d Dataset) NewReader(c Catalog) *Reader {
	return &Reader{dataset: d, catalog: c, open: map[string]*shard{}}
}

func (r *Reader) at(stream int64, index int, use func(s *shard, row int) error) error {
	name, row, err := r.catalog.Find(stream, index)
	if err != nil {
		return err
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.open[name] == nil {
		if len(r.open) == mostOpenShards {
			r.Close()
		}
		s, err := r.dataset.openShard(name)
		if err != nil {
			return err
		}
		r.open[name] = s
	}
	return use(r.open[name], row)
}

// Read loads a realization and tests its checksum. If dst has no fields it loads only the eddies.
func (r *Reader) Read(dst *Realization, stream int64, index int) error {
	return r.at(stream, index, func(s *shard, row int) error { return s.read(dst, row) })
}

// ReadProfile loads one field of one snapshot.
func (r *Reader) ReadProfile(dst []float32, stream int64, index, snapshot, field int) error {
	return r.at(stream, index, func(s *shard, row int) error {
		s.fields[field].Read(dst, row, snapshot)
		return s.file.Err()
	})
}

// Close closes the shards.
func (r *Reader) Close() {
	for _, s := range r.open {
		s.file.Discard()
	}
	clear(r.open)
}
