package h5

// #include <hdf5.h>
import "C"

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/hdf5"
)

// Array is a dataset whose elements are T in memory, whatever they are in the file.
type Array[T Number] struct {
	Attributes
	name    string
	shape   []int
	dataset *hdf5.Dataset
	grows   bool
}

func unsigned[U uint | C.hsize_t](values []int) []U {
	converted := make([]U, len(values))
	for i, value := range values {
		converted[i] = U(value)
	}
	return converted
}

// create makes an array, after adjust has set its layout.
func create[T Number](f *File, name string, shape []int, grows bool, adjust func(*hdf5.PropList) error) *Array[T] {
	a := &Array[T]{Attributes: Attributes{file: f}, name: name, shape: shape, grows: grows}
	f.do(func() error {
		limits := unsigned[uint](shape)
		if grows {
			limits[0] = math.MaxUint // H5S_UNLIMITED
		}
		space, err := hdf5.CreateSimpleDataspace(unsigned[uint](shape), limits)
		if err != nil {
			return err
		}
		defer func() { _ = space.Close() }()
		properties, err := hdf5.NewPropList(hdf5.P_DATASET_CREATE)
		if err != nil {
			return err
		}
		defer func() { _ = properties.Close() }()
		if err := adjust(properties); err != nil {
			return err
		}
		// gonum's CreateDatasetWith copies the datatype and never frees the copy.
		dataset := C.H5Dcreate2(id(f.file), cString(name), id(datatype[T]()), id(space), C.H5P_DEFAULT, id(properties),
			C.H5P_DEFAULT)
		C.H5Dclose(dataset)
		return a.open()
	})
	return a
}

// open attaches the array to its dataset, without the chunk cache that would copy all once more.
func (a *Array[T]) open() error {
	access, err := hdf5.NewPropList(hdf5.P_DATASET_ACCESS)
	if err != nil {
		return err
	}
	defer func() { _ = access.Close() }()
	if err := access.SetChunkCache(0, 0, 1); err != nil {
		return err
	}
	if a.dataset, err = a.file.file.OpenDatasetWith(a.name, access); err != nil {
		return err
	}
	a.file.opened, a.object = append(a.file.opened, a.dataset), id(a.dataset)
	return nil
}

// NewArray makes an array of that shape.
func NewArray[T Number](f *File, name string, shape ...int) *Array[T] {
	return create[T](f, name, shape, false, func(*hdf5.PropList) error { return nil })
}

// NewTable makes an array whose first axis grows as it is written, in chunks of that shape.
func NewTable[T Number](f *File, name string, chunk ...int) *Array[T] {
	return create[T](f, name, append([]int{0}, chunk[1:]...), true, func(properties *hdf5.PropList) error {
		C.H5Pset_fill_time(id(properties), C.H5D_FILL_TIME_NEVER)
		return properties.SetChunk(unsigned[uint](chunk))
	})
}

func newSpace(shape []int) C.hid_t {
	return C.H5Screate_simple(C.int(len(shape)), &unsigned[C.hsize_t](shape)[0], nil)
}

func selectBlock(space C.hid_t, start, count []int) {
	C.H5Sselect_hyperslab(space, C.H5S_SELECT_SET, &unsigned[C.hsize_t](start)[0], nil, &unsigned[C.hsize_t](count)[0],
		nil)
}

// OpenArray opens an array, which must have that shape. A length of −1 accepts any.
func OpenArray[T Number](f *File, name string, shape ...int) *Array[T] {
	a := &Array[T]{Attributes: Attributes{file: f}, name: name, shape: make([]int, len(shape))}
	f.do(func() error {
		if err := a.open(); err != nil {
			return err
		}
		space := a.dataset.Space()
		defer func() { _ = space.Close() }()
		found, _, err := space.SimpleExtentDims()
		if !slices.EqualFunc(found, shape, func(is uint, want int) bool { return want < 0 || is == uint(want) }) {
			return fmt.Errorf("%s has the shape %v, not %v", name, found, shape)
		}
		for i, length := range found {
			a.shape[i] = int(length)
		}
		return err
	})
	return a
}

// Len is the length of the first axis.
func (a *Array[T]) Len() int { return a.shape[0] }

// Width is the length of the last axis.
func (a *Array[T]) Width() int { return a.shape[len(a.shape)-1] }

// Size is the number of values.
func (a *Array[T]) Size() int {
	size := 1
	for _, length := range a.shape {
		size *= length
	}
	return size
}

// Write stores values from the indices at onwards: whole entries along the last axis that at
// names, or the whole array if it names none.
func (a *Array[T]) Write(values []T, at ...int) {
	a.transfer(len(values), at, true, func(memory, stored C.hid_t) {
		C.H5Dwrite(a.object, id(datatype[T]()), memory, stored, C.H5P_DEFAULT, pointer(values))
	})
}

// Read is the reverse of Write.
func (a *Array[T]) Read(dst []T, at ...int) {
	a.transfer(len(dst), at, false, func(memory, stored C.hid_t) {
		C.H5Dread(a.object, id(datatype[T]()), memory, stored, C.H5P_DEFAULT, pointer(dst))
	})
}

func (a *Array[T]) transfer(length int, at []int, writing bool, move func(memory, stored C.hid_t)) {
	if length == 0 {
		return
	}
	a.file.do(func() error {
		start, count, axis, entry := make([]int, len(a.shape)), slices.Clone(a.shape), max(0, len(at)-1), 1
		copy(start, at)
		for i := range count {
			if i < axis {
				count[i] = 1
			} else if i > axis {
				entry *= count[i]
			}
		}
		count[axis] = length / entry
		if end := start[0] + count[0]; writing && a.grows && end > a.shape[0] {
			a.shape[0] = end
			C.H5Dset_extent(a.object, &unsigned[C.hsize_t](a.shape)[0])
		}
		for i := range count {
			if length%entry != 0 || start[i] < 0 || start[i]+count[i] > a.shape[i] {
				return fmt.Errorf("%d values at %v do not fit %s, whose shape is %v", length, at, a.name, a.shape)
			}
		}
		memory, stored := newSpace(count), C.H5Dget_space(a.object)
		defer C.H5Sclose(memory)
		defer C.H5Sclose(stored)
		selectBlock(stored, start, count)
		move(memory, stored)
		return nil
	})
}
