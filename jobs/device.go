package jobs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomlx/compute"

	"eddyline/surrogate/fno"
)

// visibleGPUs is the number of NVIDIA GPUs that this process may use.
func visibleGPUs() int {
	if list, isSet := os.LookupEnv("CUDA_VISIBLE_DEVICES"); isSet {
		return len(strings.FieldsFunc(list, func(r rune) bool { return r == ',' }))
	}
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	return len(devices)
}

// givenGPUs reports whether the scheduler has granted this job GPUs.
func givenGPUs() bool {
	return slices.ContainsFunc([]string{"SLURM_STEP_GPUS", "SLURM_JOB_GPUS"}, func(name string) bool { return os.Getenv(name) != "" })
}

// openGPU opens the GPU that falls to this rank.
func (s Session) openGPU() (compute.Backend, error) {
	return fno.CUDA(s.World.RankOnNode % max(1, visibleGPUs()))
}

// backend is where the graphs are to train the network, or nil for the fastest way on the CPU.
func (j *Job) backend(network fno.Network) (compute.Backend, error) {
	switch device := j.Settings.Training.Device; {
	case device == "cpu-graph":
		return fno.CPU(), nil
	case device == "cpu" || device == "auto" && !givenGPUs():
		return nil, nil
	}
	backend, err := j.openGPU()
	if err == nil {
		err = fno.CheckBackend(backend, network)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot train on a GPU (training.device = \"cpu\" does without): %w", err)
	}
	return backend, nil
}
