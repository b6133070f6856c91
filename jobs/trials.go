package jobs

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/surrogate"
)

// The comparisons of metrics.json. docs/surrogates.md says what each is.
const (
	heldOut          = "held_out"
	trainingCases    = "training"
	heldOutConverged = "held_out_converged"
	betweenCases     = "between"
	heldOutSampled   = "held_out_sampled"
	oneRealization   = "realization"
	trainingEnsemble = "ensemble"
	recomputedSigns  = "_recomputed_signs"
)

// The methods that are compared with the truth: the model, and the yardsticks.
const (
	byModel          = "model"
	bySampling       = "sampling"
	byOneRealization = "one_realization"
	byInterpolation  = "interpolation"
	byExactDiffusion = "exact_diffusion"
)

// row is the errors of one method in one case, or in one realization of it.
type row struct {
	Comparison, Method string
	Case               int // those of evaluation.between follow the sweep's
	Errors             surrogate.Errors
	Trial              int
	Seconds            float64    // of one core, for the model's prediction
	ReferenceSeconds   float64    // of one core, for the converged ensemble
	Eddies             [2]float64 // a realization: the hybrid's own, and the solver's
	LeftOut            string     // if not empty, the row only says why its trial was not made
}

// leftOut is the result of a trial whose reference is invalid, and so is no truth to judge by.
func (e *evaluation) leftOut(comparison string, c surrogate.Case, fault solver.Fault) []row {
	text := fmt.Sprintf("%s leaves out %s, whose reference is invalid: %s", comparison, e.Settings.Describe(c.Parameters), fault.Reason)
	return []row{{LeftOut: text}}
}

func splitLeftOut(rows []row) (made []row, leftOut []string) {
	for _, r := range rows {
		if r.LeftOut != "" {
			leftOut = append(leftOut, r.LeftOut)
		}
	}
	slices.Sort(leftOut)
	return slices.DeleteFunc(rows, func(r row) bool { return r.LeftOut != "" }), leftOut
}

// trial is one independent piece of an evaluation.
type trial func(*surrogate.Operator) ([]row, error)

func (e *evaluation) trials() (all []trial) {
	kind := e.trained.Model.Kind
	for _, c := range e.converged {
		if kind == surrogate.Hybrid {
			all = append(all, func(*surrogate.Operator) ([]row, error) { return e.sampledTrial(c) })
		} else {
			all = append(all, func(o *surrogate.Operator) ([]row, error) { return e.convergedTrial(o, heldOutConverged, c) })
		}
	}
	for _, c := range e.between {
		all = append(all, func(o *surrogate.Operator) ([]row, error) { return e.convergedTrial(o, betweenCases, c) })
	}
	for i, which := range slices.Concat(e.heldOut, e.training) {
		comparison := trainingCases
		if i < len(e.heldOut) {
			comparison = heldOut
		}
		switch {
		case kind == surrogate.Realization:
			all = append(all, func(o *surrogate.Operator) ([]row, error) { return e.realizationTrial(o, e.caseOf(which)) })
		case kind.NeedsEddies():
			for index := range e.Settings.Surrogate.Realizations {
				all = append(all, func(o *surrogate.Operator) ([]row, error) {
					return e.replayTrial(o, comparison, e.caseOf(which), index)
				})
			}
		default:
			all = append(all, func(o *surrogate.Operator) ([]row, error) { return e.meanTrial(o, comparison, e.caseOf(which)) })
		}
	}
	return all
}

// predict times a prediction, and refuses one that has diverged.
func (e *evaluation) predict(o *surrogate.Operator, c surrogate.Case) (surrogate.Moments, float64, error) {
	start := time.Now()
	predicted := o.Predict(c)
	return predicted, time.Since(start).Seconds(), e.checkFinite(predicted.Mean, c)
}

func (j *Job) checkFinite(t surrogate.Trajectory, c surrogate.Case) error {
	if t.Finite() {
		return nil
	}
	return fmt.Errorf("the model diverged in the case %s: it needs more training, or a lower training.learning_rate",
		j.Settings.Describe(c.Parameters))
}

// judgeMoments compares the model with true statistics and, away from the training cases, interpolation too.
func (e *evaluation) judgeMoments(o *surrogate.Operator, comparison string, c surrogate.Case, truth surrogate.Moments) ([]row, error) {
	predicted, seconds, err := e.predict(o, c)
	rows := []row{{Comparison: comparison, Method: byModel, Case: c.Index, Errors: surrogate.MomentErrors(c.Plan, predicted, truth), Seconds: seconds}}
	if err != nil || comparison == trainingCases || o.Kind == surrogate.Realization {
		return rows, err
	}
	interpolated, err := o.Interpolate(c, e.learnt, e.moments)
	if err != nil {
		return nil, err
	}
	return append(rows, yardstick(rows[0], byInterpolation, surrogate.MomentErrors(c.Plan, interpolated, truth))), nil
}

func yardstick(model row, method string, errors surrogate.Errors) row {
	return row{Comparison: model.Comparison, Method: method, Case: model.Case, Errors: errors}
}

