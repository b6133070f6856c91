package plan

import (
	"errors"
	"os"
	"time"

	"eddyline/internal/files"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/io/rundir"
	"eddyline/jobs/ensemble"
	"eddyline/solver"
	"eddyline/solver/statistics"
)

// timeEach returns the mean seconds of work, repeated for about pilotTime.
func timeEach(work func(repeat int)) float64 {
	start, repeats := time.Now(), 0
	for ; repeats == 0 || time.Since(start) < pilotTime; repeats++ {
		work(repeats)
	}
	return time.Since(start).Seconds() / float64(repeats)
}

// timeFiles measures, in a scratch directory on the run's disk, the seconds that a case and a kept
// realization cost besides the solver. For a large case it writes the first snapshots only.
func (p *planner) timeFiles() (perCase, perKept float64, err error) {
	const mostValues = 2 << 20 // of the sums
	dir, err := os.MkdirTemp(files.ExistingParent(p.Out.String()), ".pilot")
	if err != nil {
		return 0, 0, atomicfile.Explain(p.Out.String(), err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	short := *p.Sweep.Plan(p.Cases / 2).Setup
	short.Gathering.At, short.SpinUp = nil, min(short.SpinUp, short.Interval()/2)
	short.Snapshots = max(1, min(short.Snapshots, short.Snapshots*mostValues/statistics.SumValues(&short)))
	scratch := p.Sweep.Dataset(rundir.Dir(dir).Dataset())
	scale := float64(len(scratch.Times)) / float64(short.Snapshots+1)
	scratch.Y, scratch.Times, scratch.Settings = short.Y(), scratch.Times[:short.Snapshots+1], ""
	if err := scratch.Prepare(); err != nil {
		return 0, 0, err
	}
	perCase, caseErr := timeCase(scratch, &solver.Plan{Setup: &short})
	perKept, keptErr := timeKept(scratch)
	return scale * perCase, scale * perKept, errors.Join(caseErr, keptErr)
}

// timeCase writes a case's sums, reads them back, and writes their statistics.
func timeCase(scratch dataset.Dataset, plan *solver.Plan) (seconds float64, err error) {
	sums, line := plan.NewSums(nil), plan.NewLine()
	line.Set(plan.Initial())
	for snapshot := range scratch.Times {
		sums.Observe(snapshot, line)
	}
	sums.Finish(nil)

	const slots = 1 << 16 // more than there is time for
	column := dataset.Column{Name: "slot", Values: make([]float64, slots)}
	file := scratch.CreateStatistics(scratch.Statistics, []dataset.Column{column})
	defer file.Discard()
	var moments statistics.Moments
	seconds = timeEach(func(repeat int) {
		writeErr := scratch.WriteSums(int64(repeat), ensemble.EmptyHeader(plan), sums.Values)
		_, readErr := ensemble.ReadSums(scratch, plan, int64(repeat), 0, plan.NewSums(sums))
		moments.Set(sums)
		err = errors.Join(err, writeErr, readErr, file.Write(repeat%slots, moments.Mean.Fields, moments.RMS.Fields))
	})
	return seconds, err
}

func timeKept(scratch dataset.Dataset) (seconds float64, err error) {
	const (
		shardBytes = 32 << 20
		passes     = 3 // into a shard, out of it, and into realizations.h5
	)
	kept := scratch.NewRealization()
	rows := min(1000, max(1, shardBytes/(4*len(kept.Fields)*len(kept.Fields[0]))))
	perShard := timeEach(func(int) {
		shard := scratch.CreateShard()
		for row := shard.Reserve(0, 0, rows); row < rows; row++ {
			_ = shard.Write(row, kept) // Close has its error
		}
		err = errors.Join(err, shard.Close())
	})
	return passes * perShard / float64(rows), err
}
