package configs

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Limits on the size of a run.
const (
	MaxCases        = 1_000_000
	MaxPoints       = 1_000_001
	MaxRealizations = 1_000_000_000
	MaxValues       = 1 << 26 // of one realization: fields × points × (snapshots + 1)
	MaxScalars      = 8
	MaxTableRows    = 20_000
	maxFileBytes    = 8 << 20
)

// setting is one key of the schema.
type setting struct {
	key     string
	value   any // a pointer into the Config
	rule    rule
	units   string // for parameters that can be swept
	meaning string
}

func (s setting) section() string { return strings.Split(s.key, ".")[0] }
func (s setting) name() string    { return strings.Split(s.key, ".")[1] }

// rule is the values that a setting accepts.
type rule struct {
	wanted  string
	accepts func(float64) bool
	choices []string
}

func between(low, high float64) rule {
	return rule{wanted: fmt.Sprintf("from %s to %s", formatNumber(low), formatNumber(high)), accepts: func(x float64) bool { return x >= low && x <= high }}
}

func upTo(high float64, reason string) rule {
	return rule{wanted: "above 0 and at most " + formatNumber(high) + reason, accepts: func(x float64) bool { return x > 0 && x <= high }}
}

func oneOf(choices ...string) rule { return rule{choices: choices} }

var (
	// Physical values stay far enough from float64's limits that their squares do too.
	positive      = rule{wanted: "positive (1e-15 to 1e15)", accepts: between(1e-15, 1e15).accepts}
	zeroOrMore    = rule{wanted: "zero or positive (to 1e15)", accepts: between(0, 1e15).accepts}
	positiveOrInf = rule{wanted: "positive, or inf", accepts: func(x float64) bool { return positive.accepts(x) || math.IsInf(x, 1) }}
	seed          = between(0, 1e15)
)

// kindPresets names the preset whose network and training are the defaults for each kind.
var kindPresets = map[string]string{
	"realization": "scenario1", "mean": "scenario2", "diffusion": "scenario3", "statistics": "statistics", "hybrid": "hybrid",
}

// onlyFor names the flows that have a key. Other keys belong to all.
var onlyFor = map[string][]string{
	"flow.velocity": {"jet", "mixing-layer"}, "flow.width": {"jet", "mixing-layer"}, "flow.viscosity": {"jet", "mixing-layer", "profile"},
	"flow.re_tau": {"channel"}, "flow.profile": {"profile"}, "grid.length": {"jet", "mixing-layer", "profile"},
	"flow.columns": {"profile"}, "flow.scales": {"profile"}, "flow.zone": {"profile"},
}

func (c *Config) has(s setting) bool {
	return onlyFor[s.key] == nil || slices.Contains(onlyFor[s.key], c.Flow.Kind)
}

// stores reports whether a setting is written with a run, and so compared with an earlier run's.
func (c *Config) stores(s setting) bool {
	return c.has(s) && !slices.Contains(fileKeys, s.key)
}

