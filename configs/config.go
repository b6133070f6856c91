// Package configs reads, checks and writes Eddyline's settings, and turns them into the solver's
// cases. docs/configuration.md lists them. Each flow and each kind of surrogate brings its own defaults.
package configs

import (
	"fmt"
	"slices"

	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/surrogate/kinds"
)

// Config is every setting of a run. schema.go gives each one's key, meaning and limits.
type Config struct {
	Flow struct {
		Kind       string
		Parameters []Sweep // those of the kind, in its order
		Table      Table
		After      *Config // nil unless the run goes on from another
		Components int
		Velocities [model.MaxComponents]Conditions
		Scalars    []Scalar
	}
	Grid struct {
		Kind       string
		Points     Sweep // not set if the flow chooses them
		Length     Sweep
		Resolution Sweep // of the adaptive engine
	}
	Time struct {
		Start, End, SpinUp, DiffusionNumber Sweep
		Snapshots, Samples                  int
		Stream                              model.Timeline
	}
	Eddies struct{ C, Z, Beta, Alpha, MaxSize Sweep }
	Sweep  struct {
		Halton int
		Cases  CaseTable
	}
	Ensemble struct {
		Realizations, Keep int
		Seed               Sweep
		Precision          Precision
		Diagnostics        bool
		Gather             []string
		GatherTimes        []float64
		Bins               int
		Condition          fieldName
	}

	Surrogate struct {
		Kind                            kinds.Kind // empty to simulate only
		Channels, Modes, Layers, Kernel int
		Realizations                    int
		HoldOut                         []Point
		HoldOutFraction                 float64
	}
	Training struct {
		Epochs, Batch, Seed      int
		LearningRate, Validation float64
		kinds.Recipe
		Device string
		TF32   bool
	}
	Evaluation struct{ Converged, Cases, Between, Sampled int }

	Fit struct {
		Data         []Measurement // none unless there is something to fit
		Realizations int
	}

	// Notes says what was chosen for the user, or done to their data.
	Notes []string

	profileFile profileFile // empty once the file has been read
}

// Point gives parameters their values, by name.
type Point map[string]float64

// The sections of a config, by what depends on them.
var (
	DataSections  = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble"}
	ModelSections = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble", "surrogate", "training"}
	FitSections   = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble", "fit"}
	AllSections   = slices.Concat(ModelSections, []string{"evaluation", "fit"})
)

// defaultFlow is that of a config which names none.
const defaultFlow = "jet"

// FlowKind describes the config's flow, on its engine.
func (c *Config) FlowKind() flows.Kind {
	if c.IsAdaptive() {
		return flows.Named(c.Flow.Kind).OnAdaptive()
	}
	return flows.Named(c.Flow.Kind)
}

// HasSurrogate reports whether there is anything to train.
func (c *Config) HasSurrogate() bool { return c.Surrogate.Kind != "" }

// HasFit reports whether there are measurements to fit.
func (c *Config) HasFit() bool { return c.Fit.Data != nil }

func (c *Config) note(format string, arguments ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, arguments...))
}

// NeedsRealizations reports whether the surrogate learns from kept realizations.
func (c *Config) NeedsRealizations() bool { return c.Surrogate.Kind.Uses(kinds.RealizationsKey) }

// newConfig returns the defaults of a flow, and of a kind of surrogate or none.
func newConfig(flow flows.Kind, surrogate kinds.Kind) *Config {
	c := &Config{}
	c.Flow.Kind = flow.Name
	for _, parameter := range flow.Parameters {
		c.Flow.Parameters = append(c.Flow.Parameters, List(parameter.Default))
	}
	d := flow.Defaults
	if flow.Points == nil {
		c.Grid.Points = List(float64(d.Points))
	}
	c.Grid.Kind, c.Grid.Length = uniformGrid, List(d.Length)
	if d.IsAdaptive() {
		c.Grid.Kind, c.Grid.Resolution = adaptiveGrid, List(d.Resolution)
	}
	c.Time.End, c.Time.SpinUp, c.Time.Snapshots = List(d.End), List(d.SpinUp), d.Snapshots
	c.Time.Start, c.Time.Samples = List(d.Age), max(1, d.Gathering.Samples)
	c.setConstants(d)
	c.Ensemble.Realizations, c.Ensemble.Diagnostics = flow.Realizations, d.Diagnostics
	c.Ensemble.Seed, c.Ensemble.Keep = List(20000), 1
	c.Ensemble.Bins = model.DefaultBins

	network := kinds.ArticlesDefaults()
	if surrogate.Spec().Trials != nil {
		network = surrogate.Spec().Defaults
	}
	s, t := &c.Surrogate, &c.Training
	s.Channels, s.Modes, s.Layers, s.Kernel = network.Channels, network.Modes, network.Layers, network.Kernel
	s.Realizations = network.Realizations
	t.Epochs, t.Batch, t.LearningRate, t.Recipe = network.Epochs, network.Batch, network.LearningRate, network.Recipe
	t.Validation, t.Device = network.Validation, "auto"
	c.Evaluation.Converged, c.Evaluation.Cases = 10000, 8
	if d.SpinUp > 0 { // one realization of a steady flow is itself a long average, and as costly
		c.Evaluation.Converged = 32
	}
	c.Evaluation.Between, c.Evaluation.Sampled = network.Between, network.Sampled
	return c
}

// setConstants takes from a case the settings that were calibrated together.
func (c *Config) setConstants(from model.Case) {
	c.Flow.Components, c.Time.DiffusionNumber = from.Components, List(from.DiffusionNumber)
	e := &c.Eddies
	e.C, e.Z, e.Beta = List(from.C), List(from.Z), List(from.Beta)
	e.Alpha, e.MaxSize = List(from.Alpha), List(from.MaxSize)
}
