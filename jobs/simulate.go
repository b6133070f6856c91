package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/parallel"
	"eddyline/solver"
)

// Simulated is the outcome of a simulation.
type Simulated struct {
	Dir                       string
	Cases, Realizations, Kept int // the last two for each case
	Timing                    Timing
}

// Simulate computes what the dataset lacks, and assembles statistics.h5 and realizations.h5. If
// the only fault is invalid cases, it returns both its outcome and an error that names them.
func (j *Job) Simulate() (*Simulated, error) {
	want := j.Settings.Ensemble
	outcome := &Simulated{Dir: j.dataset.Dir, Cases: len(j.points), Realizations: want.Realizations, Kept: want.Keep}
	if j.Data != "" { // another run's dataset is only read
		err := j.World.OnLeader(j.checkAssembled)
		if err != nil {
			return nil, err
		}
		return outcome, j.World.OnLeader(j.invalidCases)
	}

	work, err := parallel.FromLeader(j.World.Group, j.prepare)
	if err != nil {
		return nil, err
	}
	outcome.Timing, err = j.produce("simulate", j.dataset, work.Catalog, len(work.Order), func(i int) ensemble {
		index := work.Order[i]
		return ensemble{plan: j.caseOf(index).Plan, stream: j.stream(index), realizations: want.Realizations, keep: want.Keep}
	})
	if err != nil {
		return nil, err
	}
	stopClock := spend(&outcome.Timing.IO)
	if err := j.World.OnLeader(j.assemble); err != nil {
		return nil, err
	}
	stopClock()
	return outcome, j.World.OnLeader(j.invalidCases)
}

// workList is the cases that are fit to run, costliest first, and what is already kept.
type workList struct {
	Order   []int
	Catalog dataset.Catalog
}

// prepare checks the request against the directory, and only then writes to it.
func (j *Job) prepare() (work workList, err error) {
	var faults []string
	if work.Order, faults = j.fitCases(); work.Order == nil {
		return work, invalidError(faults)
	}
	changed, err := j.checkGrowth()
	if err == nil {
		err = j.checkRoom(len(work.Order))
	}
	if err == nil {
		err = j.recordConfig()
	}
	if err == nil {
		err = j.dataset.Prepare()
	}
	if err == nil && changed {
		if err = removeFiles(j.dataset.StatisticsPath(), j.dataset.RealizationsPath()); err == nil {
			err = j.dataset.WriteManifest()
		}
	}
	if err != nil {
		return work, err
	}
	work.Catalog, err = j.dataset.Catalog(func(path string, err error) error {
		if errors.Is(err, dataset.ErrDamaged) {
			j.Progress.Note(dataset.SetAside(path, err).Error())
			return nil
		}
		return err
	})
	return work, err
}

// fitCases returns the cases that pass the tests before a run, costliest first, and the others' faults.
func (j *Job) fitCases() (order []int, faults []string) {
	costs := make([]float64, len(j.points))
	for index := range j.points {
		c := j.caseOf(index)
		if fault := c.Unfit(); fault.Status != solver.Valid {
			faults = append(faults, j.describeFault(index, fault))
			continue
		}
		order, costs[index] = append(order, index), roughCost(c.Plan)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	return order, faults
}

// roughCost ranks cases by their node-steps and their eddies, which follow the Reynolds number.
func roughCost(p *solver.Plan) float64 {
	reynolds := p.Flow.Scale() * p.Flow.Thickness() / p.Viscosity
	return float64(p.Steps*p.Snapshots*p.Points) + 80*p.C*reynolds
}

// checkGrowth refuses settings that are not those of the directory's dataset or an extension of
// them, and reports whether they are new.
func (j *Job) checkGrowth() (changed bool, err error) {
	stored, err := dataset.ReadManifest(j.Out)
	if errors.Is(err, fs.ErrNotExist) {
		if fileExists(j.dataset.StatisticsPath()) || fileExists(j.dataset.RealizationsPath()) {
			return false, usagef("%s has results without the data behind them, which would be replaced: choose another --out", j.Out)
		}
		return true, nil
	} else if err != nil {
		return false, usagef("cannot use %s: %w", j.Out, err)
	}
	old, err := configs.Parse(j.Out, stored.Settings)
	if err != nil {
		return false, err
	}
	if found := j.Settings.Regressions(old); found != nil {
		return false, usagef("in the dataset in %s, %s. Only the sweep, ensemble.realizations and ensemble.keep may grow: "+
			"choose another --out", j.Out, strings.Join(found, "; "))
	}
	changed = j.Settings.Differences(old, configs.DataSections) != nil
	if stored.Sampler != solver.SamplerVersion && (changed || j.checkAssembled() != nil) {
		return false, usagef("the dataset in %s comes from sampler version %d, and version %d cannot add to it: "+
			"choose another --out, or read it with --data", j.Out, stored.Sampler, solver.SamplerVersion)
	}
	return changed, nil
}

func (j *Job) describeFault(index int, fault solver.Fault) string {
	return fmt.Sprintf("case %d (%s) is invalid: %s", index, j.Settings.Describe(j.points[index]), fault.Reason)
}

// firstFew shortens a list of messages to what fits a screen.
func firstFew(messages []string, others string) []string {
	const most = 10
	if len(messages) > most {
		return append(messages[:most], fmt.Sprintf("%d more %s", len(messages)-most, others))
	}
	return messages
}

func invalidError(faults []string) error {
	return errors.New(strings.Join(firstFew(faults, "cases are invalid"), "\n"))
}

// invalidCases is the error that names the invalid cases of the assembled dataset, if any.
func (j *Job) invalidCases() error {
	statistics, summaries, err := j.openStatistics()
	if err != nil {
		return err
	}
	statistics.Discard()
	var faults []string
	var sums *solver.Sums
	for index, summary := range summaries {
		if solver.Status(summary.Status) == solver.Valid {
			continue
		}
		var fault solver.Fault
		if sums, _, fault, err = j.judge(index, sums); err != nil {
			return err
		}
		faults = append(faults, j.describeFault(index, fault))
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("%w\nthe other cases are done; an invalid one has a status and NaN statistics in %s",
		invalidError(faults), j.dataset.StatisticsPath())
}