func (c *Config) settings() []setting {
	return []setting{
		{"flow.kind", &c.Flow.Kind, oneOf("jet", "mixing-layer", "channel", "profile"), "", "jet, mixing-layer, channel or profile"},
		{"flow.velocity", &c.Flow.Velocity, positive, "m/s", "U, m/s. A list or range sweeps it"},
		{"flow.width", &c.Flow.Width, positive, "m", "D, m. May be swept"},
		{"flow.viscosity", &c.Flow.Viscosity, positive, "m2/s", "kinematic viscosity, m²/s. May be swept"},
		{"flow.re_tau", &c.Flow.ReTau, between(1, 1e5), "1", "friction Reynolds number. May be swept"},
		{"flow.profile", &c.Flow.Table, rule{}, "", "initial profiles: a CSV file, or its columns"},
		{"flow.columns", &c.profileFile.columns, rule{}, "", "of that file, by heading or by number from 1"},
		{"flow.scales", &c.profileFile.scales, rule{}, "", "factors that bring its columns to SI"},
		{"flow.zone", &c.profileFile.zone, between(0, 1e6), "", "which of its zones to read, from 1"},
		{"flow.components", &c.Flow.Components, between(2, 3), "", "velocity components: 2 (u, v) or 3 (u, v, w)"},
		{"flow.scalars", &c.Flow.Scalars, rule{}, "", `passive scalars, as in [{name = "dye", schmidt = 0.7, profile = "flow"}]`},

		{"grid.points", &c.Grid.Points, between(16, MaxPoints), "", "nodes on the line"},
		{"grid.length", &c.Grid.Length, positive, "", "of the line, m"},

		{"time.end", &c.Time.End, positive, "", "s"},
		{"time.spin_up", &c.Time.SpinUp, zeroOrMore, "", "time averages begin after it, s"},
		{"time.snapshots", &c.Time.Snapshots, between(1, 1e6), "", "outputs after the one at t = 0"},
		{"time.diffusion_number", &c.Time.DiffusionNumber, upTo(0.5, " (diffusion is unstable beyond)"), "", "upper limit on ν·δt/Δy², which sets the time step"},

		{"eddies.c", &c.Eddies.C, between(0, 1e6), "1", "eddy rate; 0 turns eddies off. May be swept"},
		{"eddies.z", &c.Eddies.Z, zeroOrMore, "1", "viscous penalty. May be swept"},
		{"eddies.beta", &c.Eddies.Beta, positiveOrInf, "1", "large-eddy suppression; inf turns it off. May be swept"},
		{"eddies.alpha", &c.Eddies.Alpha, between(0, 1), "", "share of its available energy that a component passes on"},
		{"eddies.max_size", &c.Eddies.MaxSize, upTo(1, ""), "", "largest eddy, as a fraction of the points"},

		{"sweep.halton", &c.Sweep.Halton, between(0, MaxCases), "", "points of a Halton sample over the ranges that have no count"},

		{"ensemble.realizations", &c.Ensemble.Realizations, between(1, MaxRealizations), "", "of each case"},
		{"ensemble.seed", &c.Ensemble.Seed, seed, "", "different seeds share no realization"},
		{"ensemble.keep", &c.Ensemble.Keep, between(0, MaxRealizations), "", "realizations a case stored with their eddies; statistics use all"},
		{"ensemble.diagnostics", &c.Ensemble.Diagnostics, rule{}, "", "also gather eddy fluxes, dissipation, and eddy sizes and places"},

		{"surrogate.kind", &c.Surrogate.Kind, oneOf("realization", "mean", "diffusion", "statistics", "hybrid"), "", "realization, mean, diffusion, statistics or hybrid"},
		{"surrogate.channels", &c.Surrogate.Channels, between(2, 1024), "", "width of the network"},
		{"surrogate.modes", &c.Surrogate.Modes, between(1, 4096), "", "Fourier modes kept"},
		{"surrogate.layers", &c.Surrogate.Layers, between(1, 64), "", "Fourier layers"},
		{"surrogate.kernel", &c.Surrogate.Kernel, rule{wanted: "odd, from 1 to 63", accepts: func(x float64) bool { return math.Mod(x, 2) == 1 && x < 64 }}, "", "points that a layer's bypass sees"},
		{"surrogate.realizations", &c.Surrogate.Realizations, between(0, MaxRealizations), "", "learnt from, of each case, by the kinds realization, diffusion and hybrid"},
		{"surrogate.hold_out", &c.Surrogate.HoldOut, rule{}, "", "cases left out of training, by their parameters"},
		{"surrogate.hold_out_fraction", &c.Surrogate.HoldOutFraction, between(0, 0.9), "", "share of all cases left out as well"},

		{"training.epochs", &c.Training.Epochs, between(1, 1e6), "", "passes over the samples"},
		{"training.batch", &c.Training.Batch, between(1, 65536), "", "samples a step, over all ranks"},
		{"training.learning_rate", &c.Training.LearningRate, positive, "", "Adam's, at the start of the cosine schedule"},
		{"training.seed", &c.Training.Seed, seed, "", "of the initial weights and the order of the samples"},
		{"training.rollout_share", &c.Training.RolloutShare, between(0, 1), "", "kind realization: share of a batch that starts from the model's rollout"},
		{"training.residual_weight", &c.Training.ResidualWeight, zeroOrMore, "", "kind diffusion: weight of the PDE residual in the loss"},
		{"training.device", &c.Training.Device, oneOf("auto", "cpu", "cpu-graph", "cuda"), "", "cpu, cpu-graph (GoMLX alone), cuda, or auto: a workstation's GPU, or those that SLURM has granted"},
		{"training.tf32", &c.Training.TF32, rule{}, "", "let a GPU round the factors of matrix products to 10 bits, for speed"},

		{"evaluation.converged", &c.Evaluation.Converged, between(0, MaxRealizations), "", "realizations of a reference ensemble; 0 makes none"},
		{"evaluation.cases", &c.Evaluation.Cases, between(0, MaxCases), "", "most held-out cases that get a reference ensemble"},
		{"evaluation.between", &c.Evaluation.Between, between(0, MaxCases), "", "kinds mean and statistics: further cases, scattered over the training range, that get one"},
		{"evaluation.sampled", &c.Evaluation.Sampled, between(0, MaxRealizations), "", "kind hybrid: realizations that it makes with its own eddies"},
	}
}

// settingsIn is the settings of some sections. Without a surrogate only the data's count.
func (c *Config) settingsIn(sections []string) []setting {
	return slices.DeleteFunc(c.settings(), func(s setting) bool {
		lacksSurrogate := c.Surrogate.Kind == "" && !slices.Contains(DataSections, s.section())
		return !c.stores(s) || !slices.Contains(sections, s.section()) || lacksSurrogate
	})
}
