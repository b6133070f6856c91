package h5

// #include <stdlib.h>
// #include <hdf5.h>
import "C"

import (
	"fmt"
	"unsafe"

	"gonum.org/v1/hdf5"
)

// Attributes is the attributes of a file's root group or of an array.
type Attributes struct {
	file   *File
	object C.hid_t
}

// textType is strings of any length: those of a fixed length must be under 64 KB.
func textType() C.hid_t {
	text := C.H5Tcopy(id(hdf5.T_C_S1))
	C.H5Tset_size(text, C.H5T_VARIABLE)
	C.H5Tset_cset(text, C.H5T_CSET_UTF8)
	return text
}

// SetText adds a UTF-8 string.
func (a Attributes) SetText(name, value string) {
	a.file.do(func() error {
		text, characters := textType(), C.CString(value)
		defer C.H5Tclose(text)
		defer C.free(unsafe.Pointer(characters))
		a.write(name, text, C.H5Screate(C.H5S_SCALAR), unsafe.Pointer(&characters))
		return nil
	})
}

// SetNumber adds a scalar.
func SetNumber[T Number](a Attributes, name string, value T) {
	a.file.do(func() error {
		a.write(name, id(datatype[T]()), C.H5Screate(C.H5S_SCALAR), unsafe.Pointer(&value))
		return nil
	})
}

// SetNumbers adds a list, which must not be empty.
func SetNumbers[T Number](a Attributes, name string, values []T) {
	a.file.do(func() error {
		a.write(name, id(datatype[T]()), newSpace([]int{len(values)}), pointer(values))
		return nil
	})
}

// write closes the space.
func (a Attributes) write(name string, kind, space C.hid_t, value unsafe.Pointer) {
	defer C.H5Sclose(space)
	attribute := C.H5Acreate2(a.object, cString(name), kind, space, C.H5P_DEFAULT, C.H5P_DEFAULT)
	defer C.H5Aclose(attribute)
	C.H5Awrite(attribute, kind, value)
}

func (a Attributes) read(name string, kind C.hid_t, value unsafe.Pointer) error {
	if C.H5Aexists(a.object, cString(name)) <= 0 {
		return fmt.Errorf("it has no attribute %s", name)
	}
	attribute := C.H5Aopen(a.object, cString(name), C.H5P_DEFAULT)
	defer C.H5Aclose(attribute)
	space := C.H5Aget_space(attribute)
	defer C.H5Sclose(space)
	if C.H5Sget_simple_extent_npoints(space) != 1 {
		return fmt.Errorf("its attribute %s is not a single value", name)
	}
	C.H5Aread(attribute, kind, value)
	return nil
}

// HasAttribute reports whether there is one of that name.
func (a Attributes) HasAttribute(name string) (has bool) {
	a.file.do(func() error {
		has = C.H5Aexists(a.object, cString(name)) > 0
		return nil
	})
	return has
}

// Text reads what SetText wrote.
func (a Attributes) Text(name string) (value string) {
	a.file.do(func() error {
		var characters *C.char
		text := textType()
		defer C.H5Tclose(text)
		err := a.read(name, text, unsafe.Pointer(&characters))
		value = C.GoString(characters)
		C.H5free_memory(unsafe.Pointer(characters))
		return err
	})
	return value
}

// GetNumber reads a scalar.
func GetNumber[T Number](a Attributes, name string) (value T) {
	a.file.do(func() error { return a.read(name, id(datatype[T]()), unsafe.Pointer(&value)) })
	return value
}
