package jobs

import (
	"cmp"
	"fmt"
	"slices"

	"eddyline/configs"
	"eddyline/internal/files"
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
	outcome := &Simulated{Dir: j.dataset.Dir, Cases: j.cases.Len(), Realizations: want.Realizations, Kept: want.Keep}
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
	outcome.Timing, err = j.produce("simulate", j.dataset, work.Stock, len(work.Order), func(i int) ensemble {
		c := j.caseOf(work.Order[i])
		return ensemble{plan: c.Plan, stream: j.streamOf(c.Case), realizations: want.Realizations, keep: want.Keep}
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

// workList is the cases that are fit to run, costliest first, and what is already there.
type workList struct {
	Order []int
	Stock stock
}

// prepare checks the request against the directory, and only then writes to it.
func (j *Job) prepare() (work workList, err error) {
	var faults faultList
	if work.Order, faults, err = j.fitCases(); err != nil {
		return work, err
	} else if work.Order == nil {
		return work, faults.err()
	}
	if work.Stock.Protected, err = j.checkRequest(); err != nil {
		return work, err
	}
	if err := j.checkRoom(len(work.Order)); err != nil {
		return work, err
	}
	if err := j.recordRequest(); err != nil {
		return work, err
	}
	if work.Stock.Sums, err = j.dataset.Inventory(); err != nil {
		return work, err
	}
	work.Stock.Kept, err = j.dataset.Catalog(j.setAsideAndGoOn)
	return work, err
}

// recordRequest leaves any results as they are, and the config that describes them.
func (j *Job) recordRequest() error {
	if err := j.enterDirectory(configs.DataSections); err != nil {
		return err
	}
	if !files.Exists(j.dataset.StatisticsPath()) && !j.hasModel() {
		if err := j.recordConfig(configs.DataSections); err != nil {
			return err
		}
	}
	if err := j.dataset.Prepare(); err != nil {
		return err
	}
	if requested, err := dataset.ReadManifest(j.Out); err == nil && j.sameData(requested.Settings) {
		return nil
	}
	return j.dataset.WriteManifest()
}

// fitCases returns the cases that pass the tests before a run, costliest first, and the others' faults.
func (j *Job) fitCases() (order []int, faults faultList, err error) {
	costs := make([]float64, j.cases.Len())
	for index := range costs {
		if err := j.pass("check", index, len(costs)); err != nil {
			return nil, faults, err
		}
		c := j.caseOf(index)
		if fault := c.Unfit(); fault.Status != solver.Valid {
			faults.add(func() string { return j.describeFault(index, fault) })
			continue
		}
		order, costs[index] = append(order, index), roughCost(c.Plan)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	return order, faults, nil
}

// roughCost ranks cases by their node-steps and their eddies, which follow the Reynolds number.
func roughCost(p *solver.Plan) float64 {
	reynolds := p.Flow.Scale() * p.Flow.Thickness() / p.Viscosity
	return float64(p.TotalSteps()*p.Points) + 80*p.C*reynolds
}

func (j *Job) describeFault(index int, fault solver.Fault) string {
	return fmt.Sprintf("case %d (%s) is invalid: %s", index, j.Settings.Describe(j.cases.At(index)), fault.Reason)
}

// invalidCases is the error that names the invalid cases of the assembled dataset, if any.
func (j *Job) invalidCases() error {
	statistics, summaries, err := j.openStatistics()
	if err != nil {
		return err
	}
	statistics.Discard()
	var faults faultList
	for index, summary := range summaries {
		if status := solver.Status(summary.Status); status != solver.Valid {
			faults.add(func() string { return j.describeFault(index, j.faultOf(index, status)) })
		}
	}
	if faults.count == 0 {
		return nil
	}
	return fmt.Errorf("%w\nthe other cases are done; an invalid one has a status and NaN statistics in %s",
		faults.err(), j.dataset.StatisticsPath())
}

// faultOf explains a case's stored status, from its sums if they are at hand and still agree.
func (j *Job) faultOf(index int, status solver.Status) solver.Fault {
	_, _, fault, err := j.judge(index, nil)
	if err != nil || fault.Status != status {
		return solver.Fault{Status: status, Reason: fmt.Sprintf("it has the status %d; simulate again to judge it anew", status)}
	}
	return fault
}
