// Package jobs opens a config for the stages, and runs them in turn. Each stage is a package below
// this one. The stages are the only code that joins the solver, the surrogates, the ranks and the
// files. Every rank calls each stage, and all get the same error.
package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/io/rundir"
	"eddyline/jobs/device"
	"eddyline/jobs/plan"
	"eddyline/jobs/session"
	"eddyline/jobs/simulate"
	"eddyline/jobs/sweep"
	"eddyline/jobs/train"
	"eddyline/parallel"
)

// Request is what the user asks for.
type Request struct {
	Config    string // a file or a preset
	Overrides []string
	Out, Data string // Data is empty, or another run's directory
	Retrain   bool   // replace a model that was trained on other settings or data
	From      string // a model whose weights to start from
	Drop      bool   // let the sweep leave out cases that are finished
}

// Job is a request whose config has been read and checked. It holds the input of every stage.
type Job struct {
	Sweep *sweep.Sweep
	Out   rundir.Output

	request Request
	devices *device.Chooser
}

// Open reads and checks a request's config. It writes nothing.
func Open(s session.Session, request Request) (*Job, error) {
	out := rundir.Output{
		Dir:    cmp.Or(rundir.Dir(request.Out), rundir.Default(request.Config)),
		Source: request.Config,
		Data:   rundir.Dir(request.Data),
	}
	stored, err := parallel.FromLeader(s.World.Group, func() (string, error) { return storedSettings(out) })
	if err != nil {
		return nil, err
	}
	out.Config, err = load(s, request, stored)
	if err := s.World.Agree(failure.Usage(err)); err != nil {
		return nil, err
	}
	return &Job{Sweep: sweep.New(out.Config), Out: out, request: request, devices: device.ForAllRanks(s, out.Config)}, nil
}

// storedSettings is those of the dataset, which only that of --data must have.
func storedSettings(out rundir.Output) (string, error) {
	stored, err := out.DataDir().Finished()
	switch {
	case err == nil:
		return stored.Settings, nil
	case out.Data == "": // the stages judge whatever is in the way
		return "", nil
	case errors.Is(err, fs.ErrNotExist):
		return "", out.Data.ExplainNoDataset(err)
	}
	return "", failure.Usage(err)
}

func load(s session.Session, request Request, stored string) (*configs.Config, error) {
	if request.Data != "" {
		return configs.Load(request.Config, request.Overrides, stored)
	}
	config, err := configs.Load(request.Config, request.Overrides, "")
	if err != nil || stored == "" {
		return config, err
	}
	old, err := configs.Parse("", stored)
	if err == nil && config.KeepStoredGrid(old) {
		s.Progress.Note(fmt.Sprintf("all cases of this dataset share one grid of %d points, and go on doing so; "+
			"in a new directory each would have its own", config.Cases().GridAt(config.Cases().At(0)).Points))
	}
	return config, nil
}

// Simulation is the input of [simulate.Run].
func (j *Job) Simulation() simulate.Input {
	return simulate.Input{Sweep: j.Sweep, Out: j.Out, Drop: j.request.Drop}
}

// Training is the input of [train.Run].
func (j *Job) Training() train.Input {
	return train.Input{Sweep: j.Sweep, Out: j.Out, Devices: j.devices, Retrain: j.request.Retrain, From: j.request.From}
}

// Planning is the input of [plan.Run], and of a scaling study.
func (j *Job) Planning() plan.Input {
	return plan.Input{Sweep: j.Sweep, Out: j.Out, Devices: j.devices, Overrides: j.request.Overrides}
}
