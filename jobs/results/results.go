// Package results reads a sweep's dataset: its sums, its assembled statistics and its kept
// realizations. It refuses whatever is stale, or cannot be trusted.
package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kballard/go-shellquote"

	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/io/rundir"
	"eddyline/jobs/ensemble"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// Results is the data of a sweep in a directory, whether or not they are there yet.
type Results struct {
	Session session.Session
	Sweep   *sweep.Sweep
	Dir     rundir.Dir
	Dataset dataset.Dataset
}

// In returns the results that a sweep has in a directory.
func In(s session.Session, cases *sweep.Sweep, dir rundir.Dir) *Results {
	return &Results{Session: s, Sweep: cases, Dir: dir, Dataset: cases.Dataset(dir.Dataset())}
}

// Stored returns the results that describe finds, which is [rundir.Dir.Finished] or [rundir.Dir.Requested].
func Stored(
	s session.Session, dir rundir.Dir, describe func(rundir.Dir) (dataset.Provenance, error),
) (*Results, error) {
	config, err := dir.Settings(describe)
	if err != nil {
		return nil, err
	}
	if err := config.CheckCases(); err != nil {
		return nil, err
	}
	return In(s, sweep.New(config), dir), nil
}

// Realizations is the number that each case has.
func (r *Results) Realizations() int { return r.Sweep.Config.Ensemble.Realizations }

// SumsPath is the file behind a case's statistics.
func (r *Results) SumsPath(index int) string {
	return r.Dataset.SumsPath(r.Sweep.IDs()[index], r.Realizations())
}

// Kept says what realizations.h5 is to hold.
func (r *Results) Kept() dataset.Kept {
	return dataset.Kept{Streams: r.Sweep.IDs(), Keep: r.Sweep.Config.Ensemble.Keep, Parameters: r.Sweep.AllColumns()}
}

// Judged is a case's sums, and what the tests of validity say of them.
type Judged struct {
	Sums   *solver.Sums
	Header dataset.Header
	Fault  solver.Fault
}

// Judge reads a case's sums, reusing the memory of old. For a case that is unfit to run it reads nothing.
func (r *Results) Judge(index int, old *solver.Sums) (Judged, error) {
	plan := r.Sweep.Plan(index)
	j := Judged{Sums: plan.NewSums(old), Fault: plan.Unfit()}
	if j.Fault.Status != solver.Valid {
		return j, nil
	}
	var err error
	j.Header, err = ensemble.ReadSums(r.Dataset, plan, r.Sweep.IDs()[index], r.Realizations(), j.Sums)
	if err == nil {
		j.Fault = j.Sums.Unfit()
	}
	return j, err
}

// IsValid reports whether a case of statistics.h5 has passed its tests.
func IsValid(summary dataset.Summary) bool { return model.Status(summary.Status) == model.Valid }

// OpenStatistics opens statistics.h5, which must be that of the sweep, and fit to be used.
func (r *Results) OpenStatistics(ctx context.Context) (*dataset.Statistics, []dataset.Summary, error) {
	file, summaries, err := r.Dataset.OpenStatistics()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s holds no finished simulation: run eddyline simulate first", r.Dir)
	}
	if err != nil {
		return nil, nil, err
	}
	if !r.Sweep.Config.SameData(file.Settings) || len(summaries) != r.Sweep.Len() {
		err = fmt.Errorf("%s was simulated with other settings: run eddyline simulate first", r.Dataset.Statistics)
	} else if file.Format == 1 {
		err = r.checkFormatOne(ctx, summaries)
	}
	if err != nil {
		file.Discard()
		return nil, nil, err
	}
	return file, summaries, nil
}

// Summaries is OpenStatistics for those who need no profile.
func (r *Results) Summaries(ctx context.Context) ([]dataset.Summary, error) {
	file, summaries, err := r.OpenStatistics(ctx)
	if err == nil {
		file.Discard()
	}
	return summaries, err
}

// checkFormatOne refuses statistics of the first release that it rounded too coarsely, or took for
// valid because it did not judge every field.
func (r *Results) checkFormatOne(ctx context.Context, summaries []dataset.Summary) error {
	var judged Judged
	for index, summary := range summaries {
		if err := r.Session.Pass(ctx, "judge", index, len(summaries)); err != nil {
			return err
		}
		if !IsValid(summary) {
			continue
		}
		plan := r.Sweep.Plan(index)
		reason := plan.Unfit().Reason
		if len(plan.Scalars) > 0 && files.Exists(r.SumsPath(index)) {
			judged, _ = r.Judge(index, judged.Sums) // sums that cannot be read say nothing against the statistics
			reason = judged.Fault.Reason
		}
		if !statistics.FormatOneRounding(plan.Setup).FineEnough(plan.Setup) {
			reason = "it " + ensemble.ErrCoarse.Error()
		}
		if reason != "" {
			command := shellquote.Join("eddyline", "simulate", r.Dir.Path(rundir.Config), "--out", r.Dir.String())
			return fmt.Errorf("%s is from the first release, and case %d in it cannot be trusted: %s. Run %s",
				r.Dataset.Statistics, index, reason, command)
		}
	}
	return nil
}

// InvalidCases is the error that names the invalid cases of the assembled dataset, if any.
func (r *Results) InvalidCases(ctx context.Context) error {
	summaries, err := r.Summaries(ctx)
	if err != nil {
		return err
	}
	var faults session.Messages
	for index, summary := range summaries {
		if !IsValid(summary) {
			faults.Add(func() string { return r.Sweep.DescribeFault(index, r.explain(index, summary)) })
		}
	}
	if faults.Count == 0 {
		return nil
	}
	return fmt.Errorf("%w\nthe other cases are done; an invalid one has a status and NaN statistics in %s",
		faults.InvalidCases(), r.Dataset.Statistics)
}

// explain gives the reason for a case's stored status, from its sums if they are at hand and still agree.
func (r *Results) explain(index int, summary dataset.Summary) solver.Fault {
	status := model.Status(summary.Status)
	judged, err := r.Judge(index, nil)
	if err != nil || judged.Fault.Status != status {
		return model.Faultf(status, "it has the status %d; simulate again to judge it anew", status)
	}
	return judged.Fault
}
