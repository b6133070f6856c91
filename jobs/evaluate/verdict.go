package evaluate

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"eddyline/io/metrics"
	"eddyline/surrogate/score"
)

// convergedComparison is the one with reference ensembles that the model's worth goes by.
func convergedComparison(m *metrics.Metrics) string {
	if m.Errors[score.HeldOutConverged] != nil {
		return score.HeldOutConverged
	}
	return score.Between
}

func percent(errors metrics.ByField, field string) float64 {
	triple := errors[field]
	return 100 * stat.Mean(triple[:], nil)
}

// grade takes an error in percent.
func grade(miss float64) string {
	switch {
	case miss <= 2:
		return "good"
	case miss <= 6:
		return "rough"
	}
	return "poor"
}

// verdict says in words what the metrics do in numbers.
func verdict(m *metrics.Metrics) string {
	comparison := convergedComparison(m)
	if m.Errors[comparison] == nil {
		comparison = score.HeldOut
	}
	if m.Errors[comparison] == nil {
		return "The surrogate has not been judged on unseen cases: hold some out, or set evaluation.between."
	}
	var sentences []string
	add := func(format string, arguments ...any) {
		sentences = append(sentences, fmt.Sprintf(format, arguments...))
	}
	miss, yardsticks := percent(m.Errors[comparison], "u"), m.Yardsticks[comparison]
	if noisy := yardsticks[score.BySampling]; noisy != nil && comparison == score.HeldOut {
		noise := percent(noisy, "u")
		add("The surrogate is %s: on unseen cases its u is off by %.2g %%, and the data's own noise is %.2g %%.",
			grade(math.Sqrt(max(miss*miss-noise*noise, noise*noise/9))), miss, noise) // less would be lost in that noise
	} else {
		add("The surrogate is %s: on unseen cases its u is off by %.2g %%.", grade(miss), miss)
	}
	if plain := yardsticks[score.ByInterpolation]; plain != nil {
		add("Plain interpolation between the same cases is off by %.2g %%.", percent(plain, "u"))
	}
	if equivalent, isKnown := m.Worth["equivalent_ensemble"]; isKnown {
		add("A prediction is worth %.0f realizations.", equivalent)
		if cases, pays := m.Worth["break_even_predictions"]; pays {
			add("It is %s times as fast as those, and has repaid its data and training after %.0f cases.",
				metrics.Figure(m.Worth["speedup_equal_error"]), cases)
		} else {
			add("The solver makes those sooner, so it never repays its training.")
		}
	} else if speedup, isKnown := m.Worth["speedup_realization"]; isKnown && m.Kind.NeedsEddies() && speedup < 1 {
		add("The solver is exact and %s times as fast, so it never repays its training.", metrics.Figure(1/speedup))
	}
	return strings.Join(sentences, " ")
}
