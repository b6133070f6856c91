package h5

// #include <hdf5.h>
import "C"

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/google/renameio/v2"
	"gonum.org/v1/hdf5"

	"eddyline/io/atomicfile"
)

// ErrDamaged marks a file that is there and may be read, but is not what it should be.
var ErrDamaged = errors.New("is damaged, or not Eddyline's")

// File is an HDF5 file that is being read, or written under a hidden name. Goroutines may share it.
type File struct {
	Attributes
	Path string

	file    *hdf5.File
	pending *renameio.PendingFile // nil when reading
	opened  []io.Closer
	err     error // guarded by the library's lock
}

// Create begins a file, which takes the name path when it is closed without an error.
func Create(path string) *File {
	f := &File{Path: path}
	f.pending, f.err = atomicfile.Begin(path)
	if f.err == nil {
		f.start(func() (*hdf5.File, error) { return hdf5.CreateFile(f.pending.Name(), hdf5.F_ACC_TRUNC) })
	}
	// From this version on, headers and the indices of chunks have checksums.
	f.do(func() error {
		C.H5Fset_libver_bounds(f.object, C.H5F_LIBVER_V110, C.H5F_LIBVER_V110)
		return nil
	})
	f.Attributes.file = f
	return f
}

// Open opens a file to read.
func Open(path string) *File {
	f := &File{Path: path}
	probe, err := os.Open(path) // which tells a missing or forbidden file from a damaged one
	f.err = err
	if err == nil {
		_ = probe.Close()
		f.start(func() (*hdf5.File, error) { return hdf5.OpenFile(path, hdf5.F_ACC_RDONLY) })
	}
	f.Attributes.file = f
	return f
}

func (f *File) start(open func() (*hdf5.File, error)) {
	f.do(func() (err error) {
		if f.file, err = open(); err == nil {
			f.opened, f.object = []io.Closer{f.file}, id(f.file)
		}
		return err
	})
}

// do runs work in the library, unless the file has already failed.
func (f *File) do(work func() error) {
	f.Fail(call(func() error {
		if f.err != nil {
			return nil
		}
		return work()
	}))
}

// Fail gives the file an error, if err is not nil and it has none yet.
func (f *File) Fail(err error) {
	if err == nil {
		return
	}
	library.Lock()
	defer library.Unlock()
	switch _, fromSystem := err.(interface{ Timeout() bool }); {
	case f.err != nil:
	case f.pending != nil:
		f.err = atomicfile.Explain(f.Path, err)
	case fromSystem:
		f.err = fmt.Errorf("cannot read %s: %w", f.Path, err)
	default:
		f.err = fmt.Errorf("%s %w: %w", f.Path, ErrDamaged, err)
	}
}

// Err is the file's first error.
func (f *File) Err() error {
	library.Lock()
	defer library.Unlock()
	return f.err
}

// Close ends the use of the file and returns its first error. A new file without one is synced
// and takes its name; otherwise it is removed.
func (f *File) Close() error { return f.CloseAfter(nil) }

// CloseAfter is Close with a last step, unless that is nil, just before a new file takes its name.
// The step gets the hidden name of the whole file, and its error drops the file.
func (f *File) CloseAfter(last func(hidden string) error) error {
	defer f.Discard()
	f.release()
	if f.pending == nil || f.Err() != nil {
		return f.Err()
	}
	if last != nil {
		f.Fail(f.pending.Sync())
		if err := f.Err(); err != nil {
			return err
		}
		if err := last(f.pending.Name()); err != nil {
			return err
		}
	}
	f.Fail(f.pending.CloseAtomicallyReplace())
	return f.Err()
}

// Discard is Close without keeping a new file. After Close it does nothing.
func (f *File) Discard() {
	f.release()
	if f.pending != nil {
		_ = f.pending.Cleanup()
	}
}

// release closes arrays before their file. A full disk may show only now.
func (f *File) release() {
	for _, object := range slices.Backward(f.opened) {
		f.Fail(call(object.Close))
	}
	f.opened = nil
}

// Has reports whether the root group has an array or a group of that name.
func (f *File) Has(name string) (has bool) {
	f.do(func() error {
		has = f.file.LinkExists(name)
		return nil
	})
	return has
}

// AddGroup makes a group, so that arrays can be named group/array.
func (f *File) AddGroup(name string) {
	f.do(func() error {
		group, err := f.file.CreateGroup(name)
		if err != nil {
			return err
		}
		return group.Close()
	})
}

func pointer[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }
