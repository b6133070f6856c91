package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"eddyline/configs"
	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// sameData reports whether stored settings are those of the job's data.
func (j *Job) sameData(settings string) bool {
	stored, err := configs.Parse("", settings)
	return err == nil && j.Settings.Differences(stored, configs.DataSections) == nil
}

// openStatistics opens statistics.h5, which must be that of the job's settings.
func (j *Job) openStatistics() (*dataset.Statistics, []dataset.Summary, error) {
	statistics, summaries, err := j.dataset.OpenStatistics()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s holds no finished simulation: run eddyline simulate first", j.dataset.Dir)
	} else if err != nil {
		return nil, nil, err
	}
	if !j.sameData(statistics.Settings) || len(summaries) != len(j.points) {
		statistics.Discard()
		return nil, nil, fmt.Errorf("%s was simulated with other settings: run eddyline simulate first", j.dataset.StatisticsPath())
	}
	return statistics, summaries, nil
}

func (j *Job) checkAssembled() error {
	statistics, _, err := j.openStatistics()
	if err == nil {
		statistics.Discard()
	}
	return err
}

// assemble writes whichever of statistics.h5 and realizations.h5 is missing or out of date.
func (j *Job) assemble() error {
	if stored, err := dataset.ReadManifest(j.Out); err != nil || !j.sameData(stored.Settings) {
		return errors.Join(fmt.Errorf("another job has changed the dataset in %s", j.Out), err)
	}
	var both errgroup.Group
	if j.checkAssembled() != nil {
		both.Go(j.assembleStatistics)
	}
	both.Go(j.assembleRealizations)
	return both.Wait()
}

// judge reads a case's sums, reusing the memory of old, and applies the tests of validity. For a
// case that is unfit to run it reads nothing.
func (j *Job) judge(index int, old *solver.Sums) (sums *solver.Sums, header dataset.Header, fault solver.Fault, err error) {
	plan, id := j.caseOf(index).Plan, j.stream(index).ID()
	if sums, fault = plan.NewSums(old), plan.Unfit(); fault.Status != solver.Valid {
		return sums, header, fault, nil
	}
	if header, err = j.dataset.ReadSums(id, sums.Values); err != nil {
		return sums, header, fault, err
	}
	if have, want := sums.Count(solver.Realizations), j.Settings.Ensemble.Realizations; have != want {
		return sums, header, fault, fmt.Errorf("%s has %d realizations of case %d, not %d: simulate again", j.dataset.SumsPath(id), have, index, want)
	}
	return sums, header, sums.Unfit(), nil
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
	for _, values := range void {
		for i := range values {
			values[i] = math.NaN()
		}
	}
	return nil
}

// eachEntry computes the statistics of every case from its sums, on several threads.
func (j *Job) eachEntry(stage string, use func(index int, e *entry, err error) error) error {
	entries := make([]entry, min(j.World.Threads, 8)) // more would only queue for HDF5
	return threads.Each(len(j.points), len(entries), func(thread, index int) error {
		if j.Stop.Load() {
			return ErrStopped
		}
		j.Progress.Update(stage, float64(index+1)/float64(len(j.points)), "statistics")
		return use(index, &entries[thread], j.summarize(&entries[thread], index))
	})
}

// quantities describes the further statistics that every case has.
func (j *Job) quantities() []solver.Quantity { return j.caseOf(0).NewSums(nil).Derived() }

func (j *Job) assembleStatistics() error {
	file := dataset.CreateStatistics(j.dataset.StatisticsPath(), j.dataset.Provenance, j.dataset.Grid, j.columns(), true)
	defer file.Discard()
	if j.Settings.Ensemble.Diagnostics {
		file.AddSizes(j.caseOf(0).EddySizes())
	}
	for _, q := range j.quantities() {
		file.AddQuantity(q.Name, j.dataset.Units(q.Powers[0], q.Powers[1]), q.Axes)
	}
	summaries := make([]dataset.Summary, len(j.points))
	err := j.eachEntry("assemble", func(index int, e *entry, err error) error {
		if summaries[index] = e.Summary; err != nil {
			return dataset.SetAside(j.dataset.SumsPath(j.stream(index).ID()), err)
		}
		for _, q := range e.derived {
			file.WriteQuantity(q.Name, index, q.Values)
		}
		return file.Write(index, e.Mean.Fields, e.RMS.Fields)
	})
	if err != nil {
		return err
	}
	file.WriteSummaries(summaries, solver.StatusNames)
	return file.Close()
}

func (j *Job) assembleRealizations() error {
	catalog, err := j.dataset.Catalog(dataset.SetAside)
	if err != nil {
		return err
	}
	if settings, shards, err := j.dataset.ViewedShards(); err == nil && j.sameData(settings) && slices.Equal(shards, catalog.Shards()) {
		return nil
	}
	if err := removeFiles(j.dataset.RealizationsPath()); err != nil {
		return err
	}
	if len(catalog.Rows) > dataset.MostShards {
		if err := j.dataset.Merge(catalog, dataset.MostShards); err != nil {
			return err
		}
		return j.assembleRealizations()
	}
	streams, keep := j.streamIDs(), j.Settings.Ensemble.Keep
	for index := range streams {
		if catalog.Missing(streams[index], keep) != nil && j.caseOf(index).Unfit().Status == solver.Valid {
			return fmt.Errorf("kept realizations of case %d have gone from %s: simulate again", index, j.Out)
		}
	}
	return j.dataset.WriteRealizations(catalog, streams, keep, j.columns())
}
