// Package configs reads, checks and writes Eddyline's settings. docs/configuration.md lists them.
package configs

// Config is every setting of a run. schema.go gives each one's key, meaning and limits.
type Config struct {
	Flow struct {
		Kind                              string
		Velocity, Width, Viscosity, ReTau Sweep
		Table                             Table
		Scalars                           []Scalar
		Components                        int
	}
	Grid struct {
		Points int
		Length float64
	}
	Time struct {
		End, SpinUp     float64
		Snapshots       int
		DiffusionNumber float64
	}
	Eddies struct {
		C, Z, Beta     Sweep
		Alpha, MaxSize float64
	}
	Sweep    struct{ Halton int }
	Ensemble struct {
		Realizations, Seed, Keep int
		Diagnostics              bool
	}

	Surrogate struct {
		Kind                            string // empty to simulate only
		Channels, Modes, Layers, Kernel int
		Realizations                    int
		HoldOut                         []Point
		HoldOutFraction                 float64
	}
	Training struct {
		Epochs, Batch, Seed                        int
		LearningRate, RolloutShare, ResidualWeight float64
		Device                                     string
		TF32                                       bool
	}
	Evaluation struct{ Converged, Cases, Between, Sampled int }

	profileFile profileFile // empty once the file has been read
}

// Scalar is a passive scalar. Its profile is "flow", "step", "linear" or "table".
type Scalar struct {
	Name, Profile string
	Schmidt       float64
}

// Point gives parameters their values, by name.
type Point map[string]float64

// Default is the article's jet, without a surrogate.
func Default() *Config {
	c := &Config{}
	c.Flow.Kind, c.Flow.Components = "jet", 2
	c.Flow.Velocity, c.Flow.Width, c.Flow.Viscosity = List(10), List(0.01), List(4e-5)
	c.Flow.ReTau = List(587.19)
	c.Grid.Points, c.Grid.Length = 1001, 0.15
	c.Time.End, c.Time.Snapshots, c.Time.DiffusionNumber = 0.1, 100, 0.25
	c.Eddies.C, c.Eddies.Z, c.Eddies.Beta, c.Eddies.Alpha, c.Eddies.MaxSize = List(10), List(40), List(1), 0.5, 1
	c.Ensemble.Realizations, c.Ensemble.Seed, c.Ensemble.Keep = 40, 20000, 1

	c.Surrogate.Channels, c.Surrogate.Modes, c.Surrogate.Layers, c.Surrogate.Kernel = 64, 32, 4, 1
	c.Training.Epochs, c.Training.Batch, c.Training.LearningRate, c.Training.Device = 40, 32, 1e-3, "auto"
	c.Evaluation.Converged, c.Evaluation.Cases = 10000, 8
	return c
}

// The sections of a config, by what depends on them.
var (
	DataSections  = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble"}
	ModelSections = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble", "surrogate", "training"}
	AllSections   = []string{"flow", "grid", "time", "eddies", "sweep", "ensemble", "surrogate", "training", "evaluation"}
)
