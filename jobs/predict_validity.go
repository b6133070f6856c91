package jobs

import (
	"fmt"
	"slices"

	"eddyline/configs"
	"eddyline/solver"
	"eddyline/surrogate"
)

// A network answers for any case, also for one that the solver would find invalid. So each case
// is judged as a simulation of it would be, and the solver is tried wherever there is doubt.

// trialRealizations is enough to tell a case that is clearly invalid.
const trialRealizations = 32

// verdicts knows what the training's simulation found.
type verdicts struct {
	trained *Trained
	find    func(configs.Point) (index int, found bool) // in the training's sweep
	inDoubt bool                                        // are the cases that are not of that sweep
}

// prepareVerdicts tries the solver at the request's corners, unless the whole training sweep was
// valid and holds them. Each test grows stricter towards some corner, so valid ones clear all cases.
func (f *forecast) prepareVerdicts(trained *Trained) {
	f.verdicts = verdicts{trained: trained}
	if f.model.Kind == surrogate.Hybrid || f.caseOf(0).Walls() { // one judges its own ensemble; the other has no such tests
		return
	}
	corners := f.Settings.Corners()
	allValid := trained.Invalid != nil && len(trained.Invalid) == 0
	if allValid && !slices.ContainsFunc(corners, f.isBeyondTraining) {
		return
	}
	f.verdicts.find = trained.settings.Cases().Index()
	f.verdicts.inDoubt = f.cases.Len() <= len(corners) || slices.ContainsFunc(corners, func(corner configs.Point) bool {
		return f.trySolver(f.caseAt(corner, 0)).Status != solver.Valid
	})
}

func (f *forecast) isBeyondTraining(point configs.Point) bool {
	return slices.ContainsFunc(f.model.Ranges, func(r surrogate.Range) bool { return point[r.Name] < r.Low || point[r.Name] > r.High })
}

// judgeCase gives the fault of a case, or the zero Fault.
func (f *forecast) judgeCase(c surrogate.Case) solver.Fault {
	v := f.verdicts
	if fault := c.Unfit(); fault.Status != solver.Valid || v.find == nil {
		return fault
	}
	index, simulated := v.find(c.Parameters)
	if !simulated || v.trained.Invalid == nil {
		if v.inDoubt {
			return f.trySolver(c)
		}
		return solver.Fault{}
	}
	status := v.trained.Invalid[index]
	if status == solver.Valid {
		return solver.Fault{}
	}
	if fault := f.trySolver(c); fault.Status == status { // it has the setting to change
		return fault
	}
	return solver.Fault{Status: status, Reason: fmt.Sprintf("the model's own simulation gave it the status %d", status)}
}

// trySolver judges a small ensemble. After a stop its answer means nothing.
func (f *forecast) trySolver(c surrogate.Case) solver.Fault {
	if fault := c.Unfit(); fault.Status != solver.Valid {
		return fault
	}
	runner, sums, stream := c.NewRunner(c.Euler()), c.NewSums(nil), f.streamOf(c.Case)
	var flight *solver.Flight
	for index := range trialRealizations {
		flight = runner.NewFlight(stream, index, flight)
		flight.Fly(func() bool { return !f.Stop.Load() })
		if !flight.Done() {
			return solver.Fault{}
		}
		sums.Finish(flight.Land(sums.Observe))
	}
	return sums.Unfit()
}
