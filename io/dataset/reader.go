package dataset

import (
	"errors"
	"io/fs"
	"sync"
)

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

// find returns the open shard that has a realization, and its row.
func (r *Reader) find(stream int64, index int) (*shard, int, error) {
	name, row, err := r.catalog.Find(stream, index)
	if err != nil || r.open[name] != nil {
		return r.open[name], row, err
	}
	if len(r.open) == mostOpenShards {
		r.Close()
	}
	s, err := r.dataset.openShard(name)
	if errors.Is(err, fs.ErrNotExist) { // another job has assembled its rows into a new shard
		if r.catalog, err = r.dataset.Catalog(Strictly); err == nil {
			return r.find(stream, index)
		}
	}
	if err != nil {
		return nil, 0, err
	}
	r.open[name] = s
	return s, row, nil
}

// ShardError is a failure to read one shard.
type ShardError struct {
	Path string
	Err  error
}

func (e ShardError) Error() string { return e.Err.Error() }
func (e ShardError) Unwrap() error { return e.Err }

// SetShardAside is [SetAside] for the error of a [Reader].
func SetShardAside(err error) error {
	if failure, ok := errors.AsType[ShardError](err); ok {
		return SetAside(failure.Path, err)
	}
	return err
}

func (r *Reader) at(stream int64, index int, use func(s *shard, row int) error) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	s, row, err := r.find(stream, index)
	if err != nil {
		return err
	}
	if err := use(s, row); err != nil {
		return ShardError{s.file.Path, err}
	}
	return nil
}

// Read loads a realization and tests its checksum.
func (r *Reader) Read(dst *Realization, stream int64, index int) error {
	_, err := r.read(dst, stream, index)
	return err
}

// read returns that checksum too.
func (r *Reader) read(dst *Realization, stream int64, index int) (crc int64, err error) {
	err = r.at(stream, index, func(s *shard, row int) error {
		crc = s.entry(row)[checksumColumn]
		return s.read(dst, row)
	})
	return crc, err
}

// ReadProfile loads one field of one snapshot.
func (r *Reader) ReadProfile(dst []float32, stream int64, index, snapshot, field int) error {
	return r.at(stream, index, func(s *shard, row int) error {
		s.fields[field].Read(dst, append(s.at(row), snapshot)...)
		return s.file.Err()
	})
}

// eddyCount reads no more than the index.
func (r *Reader) eddyCount(stream int64, index int) (count int, err error) {
	err = r.at(stream, index, func(s *shard, row int) error {
		count = s.eddyCount(row)
		return s.file.Err()
	})
	return count, err
}

// Close closes the shards.
func (r *Reader) Close() {
	for _, s := range r.open {
		s.file.Discard()
	}
	clear(r.open)
}
