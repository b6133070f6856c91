package jobs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"eddyline/configs"
	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// assemble writes whichever of statistics.h5 and realizations.h5 is missing, damaged or out of date.
func (j *Job) assemble() error {
	// The statistics come last, as they say what a directory has finished.
	if err := j.assembleRealizations(); err != nil {
		return err
	}
	if err := j.assembleStatistics(); err != nil {
		return err
	}
	if err := j.recordConfig(configs.DataSections); err != nil {
		return err
	}
	return j.dataset.Tidy(j.streamIDs(), j.Settings.Ensemble.Realizations)
}

// judge reads a case's sums, reusing the memory of old, and applies the tests of validity. For a
// case that is unfit to run it reads nothing.
func (j *Job) judge(index int, old *solver.Sums) (sums *solver.Sums, header dataset.Header, fault solver.Fault, err error) {
	plan := j.caseOf(index).Plan
	if sums, fault = plan.NewSums(old), plan.Unfit(); fault.Status != solver.Valid {
		return sums, header, fault, nil
	}
	header, err = readSums(j.dataset, plan, j.streamIDs()[index], j.Settings.Ensemble.Realizations, sums)
	if err != nil {
		return sums, header, fault, err
	}
	return sums, header, sums.Unfit(), nil
}

// sumsPath is the file behind a case's statistics.
func (j *Job) sumsPath(index int) string {
	return j.dataset.SumsPath(j.streamIDs()[index], j.Settings.Ensemble.Realizations)
}

// entry is a case's part of statistics.h5, and memory to reuse for the next.
type entry struct {
	dataset.Summary
	surrogate.Moments
	derived []solver.Quantity
	sums    *solver.Sums
}

func (j *Job) summarize(e *entry, index int) error {
	sums, header, fault, err := j.judge(index, e.sums)
	if e.sums = sums; err != nil {
		return err
	}
	e.Summary = dataset.Summary{
		Realizations: header.Realizations, Status: int(fault.Status), Checksum: header.Checksum,
		EddyCountMean: float64(sums.Count(solver.Eddies)) / float64(header.Realizations),
	}
	e.Set(sums)
	if e.derived = sums.Derived(); fault.Status == solver.Valid {
		return nil
	}
	e.EddyCountMean = math.NaN()
	void := slices.Concat(e.Mean.Fields, e.RMS.Fields)
	for _, quantity := range e.derived {
		void = append(void, quantity.Values)
	}
	fillWithNaN(void)
	return nil
}

func fillWithNaN(arrays [][]float64) {
	for _, values := range arrays {
		for i := range values {
			values[i] = math.NaN()
		}
	}
}

// eachEntry computes the statistics of every case from its sums, on several threads.
func (j *Job) eachEntry(stage string, use func(index int, e *entry, err error) error) error {
	entries := make([]entry, min(j.World.Threads, 8)) // more would only queue for HDF5
	var done atomic.Int64
	j.Progress.Update(stage, 0, "statistics")
	return threads.Each(j.cases.Len(), len(entries), func(thread, index int) error {
		if err := j.stopped(); err != nil {
			return err
		}
		err := use(index, &entries[thread], j.summarize(&entries[thread], index))
		j.Progress.Update(stage, float64(done.Add(1))/float64(j.cases.Len()), "statistics")
		return err
	})
}

// quantities describes the further statistics that every case has. Their values mean nothing, and
// those along time have one snapshot after the first.
func (j *Job) quantities() []solver.Quantity {
	brief := *j.caseOf(0).Plan
	brief.Snapshots = 1
	return brief.NewSums(nil).Derived()
}

// sizeOf is the number of values that a case has of a quantity.
func (j *Job) sizeOf(q solver.Quantity) int {
	if slices.Contains(q.Axes, "time") {
		return len(q.Values) / 2 * len(j.dataset.Times)
	}
	return len(q.Values)
}

func (j *Job) assembleStatistics() error {
	path := j.dataset.StatisticsPath()
	current, err := j.statisticsAreCurrent()
	if err = j.setAsideAndGoOn(path, err); current || err != nil {
		return err
	}
	if err := j.checkStillNewest(path); err != nil {
		return err
	}
	file := j.dataset.CreateStatistics(path, j.allColumns(), true)
	defer file.Discard()
	if j.Settings.Ensemble.Diagnostics {
		file.AddSizes(j.caseOf(0).EddySizes())
	}
	for _, q := range j.quantities() {
		file.AddQuantity(q.Name, j.dataset.Units(q.Powers[0], q.Powers[1]), q.Axes)
	}
	summaries := make([]dataset.Summary, j.cases.Len())
	err = j.eachEntry("assemble", func(index int, e *entry, err error) error {
		if summaries[index] = e.Summary; err != nil {
			return dataset.SetAside(j.sumsPath(index), err)
		}
		for _, q := range e.derived {
			file.WriteQuantity(q.Name, index, q.Values)
		}
		return file.Write(index, e.Mean.Fields, e.RMS.Fields)
	})
	if err != nil {
		return cmp.Or(j.checkStillNewest(path), err)
	}
	file.WriteSummaries(summaries, solver.StatusNames)
	return file.CloseIf(func() error { return j.checkStillNewest(path) })
}

func (j *Job) kept() dataset.Kept {
	return dataset.Kept{Streams: j.streamIDs(), Keep: j.Settings.Ensemble.Keep, Parameters: j.allColumns()}
}

// realizationsAreCurrent reports whether realizations.h5 has the job's settings and knows every shard.
func (j *Job) realizationsAreCurrent(catalog dataset.Catalog) bool {
	stored, err := j.dataset.ReadAssembled()
	unknown := func(name string) bool { return !slices.Contains(stored.Shards, name) }
	return err == nil && stored.Format == dataset.FormatVersion && j.sameData(stored.Settings) && !slices.ContainsFunc(catalog.Shards(), unknown)
}

func (j *Job) assembleRealizations() error {
	catalog, err := j.dataset.Catalog(dataset.SetAside)
	if err != nil || j.realizationsAreCurrent(catalog) {
		return err
	}
	check := func() error {
		return cmp.Or(j.checkStillNewest(j.dataset.StatisticsPath()), j.checkStillNewest(j.dataset.RealizationsPath()))
	}
	if err := check(); err != nil {
		return err
	}
	kept := j.kept()
	for index, stream := range kept.Streams {
		if catalog.Missing(stream, kept.Keep) == nil {
			continue
		}
		if j.caseOf(index).Unfit().Status == solver.Valid {
			return fmt.Errorf("kept realizations of case %d have gone from %s: simulate again", index, j.Out)
		}
		delete(catalog.Runs, stream) // an earlier release ran it
	}
	err = j.dataset.WriteRealizations(catalog, kept, func(done float64) error {
		j.Progress.Update("keep", min(done, 0.99), "realizations")
		return j.stopped()
	}, check)
	if err == nil && kept.Keep > 0 {
		j.Progress.Update("keep", 1, "realizations")
	}
	return err
}
