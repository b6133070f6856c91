package fno

import (
	"fmt"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Device is a place where GoMLX runs the graphs. Wherever one is asked for, nil stands for the
// fastest way on the CPU.
type Device struct {
	Backend compute.Backend
	Number  compute.DeviceNum // within the backend
	Name    string
	TF32    bool // matrix products may round their factors to 10 bits
	Room    int  // bytes of training samples that it may hold
}

// CPU returns GoMLX's Go backend, without the memory probe that takes 512 MB at start-up.
var CPU = sync.OnceValue(func() compute.Backend {
	backend, err := gobackend.New("no_probe")
	if err != nil {
		panic(err) // only a wrong option can fail
	}
	return backend
})

// GraphCPU returns the device that runs on the CPU all that a GPU would.
func GraphCPU() *Device { return &Device{Backend: CPU(), Name: "CPU (GoMLX)", Room: 128 << 20} }

// String names the device and its precision.
func (d *Device) String() string {
	switch {
	case d == nil:
		return "CPU"
	case d.TF32:
		return d.Name + ", TF32"
	}
	return d.Name
}

// The methods below panic with their errors, as GoMLX's own do, and catch returns them.

func (d *Device) catch(work func()) error {
	if err := exceptions.TryCatch[error](work); err != nil {
		return fmt.Errorf("%v failed: %w", d, err)
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// upload copies a slice to the device, with no other copy on the way.
func (d *Device) upload(flat any, dtype dtypes.DType, dimensions ...int) *tensors.Tensor {
	return must(tensors.FromBuffer(must(d.Backend.BufferFromFlatData(d.Number, flat, shapes.Make(dtype, dimensions...)))))
}

func (d *Device) uploadVector(flat []float32) *tensors.Tensor {
	return d.upload(flat, dtypes.Float32, len(flat))
}

// uploadSamples gives flat the shape [sample, channel, point].
func (d *Device) uploadSamples(flat []float32, samples, points int) *tensors.Tensor {
	return d.upload(flat, dtypes.Float32, samples, len(flat)/samples/points, points)
}

func (d *Device) download(dst []float32, t *tensors.Tensor) {
	if err := must(t.Buffer(d.Backend, d.Number)).ToFlatData(dst); err != nil {
		panic(err)
	}
}

// take downloads a tensor that is not needed again.
func (d *Device) take(dst []float32, t *tensors.Tensor) {
	d.download(dst, t)
	free(t)
}

// give makes a tensor an argument whose memory the call reuses or frees.
func (d *Device) give(t *tensors.Tensor) any {
	return must(graph.DonateTensorBuffer(t, d.Backend, d.Number))
}

// call must serve for every graph: Exec.Call, and even Exec.CallOnDevice, work on device 0 only.
func (d *Device) call(exec *graph.Exec, arguments ...any) []*tensors.Tensor {
	results, _, err := exec.CallWithGraphOnDevice(d.Number, arguments...)
	return must(results, err)
}

// free returns tensors' memory at once; the garbage collector cannot see a device's.
func free(list ...*tensors.Tensor) {
	for _, t := range list {
		t.MustFinalizeAll()
	}
}
