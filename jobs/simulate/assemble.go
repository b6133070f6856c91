package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// assemble writes whichever of statistics.h5 and realizations.h5 is missing, damaged or out of date.
func (sim *simulation) assemble(ctx context.Context) error {
	if err := sim.checkExtensionIsValid(ctx); err != nil {
		return err
	}
	// The statistics come last, as they say what a directory has finished.
	if err := sim.assembleRealizations(ctx); err != nil {
		return err
	}
	if err := sim.assembleStatistics(ctx); err != nil {
		return err
	}
	if err := sim.in.Out.RecordConfig(configs.DataSections); err != nil {
		return err
	}
	return errors.Join(sim.Dataset.Tidy(sim.Sweep.IDs(), sim.Realizations()), sim.Dataset.RemoveShorter())
}

// statisticsAreCurrent reports whether statistics.h5 has the sweep's settings, and all that today's
// format has. It reads all of such a file, and its error is then that of any damage.
func (sim *simulation) statisticsAreCurrent(ctx context.Context) (bool, error) {
	stored, err := dataset.ReadProvenance(sim.Dataset.Statistics)
	if err != nil || !sim.config.SameData(stored.Settings) {
		return false, nil
	}
	file, _, err := sim.Dataset.OpenStatistics()
	if err != nil {
		return false, err
	}
	defer file.Discard()
	quantities := sim.Sweep.Quantities()
	isLacking := func(q statistics.Quantity) bool { return !file.HasQuantity(q.Name) }
	if file.Format != dataset.FormatVersion || slices.ContainsFunc(quantities, isLacking) {
		return false, nil
	}
	var moments statistics.Moments
	for index := range sim.Sweep.Len() {
		if err := sim.Session.Pass(ctx, "read", index, sim.Sweep.Len()); err != nil {
			return false, err
		}
		if err := sim.ReadMoments(file, &moments, index); err != nil {
			return false, err
		}
		for _, q := range quantities {
			if _, err := sim.ReadQuantity(file, q, index); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (sim *simulation) createStatistics(quantities []statistics.Quantity) *dataset.Statistics {
	file := sim.Dataset.CreateStatistics(sim.Dataset.Statistics, sim.Sweep.AllColumns())
	for _, q := range quantities {
		for _, axis := range q.Axes {
			file.AddAxis(string(axis), sim.axisUnits(axis), sim.Sweep.AxisValues(axis))
		}
		file.AddQuantity(q.Name, sim.Dataset.Units(q.Unit.Length, q.Unit.Time), q.AxisNames())
	}
	return file
}

func (sim *simulation) axisUnits(axis statistics.Axis) string {
	if axis == statistics.GatherTime {
		_, units := sim.Dataset.TimeAxis()
		return units
	}
	return sim.Dataset.Units(axis.Unit().Length, axis.Unit().Time)
}

func (sim *simulation) assembleStatistics(ctx context.Context) error {
	path := sim.Dataset.Statistics
	current, err := sim.statisticsAreCurrent(ctx)
	err = sim.Session.SetAsideAndGoOn(path, err)
	if current || err != nil {
		return err
	}
	if err := sim.checkStillNewest(path); err != nil {
		return err
	}
	quantities := sim.Sweep.Quantities()
	file := sim.createStatistics(quantities)
	defer file.Discard()

	summaries := make([]dataset.Summary, sim.Sweep.Len())
	var unsteady driftNotes
	err = sim.EachEntry(ctx, "assemble", func(index int, e *results.Entry, err error) error {
		if err != nil {
			return dataset.SetAside(sim.SumsPath(index), err)
		}
		summaries[index] = e.Summary
		if results.IsValid(e.Summary) {
			unsteady.add(&e.Own, func() string { return sim.Sweep.Describe(index) })
		}
		for i, q := range quantities {
			file.WriteQuantity(q.Name, index, e.Derived[i])
		}
		return file.Write(index, e.Mean.Fields, e.RMS.Fields)
	})
	if err != nil {
		return cmp.Or(sim.checkStillNewest(path), err)
	}
	for _, line := range unsteady.Lines("cases are not steady") {
		sim.Session.Progress.Note(line)
	}
	file.WriteSummaries(summaries, model.StatusNames)
	return file.CloseIf(func() error { return sim.checkStillNewest(path) })
}

// driftNotes names the cases whose time averages are not those of a steady state. Goroutines may share it.
type driftNotes struct {
	session.Messages
	lock sync.Mutex
}

func (n *driftNotes) add(e *statistics.Ensemble, describe func() string) {
	const mostDrift = 0.03
	n.lock.Lock()
	defer n.lock.Unlock()
	for field := range e.FieldCount() {
		drift := e.Drift(field)
		if drift > mostDrift {
			n.Add(func() string {
				return fmt.Sprintf("in %s, %s is not steady after time.spin_up: the line still stores %.0f%% of what "+
					"passes through it. For a steady average, raise time.spin_up", describe(), e.Field(field).Name, 100*drift)
			})
			return
		}
	}
}

// realizationsAreCurrent reports whether realizations.h5 has the sweep's settings and knows every shard.
func (sim *simulation) realizationsAreCurrent(catalog dataset.Catalog) bool {
	stored, err := sim.Dataset.ReadAssembled()
	if err != nil || stored.Format != dataset.FormatVersion || !sim.config.SameData(stored.Settings) {
		return false
	}
	isUnknown := func(name string) bool { return !slices.Contains(stored.Shards, name) }
	return !slices.ContainsFunc(catalog.Shards(), isUnknown)
}

func (sim *simulation) assembleRealizations(ctx context.Context) error {
	catalog, err := sim.Dataset.Catalog(dataset.SetAside)
	if err != nil || sim.realizationsAreCurrent(catalog) {
		return err
	}
	check := func() error {
		return cmp.Or(sim.checkStillNewest(sim.Dataset.Statistics), sim.checkStillNewest(sim.Dataset.Realizations))
	}
	if err := check(); err != nil {
		return err
	}
	kept := sim.Kept()
	for index, id := range kept.Streams {
		if catalog.Missing(id, kept.Keep) == nil {
			continue
		}
		if sim.Sweep.Plan(index).Unfit().Status == solver.Valid {
			return fmt.Errorf("kept realizations of case %d have gone from %s: simulate again", index, sim.Dir)
		}
		delete(catalog.Runs, id) // an earlier release ran it
	}
	goOn := func(done float64) error {
		sim.Session.Progress.Update("keep", min(done, 0.99), "realizations")
		return session.Stopped(ctx)
	}
	err = sim.Dataset.WriteRealizations(catalog, kept, goOn, check)
	if err == nil && kept.Keep > 0 {
		sim.Session.Progress.Update("keep", 1, "realizations")
	}
	return err
}
