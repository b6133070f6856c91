package fno

import (
	"errors"
	"fmt"
	"os"

	"github.com/ebitengine/purego"
	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
	"golang.org/x/sys/unix"
)

// ErrNoGPU says that a process sees no NVIDIA GPU, as opposed to one that does not work.
var ErrNoGPU = errors.New("none found")

// CUDA opens the GPU that falls to a rank: its number on the node, modulo the GPUs that it sees.
// It needs NVIDIA's driver and cuBLAS, and downloads nothing.
func CUDA(rankOnNode int, tf32 bool) (*Device, error) {
	device, err := findGPU(rankOnNode)
	if err != nil {
		return nil, err
	}
	device.TF32 = tf32
	if device.Backend, err = cuda.New(fmt.Sprintf("device=%d,tf32=%t", device.Number, tf32)); err != nil {
		return nil, err
	}
	return device, nil
}

// findGPU asks the driver, since only it knows what CUDA_VISIBLE_DEVICES and a job's cgroup leave.
// The backend could tell only after taking memory on GPU 0, which may be another rank's alone.
func findGPU(rankOnNode int) (*Device, error) {
	driver, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("%w: NVIDIA's driver is missing (%w)", ErrNoGPU, err)
	}
	var (
		start    func(flags uint32) int32
		explain  func(status int32, text **byte) int32
		countAll func(count *int32) int32
		nameOf   func(name *byte, size, gpu int32) int32
		memoryOf func(bytes *int, gpu int32) int32
	)
	for symbol, function := range map[string]any{
		"cuInit": &start, "cuGetErrorString": &explain, "cuDeviceGetCount": &countAll, "cuDeviceGetName": &nameOf, "cuDeviceTotalMem_v2": &memoryOf,
	} {
		purego.RegisterLibFunc(function, driver, symbol)
	}

	const noDevice = 100
	var count int32
	if status := start(0); status != 0 && status != noDevice {
		var text *byte
		explain(status, &text)
		return nil, fmt.Errorf("NVIDIA's driver does not start: %s (error %d)", unix.BytePtrToString(text), status)
	}
	if countAll(&count); count == 0 {
		if list, isSet := os.LookupEnv("CUDA_VISIBLE_DEVICES"); isSet {
			return nil, fmt.Errorf("%w by NVIDIA's driver with CUDA_VISIBLE_DEVICES=%q", ErrNoGPU, list)
		}
		return nil, fmt.Errorf("%w by NVIDIA's driver", ErrNoGPU)
	}
	number, name, memory := int32(rankOnNode)%count, make([]byte, 256), 0
	nameOf(&name[0], int32(len(name)), number)
	memoryOf(&memory, number)
	// Samples take twice their room while they are uploaded. Within 4 GiB every index fits 32 bits.
	return &Device{Number: compute.DeviceNum(number), Name: unix.ByteSliceToString(name), Room: min(memory/4, 4<<30)}, nil
}
