// Package device chooses where a network trains and predicts: on the CPU, or on a GPU that it has checked.
package device

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/jobs/session"
	"eddyline/parallel"
	"eddyline/surrogate/fno"
)

// Keys are the settings that say where a network runs, and not what it is.
var Keys = []string{"training.device", "training.tf32"}

func anyIsSet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

// givenGPUs reports whether the scheduler has granted this process's node GPUs.
func givenGPUs() bool { return anyIsSet("SLURM_STEP_GPUS", "SLURM_JOB_GPUS") }

// inBatchJob knows SLURM, PBS, LSF and Grid Engine. There a GPU in sight may be another job's.
func inBatchJob() bool { return anyIsSet("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "SGE_TASK_ID") }

// Chooser finds the device that the settings or the scheduler call for, and keeps a GPU open.
type Chooser struct {
	CompileSeconds float64 // that the checks of its GPUs have taken

	session session.Session
	setting string // training.device
	tf32    bool
	granted bool // on any rank, since ranks on unlike devices would round their weights apart

	gpu        *fno.Device // once opened
	gpuNetwork fno.Network // with which it was last checked
}

// ForAllRanks returns the chooser of a stage in which all ranks take part. All must call it.
func ForAllRanks(s session.Session, config *configs.Config) *Chooser {
	c := ForThisRank(s, config)
	c.granted = s.World.Any(c.granted)
	return c
}

// ForThisRank returns the chooser of a rank that works alone.
func ForThisRank(s session.Session, config *configs.Config) *Chooser {
	return &Chooser{session: s, setting: config.Training.Device, tf32: config.Training.TF32, granted: givenGPUs()}
}

// WantsGPU reports whether every rank must have a GPU.
func (c *Chooser) WantsGPU() bool { return c.setting == "cuda" || c.IsAutomatic() && c.granted }

// IsAutomatic reports whether the settings leave the choice to us.
func (c *Chooser) IsAutomatic() bool { return c.setting == "auto" }

// ToTime returns the GPU that a training here would use, or nil. A login node seldom has one.
func (c *Chooser) ToTime(ctx context.Context, network fno.Network) (*fno.Device, error) {
	if !c.WantsGPU() {
		return c.Workstation(ctx, network, nil)
	}
	gpu, err := c.For(ctx, "train", network)
	if err == nil || c.granted || errors.Is(err, failure.ErrInterrupted) {
		return gpu, err
	}
	if !errors.Is(err, fno.ErrNoGPU) {
		c.session.Progress.Note(err.Error())
	}
	return nil, nil
}

// CPU is the device of a stage that uses no GPU.
func (c *Chooser) CPU() *fno.Device {
	if c.setting == "cpu-graph" {
		return fno.GraphCPU()
	}
	return nil
}

// For returns where the settings or the scheduler have this rank train or predict, as purpose says.
func (c *Chooser) For(ctx context.Context, purpose string, network fno.Network) (*fno.Device, error) {
	if !c.WantsGPU() {
		return c.CPU(), nil
	}
	err := c.startGPU(ctx, network)
	if err != nil && !errors.Is(err, failure.ErrInterrupted) {
		host, _ := parallel.Binding()
		err = fmt.Errorf("cannot %s on a GPU of %s (--set training.device=cpu does without): %w", purpose, host, err)
	}
	return c.gpu, err
}

// Workstation returns the card that `auto` finds outside a batch job, if it passes its check
// and then the trial, unless that is nil. Nobody has asked for it, so a fault only earns a note.
func (c *Chooser) Workstation(
	ctx context.Context, network fno.Network, trial func(*fno.Device) error,
) (*fno.Device, error) {
	if !c.IsAutomatic() || c.granted || inBatchJob() {
		return nil, nil
	}
	err := c.startGPU(ctx, network)
	if err == nil && trial != nil {
		err = trial(c.gpu)
	}
	if err == nil || errors.Is(err, failure.ErrInterrupted) {
		return c.gpu, err
	}
	if !errors.Is(err, fno.ErrNoGPU) {
		c.session.Progress.Note("using the CPU, as this machine's GPU cannot be used: " + err.Error())
	}
	c.Close()
	return nil, nil
}

// Place is where a rank trains, and with which others.
type Place struct {
	Device *fno.Device
	Ranks  parallel.Group
	Idle   bool // the rank has no part in the training
}

// PlaceTraining must be called by all ranks. On a workstation's card rank 0 trains alone, since
// ranks that take turns on one card are slower than one.
func (c *Chooser) PlaceTraining(ctx context.Context, network fno.Network, samples int) (Place, error) {
	holdsABatch := func(gpu *fno.Device) error {
		_, err := gpu.TimeStep(network, samples, false)
		return err
	}
	onWorkstation, err := parallel.FromLeader(c.session.World.Group, func() (bool, error) {
		gpu, err := c.Workstation(ctx, network, holdsABatch)
		return gpu != nil, StoppedIfInterrupted(err)
	})
	if err != nil || onWorkstation {
		return Place{Device: c.gpu, Ranks: parallel.Alone(), Idle: !c.session.World.Leads()}, err
	}
	device, err := c.For(ctx, "train", network)
	return Place{Device: device, Ranks: c.session.World.Group}, c.session.World.Agree(StoppedIfInterrupted(err))
}

// StoppedIfInterrupted gives a training that has not begun the exit code of one that can go on.
func StoppedIfInterrupted(err error) error {
	if errors.Is(err, failure.ErrInterrupted) {
		return failure.ErrStopped
	}
	return err
}
