package verify

import (
	"context"
	"errors"
	"fmt"
	"math"

	"eddyline/internal/failure"
	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/jobs/ensemble"
	"eddyline/jobs/session"
	"eddyline/solver"
)

func (v *verification) checkRealizations(ctx context.Context) error {
	catalog, err := v.Dataset.Catalog(func(path string, err error) error {
		v.report(path, err)
		return nil
	})
	if err != nil {
		return err
	}
	path, faultsBefore := v.Dataset.Realizations, len(v.faults)
	assembled, err := v.Dataset.ReadAssembled()
	v.report(path, err)
	if err == nil && !v.Sweep.Config.SameData(assembled.Settings) {
		v.report(path, fmt.Errorf("%s has other settings than statistics.h5: simulate again", path))
	}
	fit, _, err := v.Sweep.Fit(ctx, v.Session)
	if err != nil {
		return err
	}
	if err := v.replayAll(ctx, catalog, fit); err != nil || len(v.faults) > faultsBefore {
		return err
	}
	err = v.Dataset.CheckRealizations(catalog, v.Kept(), func() error { return session.Stopped(ctx) })
	if errors.Is(err, failure.ErrStopped) {
		return err
	}
	v.Session.Progress.Update("replay", 1, "kept realizations")
	v.report(path, err)
	return nil
}

func (v *verification) replayAll(ctx context.Context, catalog dataset.Catalog, fit []int) error {
	reader := v.Dataset.NewReader(catalog)
	defer reader.Close()
	keep := v.Sweep.Config.Ensemble.Keep
	buffers := make([]*dataset.Realization, v.Session.World.Threads)
	return threads.Each(len(fit)*keep, len(buffers), func(thread, item int) error {
		v.Session.Progress.Update("replay", float64(item)/float64(len(fit)*keep), "kept realizations")
		index, realization := fit[item/keep], item%keep
		id := v.Sweep.IDs()[index]
		shard, _, err := catalog.Find(id, realization)
		if err != nil {
			v.report("", fmt.Errorf("in %s, of case %d, %w", v.Dir, index, err))
			return nil
		}
		if buffers[thread] == nil {
			buffers[thread] = v.Dataset.NewRealization()
		}
		path := v.Dataset.ShardPath(shard)
		err = reader.Read(buffers[thread], id, realization)
		if err == nil && !v.replays(ctx, index, realization, buffers[thread]) {
			err = damaged(path, "realization %d of case %d does not follow from its eddies", realization, index)
		}
		v.report(path, err)
		return session.Stopped(ctx)
	})
}

// replays reports whether a realization's eddies give its snapshots, as far as it gets before a
// stop. Processors of another architecture round differently, so it allows for the last bits.
func (v *verification) replays(ctx context.Context, index, realization int, r *dataset.Realization) bool {
	plan := v.Sweep.Plan(index)
	regrid := v.Sweep.Regrid(plan.Case)
	same := true
	compare := func(snapshot int, line *solver.Line) {
		for field, own := range line.Fields {
			stored := r.Fields[field][snapshot*regrid.To.Points:]
			scale := plan.Scale(field)
			for j, want := range regrid.Profiles(own) {
				got := float64(stored[j])
				same = same && (math.Abs(got-want) <= 1e-6*max(scale, math.Abs(want)) || sameNumber(got, want))
			}
		}
	}
	if plan.IsAdaptive() { // whose log is no full record, so it is computed again
		flight := plan.NewRunner(plan.Euler()).NewFlight(v.Sweep.Stream(v.Sweep.At(index)), realization, nil)
		flight.Fly(ctx)
		return ctx.Err() != nil || len(flight.Land(compare)) == len(r.Eddies) && same
	}
	err := plan.Replay(ctx, realization, ensemble.ConvertEddies[solver.Eddy](nil, r.Eddies), compare)
	return same && (err == nil || ctx.Err() != nil)
}
