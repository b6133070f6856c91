package evaluate

import (
	"context"
	"fmt"
	"slices"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/jobs/ensemble"
	"eddyline/parallel"
	"eddyline/solver"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
)

// referencedCases picks the cases of the sweep that get a reference ensemble.
func (e *evaluation) referencedCases() []kinds.Case {
	kind, settings := e.config.Surrogate.Kind, e.config.Evaluation
	hasNothingToCompare := kind.Spec().MakesEddies && settings.Sampled == 0
	if settings.Converged == 0 || !kind.Uses(kinds.ConvergedKey) || hasNothingToCompare {
		return nil
	}
	indices := e.HeldOut
	if kind.Spec().SingleCase {
		indices = e.Training
	}
	var cases []kinds.Case
	for _, index := range indices[:min(len(indices), settings.Cases)] {
		cases = append(cases, e.Case(index))
	}
	return cases
}

// casesBetween picks cases within the training range that are not of the sweep.
func (e *evaluation) casesBetween() []kinds.Case {
	settings, ranges := e.config.Evaluation, map[string]configs.Sweep{}
	for _, r := range e.trained.Model.Ranges {
		ranges[r.Name] = configs.Sweep{From: r.Low, To: r.High, Log: r.Low > 0}
	}
	if settings.Converged == 0 || !e.config.Surrogate.Kind.Uses(kinds.BetweenKey) || len(ranges) == 0 {
		return nil
	}
	var cases []kinds.Case
	find, other := e.Sweep.Index(), e.Sweep.At(e.Training[0])
	// A sweep that is a Halton sample has used the first points of the sequence. One of whole
	// numbers may leave no point between its cases.
	first := e.config.Sweep.Halton + 1
	for n := first; len(cases) < settings.Between && n < first+e.Sweep.Len()+10*settings.Between; n++ {
		point := e.Sweep.Scattered(n, ranges, other)
		_, inSweep := find(point)
		// The range of a table of cases has corners that none of them is near.
		physics := e.Sweep.Case(point)
		if !inSweep && physics.Check() == nil && physics.On(e.Sweep.Grid).Check() == nil {
			cases = append(cases, e.Sweep.ForModel(point, e.Sweep.Len()+len(cases)))
		}
	}
	return cases
}

// convergedEnsemble is on the case's own grid, and shares no realization with any training data.
func (e *evaluation) convergedEnsemble(c kinds.Case) ensemble.Ensemble {
	plan, count := e.Sweep.PlanAt(e.pointOf(c.Index)), e.config.Evaluation.Converged
	return ensemble.Of(plan, plan.Stream(0).Branch(fmt.Sprint("converged ", solver.SamplerVersion, count)), count)
}

// sampledEnsemble is made by the model itself. Its stream is named after the weights, so that
// another model's sums are never taken for this one's.
func (e *evaluation) sampledEnsemble(c kinds.Case) ensemble.Ensemble {
	count, model := e.config.Evaluation.Sampled, e.trained.Model
	stream := c.Stream(0).Branch(fmt.Sprint("sampled ", solver.SamplerVersion, count, model.Weights))
	sampled := ensemble.Of(c.Plan, stream, count)
	sampled.Advancer = func(int) solver.Advancer { return model.NewOperator().Advancer(c) }
	return sampled
}

// produceReferences computes the reference ensembles as a dataset of their own, so that they are
// shared among ranks, resumed and reused like any other.
func (e *evaluation) produceReferences(ctx context.Context) error {
	var all []ensemble.Ensemble
	for _, c := range slices.Concat(e.exam.Referenced, e.exam.Between) {
		converged := e.convergedEnsemble(c)
		isRepeat := slices.ContainsFunc(all, func(other ensemble.Ensemble) bool { return other.ID == converged.ID })
		if isRepeat || converged.Plan.Unfit().Status != solver.Valid {
			continue
		}
		all = append(all, converged)
		if e.config.Surrogate.Kind.Spec().MakesEddies {
			all = append(all, e.sampledEnsemble(c))
		}
	}
	if all == nil {
		return nil
	}
	sums, err := parallel.FromLeader(e.Session.World.Group, func() (dataset.Inventory, error) {
		if err := e.references.Prepare(); err != nil {
			return nil, err
		}
		return e.references.Inventory()
	})
	if err != nil {
		return err
	}
	_, err = ensemble.Produce(ctx, e.Session, ensemble.Request{
		Stage: "reference", Count: len(all), At: func(i int) ensemble.Ensemble { return all[i] },
		Store: e.references, Stock: ensemble.Stock{Sums: sums},
	})
	return err
}

// Converged implements [kinds.Evidence].
func (e *evaluation) Converged(c kinds.Case) (kinds.Reference, error) {
	wanted := e.convergedEnsemble(c)
	if fault := wanted.Plan.Unfit(); fault.Status != solver.Valid {
		return kinds.Reference{Fault: fault}, nil
	}
	reference, sums, err := e.readReference(wanted)
	if err == nil {
		reference.Fault = sums.Unfit()
	}
	return reference, err
}

// Sampled implements [kinds.Evidence]. The model's own ensemble is judged by its errors, and not
// by the tests of validity.
func (e *evaluation) Sampled(c kinds.Case) (kinds.Reference, error) {
	reference, sums, err := e.readReference(e.sampledEnsemble(c))
	if err == nil && sums.Count(statistics.Overflows) > 0 {
		err = fmt.Errorf("the ensemble of %v diverged", c.Flow)
	}
	return reference, err
}

func (e *evaluation) readReference(wanted ensemble.Ensemble) (kinds.Reference, *solver.Sums, error) {
	sums := wanted.Plan.NewSums(nil)
	header, err := ensemble.ReadSums(e.references, wanted.Plan, wanted.ID, wanted.Realizations, sums)
	if err != nil {
		return kinds.Reference{}, nil, dataset.SetAside(e.references.SumsPath(wanted.ID, wanted.Realizations), err)
	}
	var own statistics.Moments
	own.Set(sums)
	return kinds.Reference{
		Moments:      e.Sweep.Regrid(wanted.Plan.Case).Moments(own),
		Realizations: wanted.Realizations, Eddies: sums.MeanEddies(), Seconds: header.Seconds,
	}, sums, nil
}
