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

// device is where this rank is to train or predict, as purpose says. A GPU is opened once, and
// checked against the CPU with each network that is asked for.
func (j *Job) device(purpose string, network fno.Network) (_ *fno.Device, err error) {
	if !j.wantsGPU() {
		return j.cpu(), nil
	}
	if j.gpu == nil {
		j.gpu, err = fno.CUDA(j.World.RankOnNode, j.Settings.Training.TF32)
	}
	if err == nil {
		err = j.gpu.Check(network)
	}
	if err != nil {
		host, _ := parallel.Binding()
		return nil, fmt.Errorf("cannot %s on a GPU of %s (--set training.device=cpu does without): %w", purpose, host, err)
	}
	return j.gpu, nil
}

func (j *Job) closeGPU() {
	if j.gpu != nil {
		j.gpu.Backend.Finalize()
		j.gpu = nil
	}
}
