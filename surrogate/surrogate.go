// Package surrogate trains neural operators on ODT data, runs them and measures their errors.
// docs/surrogates.md describes each kind.
//
// It holds the one [Trainer], and joins its parts: the network in [fno], what each kind learns in
// [kinds], and the errors in [score]. This file names what most programs need of them. The package
// uses no files and no MPI: data and sums across ranks come as interfaces.
package surrogate

import (
	"eddyline/solver"
	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// The kinds of surrogate.
const (
	Realization = kinds.Realization
	Mean        = kinds.Mean
	Diffusion   = kinds.Diffusion
	Statistics  = kinds.Statistics
	Hybrid      = kinds.Hybrid
	Profiles    = kinds.Profiles
)

// The series of a case that are not realizations.
const (
	Means = kinds.Means
	RMS   = kinds.RMS
)

type (
	// Kind is a [kinds.Kind]: what a surrogate learns.
	Kind = kinds.Kind
	// Case is a [kinds.Case]: a plan of the solver with its named parameters.
	Case = kinds.Case
	// Model is a [kinds.Model]: a surrogate.
	Model = kinds.Model
	// TrainingSet is a [kinds.TrainingSet]: what a model may learn from.
	TrainingSet = kinds.TrainingSet
	// Address is a [kinds.Address]: the name of one profile of that set.
	Address = kinds.Address
	// Moments is a [statistics.Moments]: the mean and rms of an ensemble.
	Moments = statistics.Moments
)

// NewModel returns a model without weights for those training cases. Of shape it uses the width,
// modes, layers and kernel.
func NewModel(kind Kind, shape fno.Network, cases []Case) (*Model, error) {
	return kinds.NewModel(kind, shape, cases)
}

// MomentErrors compares statistics, as [score.Moments] does.
func MomentErrors(plan *solver.Plan, got, want Moments) score.Errors {
	return score.Moments(plan, got, want)
}