// meanTrial judges against the dataset's own ensemble, which has a sampling error itself.
func (e *evaluation) meanTrial(o *surrogate.Operator, comparison string, c surrogate.Case) ([]row, error) {
	truth, err := e.moments(c)
	if err != nil {
		return nil, err
	}
	rows, err := e.judgeMoments(o, comparison, c, truth)
	if err != nil {
		return nil, err
	}
	return append(rows, yardstick(rows[0], bySampling, surrogate.SamplingError(truth, e.Settings.Ensemble.Realizations))), nil
}

func (e *evaluation) convergedTrial(o *surrogate.Operator, comparison string, c surrogate.Case) ([]row, error) {
	ref, err := e.reference(e.convergedEnsemble(c))
	if err != nil {
		return nil, err
	} else if ref.fault.Status != solver.Valid {
		return e.leftOut(comparison, c, ref.fault), nil
	}
	truth := ref.Moments
	rows, err := e.judgeMoments(o, comparison, c, truth)
	if err != nil {
		return nil, err
	}
	if rows[0].ReferenceSeconds = ref.seconds; comparison == betweenCases {
		return rows, nil
	}
	own, err := e.moments(c)
	return append(rows,
		yardstick(rows[0], bySampling, surrogate.MomentErrors(c.Plan, own, truth)),
		yardstick(rows[0], byOneRealization, surrogate.SamplingError(truth, 1))), err
}

// realizationTrial judges a rollout against a fresh realization, and against the mean of those trained on.
func (e *evaluation) realizationTrial(o *surrogate.Operator, c surrogate.Case) ([]row, error) {
	const articlesSeed = 12345
	fresh, observe := surrogate.NewRecording(c.Plan)
	c.NewRunner(c.Euler()).Realize(c.Stream(articlesSeed).Branch("held out"), 0, observe)

	mean, count := surrogate.Moments{Mean: surrogate.NewTrajectory(c.Case, c.Snapshots+1)}, e.Settings.Surrogate.Realizations
	for index := range count {
		one, _, err := e.realization(c, index)
		if err != nil {
			return nil, err
		}
		for field, values := range one.Fields {
			floats.AddScaled(mean.Mean.Fields[field], 1/float64(count), values)
		}
	}
	all, err := e.moments(c)
	if err != nil {
		return nil, err
	}
	predicted, seconds, err := e.predict(o, c)
	single := row{Comparison: oneRealization, Method: byModel, Case: c.Index, Errors: surrogate.RealizationErrors(c.Plan, predicted.Mean, fresh)}
	many := row{Comparison: trainingEnsemble, Method: byModel, Case: c.Index, Errors: surrogate.MomentErrors(c.Plan, predicted, mean), Seconds: seconds}
	return []row{
		single, yardstick(single, bySampling, surrogate.RealizationErrors(c.Plan, mean.Mean, fresh)),
		many, yardstick(many, bySampling, surrogate.SamplingError(all, count)),
	}, err
}

// replayTrial follows one realization's eddies with the model, and with exact diffusion.
func (e *evaluation) replayTrial(o *surrogate.Operator, comparison string, c surrogate.Case, index int) (rows []row, err error) {
	truth, log, err := e.realization(c, index)
	if err != nil {
		return nil, err
	}
	logs := map[string][]solver.Eddy{comparison: log}
	if o.Kind == surrogate.Diffusion { // the article's way
		unsigned := slices.Clone(log)
		for i := range unsigned {
			clear(unsigned[i].Signs[:])
		}
		logs[comparison+recomputedSigns] = unsigned
	}
	for comparison, log := range logs {
		for method, advancer := range map[string]solver.Advancer{byModel: o.Advancer(c), byExactDiffusion: c.Euler()} {
			start := time.Now()
			got, err := o.Kind.Replay(c, advancer, log)
			seconds := time.Since(start).Seconds()
			if err == nil {
				err = e.checkFinite(got, c)
			}
			if err != nil {
				return nil, err
			}
			rows = append(rows, row{Comparison: comparison, Method: method, Case: c.Index, Errors: surrogate.RealizationErrors(c.Plan, got, truth), Seconds: seconds})
		}
	}
	return rows, nil
}

// sampledTrial judges the ensemble that a hybrid has made with its own eddies.
func (e *evaluation) sampledTrial(c surrogate.Case) ([]row, error) {
	truth, err := e.reference(e.convergedEnsemble(c))
	if err != nil {
		return nil, err
	} else if truth.fault.Status != solver.Valid {
		return e.leftOut(heldOutSampled, c, truth.fault), nil
	}
	own, err := e.reference(e.sampledEnsemble(c))
	if err != nil {
		return nil, err
	}
	model := row{
		Comparison: heldOutSampled, Method: byModel, Case: c.Index, Errors: surrogate.MomentErrors(c.Plan, own.Moments, truth.Moments),
		Seconds: own.seconds, ReferenceSeconds: truth.seconds, Eddies: [2]float64{own.eddies, truth.eddies},
	}
	return []row{model, yardstick(model, bySampling, surrogate.SamplingError(truth.Moments, e.Settings.Evaluation.Sampled))}, nil
}
