package predict

import (
	"context"
	"maps"
	"slices"

	"eddyline/configs"
	"eddyline/io/modelfile"
	"eddyline/jobs/ensemble"
	"eddyline/jobs/sweep"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/surrogate/kinds"
)

// A network answers for any case, also for one that the solver would find invalid. So each case
// is judged as a simulation of it would be, and the solver is tried wherever there is doubt.

const (
	trialRealizations = 32 // are enough to tell a case that is clearly invalid
	mostCorners       = 64 // that are tried before any case is predicted
)

// judge knows what the training's simulation found.
type judge struct {
	trained *modelfile.Trained
	sweep   *sweep.Sweep
	seed    float64 // the training's
	// find looks in the training's sweep. It is nil if no case needs more than the tests before a run.
	find    func(configs.Point) (index int, found bool)
	inDoubt bool // the cases that are not of that sweep are
}

// newJudge tries the solver at the request's corners, unless the whole training sweep was valid and
// holds them. Each test grows stricter towards some corner, so valid ones clear all cases.
func newJudge(ctx context.Context, trained *modelfile.Trained, cases *sweep.Sweep) *judge {
	j := &judge{trained: trained, sweep: cases}
	// One kind judges its own ensemble, one uses no grid, and between walls an ensemble has no tests.
	spec := trained.Model.Spec()
	if spec.MakesEddies || spec.AnyProfile || len(cases.Plan(0).OpenSides()) == 0 {
		return j
	}
	corners, cornerAt := cases.Extremes()
	anyCorner := func(test func(configs.Point) bool) bool {
		for i := range corners {
			if test(cornerAt(i)) {
				return true
			}
		}
		return false
	}
	allValid := trained.Invalid != nil && len(trained.Invalid) == 0
	if allValid && !anyCorner(j.isBeyondTraining) {
		return j
	}
	training := trained.Config.Cases()
	j.find, j.seed = training.Index(), training.At(0)["seed"]
	isInvalid := func(corner configs.Point) bool { return j.trySolver(ctx, corner).Status != solver.Valid }
	j.inDoubt = cases.Len() <= corners || corners > mostCorners || anyCorner(isInvalid)
	return j
}

func (j *judge) isBeyondTraining(point configs.Point) bool {
	return slices.ContainsFunc(j.trained.Model.Ranges, func(r kinds.Range) bool {
		return point[r.Name] < r.Low || point[r.Name] > r.High
	})
}

// fault is that of a case on the model's grid, or the zero Fault.
func (j *judge) fault(ctx context.Context, c kinds.Case) solver.Fault {
	if j.trained.Model.Spec().AnyProfile {
		return solver.Fault{}
	}
	fault := j.unfit(c)
	if fault.Status != solver.Valid || j.find == nil {
		return fault
	}
	asTrained := maps.Clone(c.Parameters)
	asTrained["seed"] = j.seed
	index, simulated := j.find(asTrained)
	if !simulated || j.trained.Invalid == nil {
		if j.inDoubt {
			return j.trySolver(ctx, c.Parameters)
		}
		return solver.Fault{}
	}
	status := j.trained.Invalid[index]
	if status == solver.Valid {
		return solver.Fault{}
	}
	fault = j.trySolver(ctx, c.Parameters)
	if fault.Status == status { // it has the setting to change
		return fault
	}
	return model.Faultf(status, "the model's own simulation gave it the status %d", status)
}

// unfit applies the tests before a run on the coarser of the case's own grid and the model's.
func (j *judge) unfit(c kinds.Case) solver.Fault {
	if j.sweep.GridAt(c.Parameters).Points < c.Points {
		return j.sweep.PlanAt(c.Parameters).Unfit()
	}
	return c.Unfit()
}

// trySolver judges a small ensemble. After a stop its answer means nothing.
func (j *judge) trySolver(ctx context.Context, point configs.Point) solver.Fault {
	plan := j.sweep.PlanAt(point)
	if fault := plan.Unfit(); fault.Status != solver.Valid {
		return fault
	}
	trial, err := ensemble.InMemory(ctx, ensemble.Of(plan, j.sweep.Stream(point), trialRealizations), 1)
	if err != nil {
		return solver.Fault{}
	}
	return trial.Sums.Unfit()
}
