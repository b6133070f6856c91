// Package nvidia finds a GPU that the CUDA backend can use, and the libraries that it needs.
package nvidia

import (
	"errors"
	"fmt"
	"os"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// ErrNoCard says that a process sees no NVIDIA GPU, as opposed to one that does not work.
var ErrNoCard = errors.New("none found")

// Version is that of CUDA, or a card's compute capability.
type Version struct{ Major, Minor int32 }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

func (v Version) before(other Version) bool {
	return v.Major < other.Major || v.Major == other.Major && v.Minor < other.Minor
}

// The backend's kernels are PTX 8.4 for Turing cards.
var (
	oldestDriver = Version{12, 4}
	oldestCard   = Version{7, 5}
)

// Card is a GPU.
type Card struct {
	Number int32 // among those that the process sees
	Name   string
	Memory int     // bytes
	Driver Version // the newest CUDA that its driver runs
}

// driver holds the functions of libcuda that tell about cards. Each returns 0 on success.
type driver struct {
	start     func(flags uint32) int32
	explain   func(status int32, text **byte) int32
	version   func(version *int32) int32
	count     func(count *int32) int32
	name      func(name *byte, size, card int32) int32
	memory    func(bytes *int, card int32) int32
	attribute func(value *int32, attribute, card int32) int32
}

// Constants of cuda.h.
const (
	errorNoDevice            = 100
	attributeCapabilityMajor = 75
	attributeCapabilityMinor = 76
)

// FindCard returns the card with a rank's number on the node, modulo the cards that it sees.
//
// It asks the driver, since only it knows what CUDA_VISIBLE_DEVICES and a job's cgroup leave. The
// backend could tell only after taking memory on GPU 0, which may be another rank's alone.
func FindCard(rankOnNode int) (Card, error) {
	d, err := startDriver()
	if err != nil {
		return Card{}, err
	}
	var count int32
	d.count(&count)
	if count == 0 {
		if list, isSet := os.LookupEnv("CUDA_VISIBLE_DEVICES"); isSet {
			return Card{}, fmt.Errorf("%w by NVIDIA's driver with CUDA_VISIBLE_DEVICES=%q", ErrNoCard, list)
		}
		return Card{}, fmt.Errorf("%w by NVIDIA's driver", ErrNoCard)
	}

	card, capability := d.describe(int32(rankOnNode) % count)
	if capability.before(oldestCard) {
		return Card{}, fmt.Errorf("the %s is too old: its compute capability is %v, and %v (Turing) or later is needed",
			card.Name, capability, oldestCard)
	}
	if card.Driver.before(oldestDriver) {
		return Card{}, fmt.Errorf("NVIDIA's driver is too old: it runs CUDA %v, and %v (driver 550) or later is needed",
			card.Driver, oldestDriver)
	}
	return card, nil
}

func startDriver() (*driver, error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("%w: NVIDIA's driver is missing (%w)", ErrNoCard, err)
	}
	d := &driver{}
	purego.RegisterLibFunc(&d.start, library, "cuInit")
	purego.RegisterLibFunc(&d.explain, library, "cuGetErrorString")
	purego.RegisterLibFunc(&d.version, library, "cuDriverGetVersion")
	purego.RegisterLibFunc(&d.count, library, "cuDeviceGetCount")
	purego.RegisterLibFunc(&d.name, library, "cuDeviceGetName")
	purego.RegisterLibFunc(&d.memory, library, "cuDeviceTotalMem_v2")
	purego.RegisterLibFunc(&d.attribute, library, "cuDeviceGetAttribute")

	if status := d.start(0); status != 0 && status != errorNoDevice {
		var text *byte
		d.explain(status, &text)
		return nil, fmt.Errorf("NVIDIA's driver does not start: %s (error %d)", unix.BytePtrToString(text), status)
	}
	return d, nil
}

func (d *driver) describe(number int32) (card Card, capability Version) {
	card.Number = number
	name := make([]byte, 256)
	d.name(&name[0], int32(len(name)), number)
	card.Name = unix.ByteSliceToString(name)
	d.memory(&card.Memory, number)

	var version int32 // 12040 is 12.4
	d.version(&version)
	card.Driver = Version{version / 1000, version % 1000 / 10}

	d.attribute(&capability.Major, attributeCapabilityMajor, number)
	d.attribute(&capability.Minor, attributeCapabilityMinor, number)
	return card, capability
}
