package kinds

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/surrogate/score"
)

// Evidence gives a model's trials the truth. Goroutines may call it at once.
type Evidence interface {
	Case(index int) Case
	Describe(c Case) string
	// Moments and Realization read the dataset.
	Moments(c Case) (statistics.Moments, error)
	Realization(c Case, index int) (statistics.Trajectory, []solver.Eddy, error)
	// Converged is the solver's reference ensemble, and Sampled the one that the model has made.
	Converged(c Case) (Reference, error)
	Sampled(c Case) (Reference, error)
}

// Reference is an ensemble that was made to judge a model by.
type Reference struct {
	statistics.Moments
	Realizations int
	Eddies       float64      // a realization
	Seconds      float64      // of one core
	Fault        solver.Fault // if it is invalid, the rest is not set
}

// Examination says what a model is to be judged on.
type Examination struct {
	Evidence
	Training            []Case
	HeldOut             []int
	Referenced, Between []Case // the cases of the sweep, and the others, that have a reference ensemble
	Ensemble            int    // the realizations behind a case's moments
	Learnt              int    // of those, the number that a model learns from
	IsOtherData         bool   // than the model was trained on
}

// Trial is one independent piece of an examination.
type Trial func(*Operator) ([]score.Row, error)

// Diverged is the error of a prediction that is not finite.
func Diverged(description string) error {
	return fmt.Errorf("the model diverged in the case %s: it needs more training, or a lower training.learning_rate",
		description)
}

// eachCase visits the held-out cases and then the training cases.
func (x *Examination) eachCase(visit func(comparison string, index int)) {
	for _, index := range x.HeldOut {
		visit(score.HeldOut, index)
	}
	for _, c := range x.Training {
		visit(score.Training, c.Index)
	}
}

// leftOut is the result of a trial whose reference is invalid, and so is no truth to judge by.
func (x *Examination) leftOut(comparison string, c Case, fault solver.Fault) []score.Row {
	text := fmt.Sprintf("%s leaves out %s, whose reference is invalid: %s", comparison, x.Describe(c), fault.Reason)
	return []score.Row{{LeftOut: text}}
}

// predict returns a prediction, and a row with its time but no errors yet.
func (x *Examination) predict(o *Operator, comparison string, c Case) (statistics.Moments, score.Row, error) {
	start := time.Now()
	predicted := o.Predict(c)
	row := score.Row{Comparison: comparison, Method: score.ByModel, Case: c.Index, Seconds: time.Since(start).Seconds()}
	if !predicted.Mean.Finite() {
		return predicted, row, Diverged(x.Describe(c))
	}
	return predicted, row, nil
}

// momentTrials judges a kind that predicts statistics, on every case and every reference.
func momentTrials(x *Examination) []Trial {
	trials := referenceTrials(x)
	x.eachCase(func(comparison string, index int) {
		trials = append(trials, func(o *Operator) ([]score.Row, error) {
			return x.againstDataset(o, comparison, x.Case(index))
		})
	})
	return trials
}

// oneRolloutEach is the Evaluations of those trials.
func oneRolloutEach(s Size) float64 { return s.Cases * s.Snapshots }

func referenceTrials(x *Examination) []Trial {
	var trials []Trial
	for i, c := range slices.Concat(x.Referenced, x.Between) {
		comparison := score.HeldOutConverged
		if i >= len(x.Referenced) {
			comparison = score.Between
		}
		trials = append(trials, func(o *Operator) ([]score.Row, error) { return x.againstReference(o, comparison, c) })
	}
	return trials
}

// halves is what a realization counts for. It is 2 if the two halves of the flow can be averaged.
func halves(c Case) float64 {
	if c.Parity(0) == model.Uneven {
		return 1
	}
	return 2
}

