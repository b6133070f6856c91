// Package h5 wraps gonum/hdf5 so that its traps are met in one place: memory types are always
// given, lengths are checked, calls are serialised, and errors name their cause.
//
// A File remembers its first error. Later calls on it do nothing, and Close or Err reports it.
package h5

/*
#cgo LDFLAGS: -lhdf5_hl -lhdf5
#cgo linux,amd64 CFLAGS: -I/usr/lib/x86_64-linux-gnu/hdf5/serial/include
#cgo linux,amd64 LDFLAGS: -L/usr/lib/x86_64-linux-gnu/hdf5/serial
#cgo linux,arm64 CFLAGS: -I/usr/lib/aarch64-linux-gnu/hdf5/serial/include
#cgo linux,arm64 LDFLAGS: -L/usr/lib/aarch64-linux-gnu/hdf5/serial
#include <stdlib.h>
#include <hdf5.h>

// Many cluster file systems have no locks. HDF5 reads this once, before any Go code can run.
__attribute__((constructor)) static void without_locks(void) { setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1); }

static char cause[1024];
static const char *last_cause(void) { return cause; }

static herr_t keep_deepest(unsigned depth, const H5E_error2_t *error, void *unused) {
	if (!cause[0] && error->desc) snprintf(cause, sizeof cause, "%s", error->desc);
	return 0;
}

static herr_t on_error(hid_t stack, void *unused) { return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_deepest, NULL); }

// The handler belongs to the thread, and replaces the printing of a stack of diagnostics.
static void catch_errors(void) {
	cause[0] = 0;
	H5Eset_auto2(H5E_DEFAULT, on_error, NULL);
}
*/
import "C"

import (
	"errors"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"gonum.org/v1/hdf5"
)

var library sync.Mutex // HDF5 is seldom built to be thread-safe

var systemError = regexp.MustCompile(`errno = (\d+)`)

// call runs work with the library to itself. If HDF5 reports a failure, that is the error.
func call(work func() error) error {
	library.Lock()
	defer library.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	C.catch_errors()
	err := work()
	cause := C.GoString(C.last_cause())
	if match := systemError.FindStringSubmatch(cause); match != nil && match[1] != "0" {
		number, _ := strconv.Atoi(match[1])
		return syscall.Errno(number)
	} else if cause != "" {
		return errors.New(cause)
	}
	return err
}

// Version is that of the HDF5 library.
func Version() (text string) {
	_ = call(func() error {
		version, err := hdf5.LibVersion()
		text = version.String()
		return err
	})
	return text
}

// Number is the types that arrays and attributes can hold.
type Number interface {
	int8 | int32 | int64 | float32 | float64
}

func datatype[T Number]() *hdf5.Datatype {
	switch any(T(0)).(type) {
	case int8:
		return hdf5.T_NATIVE_INT8
	case int32:
		return hdf5.T_NATIVE_INT32
	case int64:
		return hdf5.T_NATIVE_INT64
	case float32:
		return hdf5.T_NATIVE_FLOAT
	default:
		return hdf5.T_NATIVE_DOUBLE
	}
}

func id(object interface{ ID() int64 }) C.hid_t { return C.hid_t(object.ID()) }

// cString is s for C to read during a call.
func cString(s string) *C.char { return (*C.char)(pointer(append([]byte(s), 0))) }
