package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"eddyline/solver/statistics"
	"eddyline/surrogate/score"
)

// This file words the names that the files have. A name that it lacks only loses its underscores.

var quantityWords = map[string]string{
	score.Magnitude: "|U|",
	"cells":         "mean number of cells",
	"density":       "mean density",
	"dissipation":   "dissipation of kinetic energy",
	"half_width":    "half-width",
	"nusselt":       "Nusselt number",
	"re_tau":        "friction Reynolds number",
	"skin_friction": "skin friction coefficient",
}

// fieldWords is for what follows a field's name, which has no underscore.
var fieldWords = map[string]string{
	"bin":                     "%s",
	"conditional_dissipation": "conditional dissipation of %s",
	"conditional_mean":        "conditional mean of %s",
	"dissipation":             "dissipation of %s",
	"favre_mean":              "Favre mean of %s",
	"favre_rms":               "Favre rms of %s",
	"flatness":                "flatness of %s",
	"flux":                    "flux of %s by eddies",
	"pdf":                     "probability density of %s",
	"rms":                     "rms of %s",
	"share":                   "share of the line in each bin of %s",
	"skewness":                "skewness of %s",
	"spectrum":                "spectrum of %s",
	"time_mean":               "time mean of %s",
	"time_rms":                "time-averaged rms of %s",
	"variance":                "variance of %s",
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func quantityInWords(name string) string {
	field, rest, _ := strings.Cut(name, "_")
	if pattern, found := fieldWords[rest]; found {
		return fmt.Sprintf(pattern, field)
	}
	if other, found := strings.CutSuffix(rest, "_covariance"); found {
		return fmt.Sprintf("covariance of %s and %s", field, other)
	}
	return cmp.Or(quantityWords[name], spaced(name))
}

var comparisonWords = map[string]string{
	score.HeldOut:          "the held-out cases",
	score.Training:         "the training cases",
	score.HeldOutConverged: "large reference ensembles",
	score.Between:          "large reference ensembles between the training cases",
	score.HeldOutSampled:   "the held-out cases, with the surrogate's own eddies",
	score.OneRealization:   "a fresh realization",
	score.TrainingEnsemble: "the mean of the realizations trained on",
}

func comparisonInWords(name string) string {
	if plain, found := strings.CutSuffix(name, score.RecomputedSigns); found {
		return comparisonInWords(plain) + ", with the eddies' signs recomputed"
	}
	return cmp.Or(comparisonWords[name], spaced(name))
}

var methodWords = map[string]string{
	score.BySampling:       "the data's own noise",
	score.ByOneRealization: "one realization",
	score.ByInterpolation:  "plain interpolation",
	score.ByExactDiffusion: "exact diffusion",
}

func methodInWords(name string) string { return cmp.Or(methodWords[name], spaced(name)) }

var costWords = map[string]string{
	"realization":            "one realization by the solver (core-s)",
	"dataset":                "the whole dataset (core-s)",
	"training":               "training, by the clock (s)",
	"training_core":          "training (core-s)",
	"gpu_compilation":        "compiling for the GPU (s)",
	"rollout":                "predicting one case (core-s)",
	"profile":                "predicting one time (core-s)",
	"sampled_realization":    "one realization by the surrogate (core-s)",
	"evaluation":             "judging the surrogate (core-s)",
	"speedup_realization":    "speed-up over one realization",
	"speedup_ensemble":       "speed-up over a case's ensemble",
	"speedup_equal_error":    "speed-up over an ensemble with the same error",
	"equivalent_ensemble":    "realizations that a prediction is worth",
	"break_even_predictions": "predictions that repay the data and the training",
}

func costInWords(name string) string { return cmp.Or(costWords[name], spaced(name)) }

func capitalized(text string) string {
	if rest, found := strings.CutPrefix(text, "rms "); found {
		return "The rms " + rest
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

var raisedPowers = strings.NewReplacer("2", "²", "3", "³", "4", "⁴")

// unitText raises a unit's powers, and is empty for a pure number.
func unitText(unit string) string {
	if unit == "1" {
		return ""
	}
	return raisedPowers.Replace(unit)
}

// ownUnit writes a unit with a flow's own units of length and speed, as in U³/h.
func ownUnit(unit statistics.Unit, length, speed string) string {
	var above, below []string
	add := func(symbol string, power int) {
		if max(power, -power) > 1 {
			symbol += fmt.Sprint(max(power, -power))
		}
		if power > 0 {
			above = append(above, symbol)
		} else if power < 0 {
			below = append(below, symbol)
		}
	}
	add(speed, -unit.Time)
	add(length, unit.Length+unit.Time)
	numerator := cmp.Or(strings.Join(above, "·"), "1")
	return strings.Join(append([]string{numerator}, below...), "/")
}

// withUnit follows a text with its unit, if it has one.
func withUnit(text, unit string) string {
	if unit == "" {
		return text
	}
	return text + " (" + unit + ")"
}

func followedBy(number, unit string) string { return strings.TrimSpace(number + " " + unit) }

var subscript = regexp.MustCompile(`_(.)`)

// lowered is a unit for a figure, which can show the subscript of u_τ.
func lowered(unit string) string { return subscript.ReplaceAllString(unit, "<sub>$1</sub>") }
