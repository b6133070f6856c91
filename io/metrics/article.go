package metrics

import (
	"eddyline/configs"
	"eddyline/surrogate/score"
)

// Article is what B. Goshayeshi, "Teaching neural operators the dynamics of One-Dimensional
// Turbulence" (2026), reports for one scenario. These figures are cited, not measured here.
type Article struct {
	Scenario string                  `json:"scenario"`
	Errors   map[string]score.Triple `json:"errors"` // of u, by comparison
	Costs    map[string]float64      `json:"costs"`  // seconds, on a laptop whose GPU did the training
}

var articles = []Article{
	{
		"scenario1",
		map[string]score.Triple{score.OneRealization: {0.254, 0.194, 0.253}, score.TrainingEnsemble: {0.165, 0.084, 0.140}},
		map[string]float64{"realization": 3.70, "dataset": 148, "training": 23.5, "rollout": 0.443},
	},
	{
		"scenario2",
		map[string]score.Triple{score.HeldOut: {0.117, 0.102, 0.083}, score.Training: {0.111, 0.106, 0.139}},
		map[string]float64{"realization": 3.74, "dataset": 1346, "training": 11.3, "rollout": 0.421},
	},
	{
		"scenario3",
		map[string]score.Triple{
			score.HeldOut: {0.071, 0.037, 0.028}, score.Training: {0.053, 0.046, 0.041},
			score.HeldOut + score.RecomputedSigns:  {0.071, 0.037, 0.028},
			score.Training + score.RecomputedSigns: {0.053, 0.046, 0.041},
		},
		map[string]float64{"realization": 3.77, "training": 64.4},
	},
}

// ArticleFor returns the scenario whose cases and kind of surrogate the settings have, or nil.
func ArticleFor(settings *configs.Config) *Article {
	sections := append([]string{"surrogate"}, configs.DataSections...)
	for _, article := range articles {
		preset, err := configs.Load(article.Scenario, nil, "")
		if err == nil && settings.Differences(preset, sections, configs.KeepKey, "ensemble.seed") == nil {
			return &article
		}
	}
	return nil
}
