package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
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

	coarser []string // the shards from before the dataset's grid was refined
}

// Catalog reads the index of every shard on the dataset's grid. For each that cannot be read it
// calls onFault, and goes on without that shard if the answer is nil.
func (d Dataset) Catalog(onFault func(path string, err error) error) (Catalog, error) {
	c := Catalog{Runs: map[int64][]Run{}, Rows: map[string]int{}}
	vanished := false
	err := d.eachPiece(shardsDir, func(name string) error {
		s, err := d.openShard(name)
		if err == nil {
			if s.isOn(d.Grid) {
				c.add(name, s)
			} else if s.fields[0].Width() < len(d.Y) {
				c.coarser = append(c.coarser, name)
			}
			s.file.Discard()
			return nil
		}
		if _, linkErr := os.Lstat(d.ShardPath(name)); errors.Is(linkErr, fs.ErrNotExist) {
			vanished = true
			return nil
		}
		return onFault(d.ShardPath(name), err)
	})
	if err == nil && vanished { // another job has moved its rows to a shard that was not yet listed
		return d.Catalog(onFault)
	}
	for stream, runs := range c.Runs {
		c.Runs[stream] = withoutOverlap(runs)
	}
	return c, err
}

// Strictly is the onFault of a [Dataset.Catalog] that must have every shard.
func Strictly(_ string, err error) error { return err }

func (c Catalog) add(name string, s *shard) {
	c.Rows[name] = s.rows()
	for row := range s.rows() {
		stream, index := s.entry(row)[streamColumn], int(s.entry(row)[realizationColumn])
		if stream == noStream {
			continue
		}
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
	i, _ := slices.BinarySearchFunc(runs, index, func(run Run, index int) int {
		return cmp.Compare(run.First+run.Count-1, index)
	})
	if i == len(runs) || index < runs[i].First {
		return "", 0, fmt.Errorf("realization %d is in no shard: simulate again to remake it", index)
	}
	return runs[i].Shard, runs[i].Row + index - runs[i].First, nil
}
