package surrogate

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"testing"

	"eddyline/surrogate/fno"
)

// These tests and benchmarks need no files, MPI or HDF5, so that `make device-tests` can build
// them into one program to copy to a machine with a GPU.

var (
	deviceName = flag.String("device", "cpu", "cpu, cpu-graph, cuda, cuda:GPU or xla:PLUGIN")
	tf32       = flag.Bool("tf32", false, "let a GPU's matrix products round to TF32")
	full       = flag.Bool("full", false, "also train scenario 2 at full size")
)

// device is that of the flag.
var device *fno.Device

// openers take what follows the colon in a device's name.
var openers = map[string]func(string) (*fno.Device, error){
	"cpu":       func(string) (*fno.Device, error) { return nil, nil },
	"cpu-graph": func(string) (*fno.Device, error) { return fno.GraphCPU(), nil },
	"cuda": func(text string) (*fno.Device, error) {
		number := 0
		if _, err := fmt.Sscanf("0"+text, "%d\n", &number); err != nil {
			return nil, err
		}
		return fno.CUDA(number, *tf32)
	},
}

func TestMain(m *testing.M) {
	flag.Parse()
	err := errors.New("this program knows no such device")
	if kind, detail, _ := strings.Cut(*deviceName, ":"); openers[kind] != nil {
		device, err = openers[kind](detail)
	}
	if err != nil {
		log.Fatalf("-device %s: %v", *deviceName, err)
	}
	fmt.Println("device:", device)
	m.Run()
}

// graphDevice is the device of the flag or, for the plain CPU, the nearest thing to a GPU.
func graphDevice() *fno.Device {
	if device == nil {
		return fno.GraphCPU()
	}
	return device
}

func tolerance() float64 { return graphDevice().Tolerance() }

// onEachEngine runs a test on the device of the flag, and on a graph device if that is none.
func onEachEngine(t *testing.T, test func(*testing.T, *fno.Device)) {
	if device == nil {
		t.Run("CPU", func(t *testing.T) { test(t, nil) })
	}
	t.Run("graph", func(t *testing.T) { test(t, graphDevice()) })
}
