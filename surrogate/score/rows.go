package score

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The comparisons of metrics.json. docs/surrogates.md says what each is.
const (
	HeldOut          = "held_out"
	Training         = "training"
	HeldOutConverged = "held_out_converged"
	Between          = "between"
	HeldOutSampled   = "held_out_sampled"
	OneRealization   = "realization"
	TrainingEnsemble = "ensemble"
	RecomputedSigns  = "_recomputed_signs" // follows another's name
)

// The methods that are compared with the truth: the model, and the yardsticks.
const (
	ByModel          = "model"
	BySampling       = "sampling"
	ByOneRealization = "one_realization"
	ByInterpolation  = "interpolation"
	ByExactDiffusion = "exact_diffusion"
	// ByCoverage is no method: its rows hold the model's [Coverage].
	ByCoverage = "coverage"
)

// Row is the errors of one method in one case, or in one realization of it.
type Row struct {
	Comparison, Method string
	Case               int // those of evaluation.between follow the sweep's
	Errors             Errors
	Trial              int
	Seconds            float64    // of one core, for the model's prediction
	ReferenceSeconds   float64    // of one core, for the converged ensemble
	Eddies             [2]float64 // a realization: the model's own, and the solver's
	LeftOut            string     // if not empty, the row only says why its trial was not made
}

// Yardstick is the row of another method in the same comparison.
func (r Row) Yardstick(method string, errors Errors) Row {
	return Row{Comparison: r.Comparison, Method: method, Case: r.Case, Errors: errors}
}

func byMethod(a, b Row) int {
	return cmp.Or(cmp.Compare(a.Comparison, b.Comparison), cmp.Compare(a.Method, b.Method))
}

// OverCases averages the rows of each comparison and method.
func OverCases(rows []Row) []Row { return average(rows, byMethod) }

// OverRealizations averages the rows of each comparison, method and case.
func OverRealizations(rows []Row) []Row {
	return average(rows, func(a, b Row) int { return cmp.Or(byMethod(a, b), cmp.Compare(a.Case, b.Case)) })
}

// average merges the rows that compare as equal. It orders them first, so that the result does not
// depend on which rank made which.
func average(rows []Row, compare func(a, b Row) int) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(compare(a, b), cmp.Compare(a.Trial, b.Trial)) })
	var merged []Row
	for len(rows) > 0 {
		count := 1
		for count < len(rows) && compare(rows[0], rows[count]) == 0 {
			count++
		}
		merged = append(merged, mean(rows[:count]))
		rows = rows[count:]
	}
	return merged
}

func mean(rows []Row) Row {
	mean := rows[0].Yardstick(rows[0].Method, Errors{})
	having := map[string]float64{} // not every case has every quantity
	for _, r := range rows {
		for field, errors := range r.Errors {
			if having[field] == 0 {
				mean.Errors[field] = make([]float64, len(errors))
			}
			having[field]++
		}
	}
	count := float64(len(rows))
	for _, r := range rows {
		for field, errors := range r.Errors {
			floats.AddScaled(mean.Errors[field], 1/having[field], errors)
		}
		floats.AddScaled(mean.Eddies[:], 1/count, r.Eddies[:])
		mean.Seconds += r.Seconds / count
	}
	return mean
}

// Triple is an error at 25, 50 and 100 % of the end time.
type Triple = [3]float64

// Triples picks those times from each field's errors.
func (e Errors) Triples() map[string]Triple {
	all := map[string]Triple{}
	for field, values := range e {
		at := func(fraction float64) float64 {
			return values[max(1, int(math.Round(fraction*float64(len(values)-1))))]
		}
		all[field] = Triple{at(0.25), at(0.5), at(1)}
	}
	return all
}