// against compares the model with true statistics and, away from the training cases, interpolation too.
func (x *Examination) against(o *Operator, comparison string, c Case, reference Reference) ([]score.Row, error) {
	truth := reference.Moments
	predicted, row, err := x.predict(o, comparison, c)
	if err != nil {
		return nil, err
	}
	spec := o.Spec()
	row.Errors = score.Moments(c.Plan, predicted, truth)
	if spec.KnowsItsError {
		maps.Copy(row.Errors, score.Quantities(c.Plan, predicted, truth))
	}
	rows := []score.Row{row}
	isConverged := comparison == score.HeldOutConverged || comparison == score.Between
	if spec.KnowsItsError && isConverged {
		expected := o.ExpectedErrors(c, c.Times(), predicted)
		coverage := score.Coverage(c.Plan, predicted, expected, truth, halves(c)*float64(reference.Realizations))
		rows = append(rows, row.Yardstick(score.ByCoverage, coverage))
	}
	if comparison == score.Training || spec.SingleCase || spec.AnyProfile || x.IsOtherData {
		return rows, nil
	}
	interpolated, err := o.Interpolate(c, x.Training, x.Moments)
	if err != nil {
		return nil, err
	}
	if spec.KnowsItsError {
		interpolated.Symmetrize(c.Setup)
	}
	return append(rows, row.Yardstick(score.ByInterpolation, score.Moments(c.Plan, interpolated, truth))), nil
}

// againstDataset judges by the dataset's own ensemble, which has a sampling error itself.
func (x *Examination) againstDataset(o *Operator, comparison string, c Case) ([]score.Row, error) {
	truth, err := x.Moments(c)
	if err != nil {
		return nil, err
	}
	rows, err := x.against(o, comparison, c, Reference{Moments: truth})
	if err != nil {
		return nil, err
	}
	return append(rows, rows[0].Yardstick(score.BySampling, score.Sampling(c.Plan, truth, float64(x.Ensemble)))), nil
}

func (x *Examination) againstReference(o *Operator, comparison string, c Case) ([]score.Row, error) {
	truth, err := x.Converged(c)
	if err != nil {
		return nil, err
	}
	if truth.Fault.Status != solver.Valid {
		return x.leftOut(comparison, c, truth.Fault), nil
	}
	usesSymmetry := o.Spec().KnowsItsError
	if usesSymmetry {
		truth.Symmetrize(c.Setup)
	}
	rows, err := x.against(o, comparison, c, truth)
	if err != nil {
		return nil, err
	}
	rows[0].ReferenceSeconds = truth.Seconds
	rows = append(rows, rows[0].Yardstick(score.ByOneRealization, score.Sampling(c.Plan, truth.Moments, halves(c))))
	if comparison == score.Between { // which the dataset does not have
		return rows, nil
	}
	own, err := x.Moments(c)
	if err != nil {
		return nil, err
	}
	if usesSymmetry {
		own.Symmetrize(c.Setup)
	}
	return append(rows, rows[0].Yardstick(score.BySampling, score.Moments(c.Plan, own, truth.Moments))), nil
}

// replayTrials judges a kind that follows eddies, on the first realizations of every case. The
// function logs gives the logs to follow, by the ending of their comparison's name.
func replayTrials(x *Examination, logs func(recorded []solver.Eddy) map[string][]solver.Eddy) []Trial {
	var trials []Trial
	x.eachCase(func(comparison string, index int) {
		for realization := range x.Learnt {
			trials = append(trials, func(o *Operator) ([]score.Row, error) {
				c := x.Case(index)
				truth, recorded, err := x.Realization(c, realization)
				if err != nil {
					return nil, err
				}
				var rows []score.Row
				for ending, log := range logs(recorded) {
					more, err := x.replay(o, comparison+ending, c, log, truth)
					if err != nil {
						return nil, err
					}
					rows = append(rows, more...)
				}
				return rows, nil
			})
		}
	})
	return trials
}

// replay follows a log with the model, and with exact diffusion.
func (x *Examination) replay(
	o *Operator, comparison string, c Case, log []solver.Eddy, truth statistics.Trajectory,
) ([]score.Row, error) {
	var rows []score.Row
	advancers := map[string]solver.Advancer{score.ByModel: o.Advancer(c), score.ByExactDiffusion: c.Euler()}
	for method, advancer := range advancers {
		start := time.Now()
		got, err := o.Kind.Replay(c, advancer, log)
		seconds := time.Since(start).Seconds()
		if err != nil {
			return nil, err
		}
		if !got.Finite() {
			return nil, Diverged(x.Describe(c))
		}
		errors := score.Realization(c.Plan, got, truth)
		rows = append(rows, score.Row{
			Comparison: comparison, Method: method, Case: c.Index, Errors: errors, Seconds: seconds,
		})
	}
	return rows, nil
}
