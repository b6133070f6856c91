// Package kinds says what each kind of surrogate learns, in a file each: its samples and loss, how
// it predicts, the trials that judge it and what those cost. Each file registers a [Spec], which is
// all that the schema and the stages know of the kind.
package kinds

import (
	"maps"
	"slices"

	"eddyline/solver"
	"eddyline/solver/statistics"
)

// Kind is a value of surrogate.kind.
type Kind string

// Spec describes a kind.
type Spec struct {
	Defaults Defaults
	// Keys lists the settings that it uses, of those that not every kind does.
	Keys []string

	LearnsScalars  bool
	LearnsDriven   bool // flows whose velocities have walls or sources
	LearnsAdaptive bool // cases of that engine
	SingleCase     bool // it learns one case, and is judged on other realizations of that
	NeedsOwnGrid   bool // it runs the solver, so the cases must all compute on the dataset's grid
	// IsInput, if not nil, says which of the varying parameters its network gets as channels.
	IsInput func(parameter string) bool

	// AnyProfile says that it learns an operator on the initial u, and so serves flows that it has
	// not been trained on, on any grid.
	AnyProfile bool

	// KnowsItsError says that it gives expected errors, and the quantities that follow from moments.
	// It also uses the flow's symmetry, and so do its yardsticks.
	KnowsItsError bool
	PredictsRMS   bool
	AnyTime       bool // it predicts at any time, and not only at the snapshots
	MakesEddies   bool // it predicts by making realizations, with the solver's sampler

	design int // of new models
	// shape sets the network's points, inputs and outputs.
	shape func(m *Model, c Case)
	// fits, if not nil, is the error for a case that a trained model cannot answer for.
	fits func(m *Model, c Case) error
	// outlook gives what the expected errors at some times go by.
	outlook func(o *Operator, c Case, times []float64) []outlook
	task    func(m *Model, set TrainingSet, recipe Recipe) (Task, error)
	// predict is nil for a kind that learns diffusion alone, and has an advancer and a replay.
	predict  func(o *Operator, c Case, times []float64) statistics.Moments
	advancer func(o *Operator, c Case) solver.Advancer
	replay   func(c Case, advancer solver.Advancer, eddies solver.EddySource) statistics.Trajectory

	Trials func(x *Examination) []Trial
	// Evaluations is the number of times that the trials evaluate the network.
	Evaluations func(Size) float64
}

// Defaults is the settings that a config need not give.
type Defaults struct {
	Channels, Modes, Layers, Kernel int
	Realizations                    int
	Epochs, Batch                   int
	LearningRate, Validation        float64
	Recipe
	Between, Sampled int
	// Steps, if not nil, chooses the epochs from the realizations of all cases, for a sample a snapshot.
	Steps func(realizations float64) float64
}

// ArticlesDefaults is the article's network and training.
func ArticlesDefaults() Defaults {
	return Defaults{Channels: 64, Modes: 32, Layers: 4, Kernel: 1, Epochs: 40, Batch: 32, LearningRate: 1e-3}
}

// Size is what the cost of an evaluation depends on.
type Size struct {
	Cases, Snapshots, Components float64
	Realizations                 float64 // that are replayed of each case
	Sampled                      float64 // realizations that the model makes, in all
	Steps, Eddies                float64 // an interval, and a realization
}

// The settings that not every kind uses.
const (
	RealizationsKey = "surrogate.realizations"
	ValidationKey   = "training.validation"
	RolloutKey      = "training.rollout_share"
	ResidualKey     = "training.residual_weight"
	ConvergedKey    = "evaluation.converged"
	CasesKey        = "evaluation.cases"
	BetweenKey      = "evaluation.between"
	SampledKey      = "evaluation.sampled"
)

var specs = map[Kind]Spec{}

// All lists the kinds.
func All() []Kind { return slices.Sorted(maps.Keys(specs)) }

// Using lists the kinds that have a key among their [Spec.Keys].
func Using(key string) []Kind {
	return slices.DeleteFunc(All(), func(k Kind) bool { return !slices.Contains(specs[k].Keys, key) })
}

// Spec returns the zero Spec for an unknown kind.
func (k Kind) Spec() Spec { return specs[k] }

// Uses reports whether a setting has any effect on the kind.
func (k Kind) Uses(key string) bool {
	return slices.Contains(specs[k].Keys, key) || len(Using(key)) == 0
}

// NeedsEddies reports whether the kind learns diffusion alone, and so makes realizations.
func (k Kind) NeedsEddies() bool { return specs[k].advancer != nil }

// Replay follows an eddy log as a model of that kind does, advancing with the model's
// [Operator.Advancer] or, for comparison, with exact diffusion.
func (k Kind) Replay(c Case, advancer solver.Advancer, log []solver.Eddy) (statistics.Trajectory, error) {
	eddies, err := c.NewReplay(log)
	if err != nil {
		return statistics.Trajectory{}, err
	}
	return specs[k].replay(c, advancer, eddies), nil
}
