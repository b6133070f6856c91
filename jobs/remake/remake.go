// Package remake computes one realization of a dataset again, whether or not it was kept.
package remake

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"eddyline/internal/failure"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/io/rundir"
	"eddyline/jobs/ensemble"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/solver"
)

// Input names the realization.
type Input struct {
	Dir               rundir.Dir
	Case, Realization int
	Out               string // a new file, which gets the layout of realizations.h5
}

// Run does its work on rank 0.
func Run(ctx context.Context, s session.Session, in Input) error {
	return s.World.OnLeader(func() error {
		data, err := results.Stored(s, in.Dir, rundir.Dir.Finished)
		if err != nil {
			return err
		}
		if err := check(in, data); err != nil {
			return err
		}
		r, err := realize(ctx, in, data)
		if err != nil {
			return err
		}
		id, parameters := data.Sweep.ID(data.Sweep.At(in.Case)), data.Sweep.Columns(in.Case, in.Case+1)
		return data.Dataset.WriteRealization(in.Out, r, id, in.Case, in.Realization, parameters)
	})
}

func check(in Input, data *results.Results) error {
	cases, realizations := data.Sweep.Len(), data.Realizations()
	stored, err := in.Dir.Finished()
	switch {
	case err != nil:
		return err
	case in.Case < 0 || in.Case >= cases || in.Realization < 0 || in.Realization >= realizations:
		return failure.Usagef("%s has the cases 0 to %d, and the realizations 0 to %d", in.Dir, cases-1, realizations-1)
	case !strings.EqualFold(filepath.Ext(in.Out), ".h5") || files.Exists(in.Out):
		return failure.Usagef("--out must name a new file that ends in .h5")
	case stored.Sampler != solver.SamplerVersion:
		return failure.Usagef("%s comes from sampler version %d, and version %d would make other realizations",
			in.Dir, stored.Sampler, solver.SamplerVersion)
	}
	return nil
}

func realize(ctx context.Context, in Input, data *results.Results) (*dataset.Realization, error) {
	const betweenUpdates = 100 * time.Millisecond
	point := data.Sweep.At(in.Case)
	plan := data.Sweep.PlanAt(point)
	flight := plan.NewRunner(plan.Euler()).NewFlight(data.Sweep.Stream(point), in.Realization, nil)
	for !flight.Done() {
		if ctx.Err() != nil {
			return nil, failure.ErrInterrupted
		}
		data.Session.Progress.Update("remake", flight.Fraction(), "")
		stretch, cancel := context.WithTimeout(ctx, betweenUpdates)
		flight.Fly(stretch)
		cancel()
	}
	r := data.Dataset.NewRealization()
	log := flight.Land(ensemble.Keep(r, data.Sweep.Regrid(plan.Case)))
	r.Eddies = ensemble.ConvertEddies[dataset.Eddy](nil, log)
	return r, nil
}
