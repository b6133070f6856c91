package jobs

import (
	"fmt"
	"os"
	"slices"

	"eddyline/parallel"
	"eddyline/surrogate/fno"
)

// deviceKeys are the settings that say where a network runs, and not what it is.
var deviceKeys = []string{"training.device", "training.tf32"}

// givenGPUs reports whether the scheduler has granted this process's node GPUs.
func givenGPUs() bool {
	return slices.ContainsFunc([]string{"SLURM_STEP_GPUS", "SLURM_JOB_GPUS"}, func(name string) bool { return os.Getenv(name) != "" })
}

func (j *Job) wantsGPU() bool {
	return j.Settings.Training.Device == "cuda" || j.Settings.Training.Device == "auto" && j.givenGPUs
}

// cpu is the device of a job that uses no GPU.
func (j *Job) cpu() *fno.Device {
	if j.Settings.Training.Device == "cpu-graph" {
		return fno.GraphCPU()
	}
	return nil
}

// checkedGPU opens this rank's GPU, and tests that it computes the network as the CPU does.
func (s Session) checkedGPU(network fno.Network, tf32 bool) (*fno.Device, error) {
	gpu, err := fno.CUDA(s.World.RankOnNode, tf32)
	if err != nil {
		return nil, err
	}
	return gpu, gpu.Check(network)
}

// device is where this rank is to train or predict, as purpose says.
func (j *Job) device(purpose string, network fno.Network) (*fno.Device, error) {
	if !j.wantsGPU() {
		return j.cpu(), nil
	}
	if j.gpu == nil {
		gpu, err := j.checkedGPU(network, j.Settings.Training.TF32)
		if err != nil {
			host, _ := parallel.Binding()
			return nil, fmt.Errorf("cannot %s on a GPU of %s (--set training.device=cpu does without): %w", purpose, host, err)
		}
		j.gpu = gpu
	}
	return j.gpu, nil
}
