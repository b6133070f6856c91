package kinds

import (
	"gonum.org/v1/gonum/floats"

	"eddyline/solver/statistics"
	"eddyline/surrogate/score"
)

// Realization is the article's scenario 1: a snapshot's increment, learnt from single realizations.
const Realization Kind = "realization"

func init() {
	defaults := ArticlesDefaults()
	defaults.Realizations, defaults.Epochs, defaults.RolloutShare = 32, 20, 0.25
	specs[Realization] = Spec{
		Defaults:     defaults,
		Keys:         []string{RealizationsKey, RolloutKey, ConvergedKey, CasesKey},
		LearnsDriven: true,
		SingleCase:   true,
		IsInput:      isNotInTheState,
		shape:        incrementShape,
		task:         realizationTask,
		predict:      predictByRollout,
		Trials:       realizationTrials,
		Evaluations:  oneRolloutEach,
	}
}

func realizationTask(m *Model, set TrainingSet, recipe Recipe) (Task, error) {
	series := make([]int, set.Realizations)
	for i := range series {
		series[i] = i
	}
	return m.incrementTask(set, series, recipe.RolloutShare)
}

func realizationTrials(x *Examination) []Trial {
	trials := referenceTrials(x)
	x.eachCase(func(_ string, index int) {
		trials = append(trials, func(o *Operator) ([]score.Row, error) { return realizationTrial(x, o, x.Case(index)) })
	})
	return trials
}

// realizationTrial judges a rollout against a fresh realization, and against the mean of those trained on.
func realizationTrial(x *Examination, o *Operator, c Case) ([]score.Row, error) {
	const articlesSeed = 12345
	fresh := statistics.NewTrajectory(c.Case, c.Snapshots+1)
	c.NewRunner(c.Euler()).Realize(c.Stream(articlesSeed).Branch("held out"), 0, fresh.Observe)

	mean := statistics.NewTrajectory(c.Case, c.Snapshots+1)
	for index := range x.Learnt {
		one, _, err := x.Realization(c, index)
		if err != nil {
			return nil, err
		}
		for field, values := range one.Fields {
			floats.AddScaled(mean.Fields[field], 1/float64(x.Learnt), values)
		}
	}
	all, err := x.Moments(c)
	if err != nil {
		return nil, err
	}
	predicted, many, err := x.predict(o, score.TrainingEnsemble, c)
	if err != nil {
		return nil, err
	}
	many.Errors = score.Moments(c.Plan, predicted, statistics.Moments{Mean: mean})
	single := score.Row{Comparison: score.OneRealization, Method: score.ByModel, Case: c.Index}
	single.Errors = score.Realization(c.Plan, predicted.Mean, fresh)
	return []score.Row{
		single, single.Yardstick(score.BySampling, score.Realization(c.Plan, mean, fresh)),
		many, many.Yardstick(score.BySampling, score.Sampling(c.Plan, all, float64(x.Learnt))),
	}, nil
}
