package jobs

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"eddyline/parallel"
	"eddyline/surrogate/fno"
)

// deviceKeys are the settings that say where a network runs, and not what it is.
var deviceKeys = []string{"training.device", "training.tf32"}

func anyIsSet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

// givenGPUs reports whether the scheduler has granted this process's node GPUs.
func givenGPUs() bool { return anyIsSet("SLURM_STEP_GPUS", "SLURM_JOB_GPUS") }

// inBatchJob knows SLURM, PBS, LSF and Grid Engine. There a GPU in sight may be another job's.
func inBatchJob() bool { return anyIsSet("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "SGE_TASK_ID") }

// wantsGPU reports whether every rank must have a GPU.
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

// device is where the settings or the scheduler have this rank train or predict, as purpose says.
func (j *Job) device(purpose string, network fno.Network) (*fno.Device, error) {
	if !j.wantsGPU() {
		return j.cpu(), nil
	}
	err := j.startGPU(network)
	if err != nil && !errors.Is(err, errInterrupted) {
		host, _ := parallel.Binding()
		err = fmt.Errorf("cannot %s on a GPU of %s (--set training.device=cpu does without): %w", purpose, host, err)
	}
	return j.gpu, err
}

// workstationGPU returns the card that `auto` finds outside a batch job, if it passes its check
// and then the trial, unless that is nil. Nobody has asked for it, so a fault only earns a note.
func (j *Job) workstationGPU(network fno.Network, trial func(*fno.Device) error) (*fno.Device, error) {
	if j.Settings.Training.Device != "auto" || j.givenGPUs || inBatchJob() {
		return nil, nil
	}
	err := j.startGPU(network)
	if err == nil && trial != nil {
		err = trial(j.gpu)
	}
	if err == nil || errors.Is(err, errInterrupted) {
		return j.gpu, err
	}
	if !errors.Is(err, fno.ErrNoGPU) {
		j.Progress.Note("using the CPU, as this machine's GPU cannot be used: " + err.Error())
	}
	j.closeGPU()
	return nil, nil
}

// trainingPlace is where a rank trains, and with which others.
type trainingPlace struct {
	device *fno.Device
	ranks  parallel.Group
	idle   bool // the rank has no part in the training
}

// placeTraining must be called by all ranks. On a workstation's card rank 0 trains alone, since
// ranks that take turns on one card are slower than one.
func (j *Job) placeTraining(network fno.Network, samples int) (trainingPlace, error) {
	holdsABatch := func(gpu *fno.Device) error {
		_, err := gpu.TimeStep(network, samples, false)
		return err
	}
	onWorkstation, err := parallel.FromLeader(j.World.Group, func() (bool, error) {
		gpu, err := j.workstationGPU(network, holdsABatch)
		return gpu != nil, stoppedIfInterrupted(err)
	})
	if err != nil || onWorkstation {
		return trainingPlace{device: j.gpu, ranks: parallel.Alone(), idle: !j.World.Leads()}, err
	}
	device, err := j.device("train", network)
	return trainingPlace{device: device, ranks: j.World.Group}, j.World.Agree(stoppedIfInterrupted(err))
}

// stoppedIfInterrupted gives a training that has not begun the exit code of one that can go on.
func stoppedIfInterrupted(err error) error {
	if errors.Is(err, errInterrupted) {
		return ErrStopped
	}
	return err
}
