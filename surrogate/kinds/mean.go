package kinds

// Mean is the article's scenario 2: a snapshot's increment, learnt from ensemble means.
const Mean Kind = "mean"

func init() {
	specs[Mean] = Spec{
		Defaults:     ArticlesDefaults(),
		Keys:         []string{ValidationKey, ConvergedKey, CasesKey, BetweenKey},
		LearnsDriven: true,
		IsInput:      isNotInTheState,
		shape:        incrementShape,
		task: func(m *Model, set TrainingSet, recipe Recipe) (Task, error) {
			return m.incrementTask(set, []int{Means}, recipe.RolloutShare)
		},
		predict:     predictByRollout,
		Trials:      momentTrials,
		Evaluations: oneRolloutEach,
	}
}
