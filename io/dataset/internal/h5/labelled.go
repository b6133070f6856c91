package h5

// #include <hdf5.h>
// #include <hdf5_hl.h>
import "C"

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"gonum.org/v1/hdf5"
)

// The arrays of this file are those that users read. netCDF readers take their axes as named
// dimensions, and HDF5 itself tests their checksums, whichever program reads them.

// Axis is a one-dimensional array that labels an axis of others, as a dimension scale.
type Axis struct {
	dataset *hdf5.Dataset
	length  int
}

// NewAxis makes an axis with those coordinates.
func NewAxis[T Number](f *File, name, units string, coordinates []T) Axis {
	a := newChecked[T](f, name, []int{len(coordinates)})
	a.Write(coordinates)
	a.SetText("units", units)
	return a.asAxis(name)
}

// NewDimension makes an axis without coordinates, which takes no room in the file or in a reader.
func NewDimension(f *File, name string, length int) Axis {
	a := NewArray[float32](f, name, length)
	return a.asAxis(fmt.Sprintf("This is a netCDF dimension but not a netCDF variable.%10d", length))
}

func (a *Array[T]) asAxis(label string) Axis {
	a.file.do(func() error {
		C.H5DSset_scale(a.object, cString(label))
		return nil
	})
	return Axis{a.dataset, a.shape[0]}
}

// NewLabelled makes an array along axes. Real numbers that are never written read as NaN.
func NewLabelled[T Number](f *File, name, units string, axes ...Axis) *Array[T] {
	var shape []int
	for _, axis := range axes {
		shape = append(shape, axis.length)
	}
	a := newChecked[T](f, name, shape)
	a.SetText("units", units)
	for i, axis := range axes {
		a.file.do(func() error {
			C.H5DSattach_scale(a.object, id(axis.dataset), C.uint(i))
			return nil
		})
	}
	return a
}

// ListChunk is the length of a chunk of a list.
const ListChunk = 2048

// profileChunk holds successive profiles of one case or realization. Each chunk costs a call to the
// system, and is read whole however little of it is wanted.
func profileChunk(shape []int, valueBytes int) []int {
	const mostBytes = 96 << 10
	last := len(shape) - 1
	chunk := slices.Repeat([]int{1}, len(shape))
	chunk[last] = shape[last]
	if last < 2 {
		return chunk
	}
	times := shape[last-1]
	for rows := 2; rows <= min(times, mostBytes/valueBytes/shape[last]); rows++ {
		unused := (rows - times%rows) % rows // of the last chunk, which takes its whole room
		if 50*unused <= times {
			chunk[last-1] = rows
		}
	}
	return chunk
}

// listChunk has many rows, as HDF5 takes 7 kB of memory for each chunk that one call touches.
func listChunk(shape []int) []int {
	chunk := slices.Clone(shape)
	if len(shape) > 1 {
		chunk[0] = min(shape[0], max(1, ListChunk/shape[1]))
	} else {
		chunk[0] = min(shape[0], ListChunk)
	}
	return chunk
}

// newChecked takes an array of real numbers with several axes for profiles, and any other for a list.
func newChecked[T Number](f *File, name string, shape []int) *Array[T] {
	return create[T](f, name, shape, false, func(properties *hdf5.PropList) error {
		if slices.Contains(shape, 0) { // it cannot have chunks, and has nothing to check
			return nil
		}
		chunk := listChunk(shape)
		switch any(T(0)).(type) {
		case float32, float64:
			C.H5Pset_fill_value(id(properties), id(hdf5.T_NATIVE_DOUBLE), pointer([]float64{math.NaN()}))
			if len(shape) > 1 {
				chunk = profileChunk(shape, int(unsafe.Sizeof(T(0))))
			}
		}
		C.H5Pset_fletcher32(id(properties))
		return properties.SetChunk(unsigned[uint](chunk))
	})
}
