package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// Status says how far the run in a directory has come, as pairs of a name and a value. It reads
// only, and may be called while the run goes on.
func (s Session) Status(dir string) (pairs [][2]string, err error) {
	add := func(name, format string, arguments ...any) {
		pairs = append(pairs, [2]string{name, fmt.Sprintf(format, arguments...)})
	}
	hasSurrogate := slices.ContainsFunc([]string{modelFile, checkpointFile}, func(name string) bool { return files.Exists(dir + "/" + name) })
	j, err := s.storedJob(Request{Out: dir}, requestedData)
	if finished, finishedErr := s.storedJob(Request{Out: dir}, finishedData); finishedErr == nil && (err != nil || finished.hasOvertaken(j)) {
		j, err = finished, nil
	}
	if err == nil {
		err = j.dataStatus(add)
	} else if hasSurrogate { // it was trained with --data
		err = nil
	}
	for _, name := range []string{checkpointFile, modelFile} {
		trained, readErr := readTrained(dir+"/"+name, false)
		if readErr == nil {
			if j != nil && trained.Data == "" && j.Settings.Differences(trained.settings, configs.DataSections, "ensemble.keep") != nil {
				add("note", "the data have changed since the %s below was trained", strings.TrimSuffix(name, ".safetensors"))
			}
			add(strings.TrimSuffix(name, ".safetensors"), "epoch %d of %d, step %d, loss %.3g", len(trained.Losses),
				trained.settings.Training.Epochs, trained.Steps, trained.Losses[len(trained.Losses)-1])
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	if hasSurrogate {
		add("evaluated", "%s", yesOrNo(isOwn(dir+"/"+metricsFile, metricsFile)))
	}
	return pairs, err
}

// hasOvertaken reports whether this job, which has finished, had more realizations than another.
func (j *Job) hasOvertaken(other *Job) bool {
	return j.Settings.Ensemble.Realizations > other.Settings.Ensemble.Realizations
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (j *Job) dataStatus(add func(name, format string, arguments ...any)) error {
	catalog, err := j.dataset.Catalog(dataset.Strictly)
	if err != nil {
		return err
	}
	sums, inventoryErr := j.dataset.Inventory()
	flights, flightsErr := j.dataset.Flights()
	fit, _, fitErr := j.fitCases()
	if err := errors.Join(inventoryErr, flightsErr, fitErr); err != nil {
		return err
	}
	want := j.Settings.Ensemble
	complete, summed, kept, seconds := 0, 0, len(fit)*want.Keep, 0.0
	for i, index := range fit {
		if err := j.pass("count", i, len(fit)); err != nil {
			return err
		}
		id := j.streamIDs()[index]
		count := sums.Best(id, want.Realizations)
		header, err := j.dataset.ReadSums(id, count, nil)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a running job may have just overtaken them
			return err
		}
		summed, seconds = summed+count, seconds+header.Seconds
		gaps := catalog.Missing(id, want.Keep)
		for _, gap := range gaps {
			kept -= gap[1] - gap[0]
		}
		if count == want.Realizations && gaps == nil {
			complete++
		}
	}
	add("cases", "%d of %d", complete, len(fit))
	add("realizations", "%d of %d, in %.3g core-hours", summed, len(fit)*want.Realizations, seconds/3600)
	if flights > 0 {
		add("in flight", "%d", flights)
	}
	add("kept", "%d of %d", kept, len(fit)*want.Keep)
	invalid := j.cases.Len() - len(fit)
	statistics, summaries, err := j.openStatistics()
	if err == nil {
		statistics.Discard()
		invalid = len(slices.DeleteFunc(summaries, func(s dataset.Summary) bool { return solver.Status(s.Status) == solver.Valid }))
	}
	add("invalid cases", "%d", invalid)
	add("assembled", "%s", yesOrNo(err == nil && files.Exists(j.dataset.RealizationsPath())))
	return nil
}
