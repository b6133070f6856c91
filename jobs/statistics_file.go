package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// sameData reports whether stored settings are those of the job's data.
func (j *Job) sameData(settings string) bool {
	stored, err := configs.Parse("", settings)
	return err == nil && j.Settings.Differences(stored, configs.DataSections) == nil
}

// openStatistics opens statistics.h5, which must be that of the job's settings, and fit to be used.
func (j *Job) openStatistics() (*dataset.Statistics, []dataset.Summary, error) {
	statistics, summaries, err := j.dataset.OpenStatistics()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s holds no finished simulation: run eddyline simulate first", j.dataset.Dir)
	} else if err != nil {
		return nil, nil, err
	}
	if !j.sameData(statistics.Settings) || len(summaries) != j.cases.Len() {
		err = fmt.Errorf("%s was simulated with other settings: run eddyline simulate first", j.dataset.StatisticsPath())
	} else if statistics.Format == 1 {
		err = j.checkFormatOne(summaries)
	}
	if err != nil {
		statistics.Discard()
		return nil, nil, err
	}
	return statistics, summaries, nil
}

// checkFormatOne refuses statistics of the first release that it rounded too coarsely, or took for
// valid because it did not judge every field.
func (j *Job) checkFormatOne(summaries []dataset.Summary) error {
	var sums *solver.Sums
	for index, summary := range summaries {
		if err := j.pass("judge", index, len(summaries)); err != nil {
			return err
		}
		if solver.Status(summary.Status) != solver.Valid {
			continue
		}
		plan := j.caseOf(index).Plan
		fault := plan.Unfit()
		if len(plan.Scalars) > 0 && files.Exists(j.sumsPath(index)) {
			sums, _, fault, _ = j.judge(index, sums) // sums that cannot be read say nothing against the statistics
		}
		reason := fault.Reason
		if !plan.FineEnough(plan.FormatOneRounding()) {
			reason = "it " + errCoarse.Error()
		}
		if reason != "" {
			command := shellquote.Join("eddyline", "simulate", filepath.Join(j.dataset.Dir, configFile), "--out", j.dataset.Dir)
			return fmt.Errorf("%s is from the first release, and case %d in it cannot be trusted: %s. Run %s",
				j.dataset.StatisticsPath(), index, reason, command)
		}
	}
	return nil
}

func (j *Job) checkAssembled() error {
	statistics, _, err := j.openStatistics()
	if err == nil {
		statistics.Discard()
	}
	return err
}

// statisticsAreCurrent reports whether statistics.h5 has the job's settings, in today's format. It
// reads all of such a file, and its error is then that of any damage.
func (j *Job) statisticsAreCurrent() (bool, error) {
	stored, err := dataset.ReadProvenance(j.dataset.StatisticsPath())
	if err != nil || !j.sameData(stored.Settings) {
		return false, nil
	}
	file, _, err := j.dataset.OpenStatistics()
	if err != nil {
		return false, err
	}
	defer file.Discard()
	if file.Format != dataset.FormatVersion {
		return false, nil
	}
	quantities, values := j.quantities(), make([]float64, len(j.dataset.Times)*len(j.dataset.Y))
	for index := range j.cases.Len() {
		if err := j.pass("read", index, j.cases.Len()); err != nil {
			return false, err
		}
		for field := range j.dataset.Fields {
			err = cmp.Or(err, file.Read(values, index, 0, field, false), file.Read(values, index, 0, field, true))
		}
		for _, q := range quantities {
			err = cmp.Or(err, file.ReadQuantity(values[:j.sizeOf(q)], q.Name, len(q.Axes), index))
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
