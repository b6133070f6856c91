package configs

import (
	"slices"
	"strings"

	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
)

// Limits on the size of a run.
const (
	MaxCases        = 1_000_000
	MaxPoints       = 1_000_001
	MaxRealizations = 1_000_000_000
	MaxValues       = 1 << 26 // of one realization: fields × points × (snapshots + 1)
	MaxSumValues    = 1 << 30 // of one case
	MaxSamples      = 1 << 30 // of a time average, over all realizations
	MaxScalars      = 64
	MaxTableRows    = 20_000
	MaxCaseNumbers  = 300_000 // in sweep.cases, which config.toml must be able to hold
	maxFileBytes    = 8 << 20
)

// The keys that the code refers to.
const (
	flowKindKey      = "flow.kind"
	profileKey       = "flow.profile"
	afterKey         = "flow.after"
	scalarsKey       = "flow.scalars"
	gridKindKey      = "grid.kind"
	resolutionKey    = "grid.resolution"
	pointsKey        = "grid.points"
	lengthKey        = "grid.length"
	endKey           = "time.end"
	spinUpKey        = "time.spin_up"
	startKey         = "time.start"
	snapshotsKey     = "time.snapshots"
	streamKey        = "time.stream"
	betaKey          = "eddies.beta"
	haltonKey        = "sweep.halton"
	casesKey         = "sweep.cases"
	realizationsKey  = "ensemble.realizations"
	precisionKey     = "ensemble.precision"
	gatherKey        = "ensemble.gather"
	gatherTimesKey   = "ensemble.gather_times"
	fitDataKey       = "fit.data"
	epochsKey        = "training.epochs"
	surrogateKindKey = "surrogate.kind"
	// SeedKey chooses the random numbers, and no physics.
	SeedKey = "ensemble.seed"
	// KeepKey changes a dataset's size, and nothing that is learnt from it.
	KeepKey = "ensemble.keep"
)

// setting is one key of the schema.
type setting struct {
	key     string
	value   any // a pointer into the Config. One to a Sweep makes the setting a parameter
	rule    rule
	meaning string
}

func (s setting) section() string {
	section, _, _ := strings.Cut(s.key, ".")
	return section
}

func (s setting) isOfSurrogate() bool { return !slices.Contains(FitSections, s.section()) }

func (s setting) name() string { return s.key[strings.LastIndex(s.key, ".")+1:] }

// settings lists the keys that the config's flow has, in the order in which they are written.
func (c *Config) settings() []setting {
	return slices.Concat(c.flowSettings(), c.runSettings(), c.surrogateSettings(), c.fitSettings())
}

func (c *Config) flowSettings() []setting {
	kind := c.FlowKind()
	all := []setting{{flowKindKey, &c.Flow.Kind, oneOf(flows.Names()...), strings.Join(flows.Names(), ", ")}}
	for i, p := range kind.Parameters {
		allowed := positive
		if p.Low < p.High {
			allowed = between(p.Low, p.High)
		}
		all = append(all, setting{"flow." + p.Name, &c.Flow.Parameters[i], allowed, p.Meaning})
	}
	if kind.Table != flows.NoTable {
		file := &c.profileFile
		all = append(all,
			setting{profileKey, &c.Flow.Table, ownFormat, "initial profiles: a CSV file, or its columns"},
			setting{"flow.columns", &file.columns, ownFormat, "of that file, by heading or by number from 1"},
			setting{"flow.scales", &file.scales, ownFormat, "factors that bring its columns to SI"},
			setting{"flow.zone", &file.zone, between(0, 1e6), "which of its zones to read, from 1"})
	}
	all = append(all,
		setting{afterKey, &c.Flow.After, ownFormat, "another run's directory, whose last states to start from"},
		setting{"flow.components", &c.Flow.Components, between(2, 3), "velocity components: 2 (u, v) or 3 (u, v, w)"})
	if kind.WallDefaults != nil {
		for i, name := range model.VelocityNames {
			meaning := "its ends and its source, as in {walls = [0, 1], source = 0.5}"
			all = append(all, setting{"flow." + name, &c.Flow.Velocities[i], ownFormat, meaning})
		}
	}
	return append(all,
		setting{scalarsKey, &c.Flow.Scalars, ownFormat, `scalars, as in [{name = "dye", schmidt = 0.7}]`})
}

func (c *Config) runSettings() []setting {
	points := setting{pointsKey, &c.Grid.Points, wholeBetween(16, MaxPoints), "nodes on the line"}
	if c.FlowKind().Points != nil {
		points.rule.choices = []string{automatic}
		points.meaning += "; auto lets the flow choose them for each case"
	}
	engine := oneOf(uniformGrid, adaptiveGrid)
	all := []setting{{gridKindKey, &c.Grid.Kind, engine, "the engine: uniform, or adaptive for cells of any size"}, points}
	if c.IsAdaptive() {
		all[1].meaning = "nodes that the results are given on"
		all = append(all, setting{resolutionKey, &c.Grid.Resolution, between(0.25, 64), "2 halves the cells"})
	}
	if c.FlowKind().Units == nil {
		all = append(all, setting{lengthKey, &c.Grid.Length, positive, "of the line, m"})
	}
	t, e := &c.Time, &c.Eddies
	gatherable := statistics.Gatherable()
	stable := upTo(0.5, " (diffusion is unstable beyond)")
	return append(all, []setting{
		{startKey, &t.Start, zeroOrMore, "the flow's age at t = 0, which the β·t test counts from"},
		{endKey, &t.End, positive, "s, or the flow's own unit"},
		{spinUpKey, &t.SpinUp, zeroOrMore, "time averages begin after it"},
		{snapshotsKey, &t.Snapshots, snapshots, "outputs after the one at t = 0"},
		{"time.samples", &t.Samples, snapshots, "that time averages take from one snapshot to the next"},
		{streamKey, &t.Stream, ownFormat, "the end and the snapshots that an extended run began with"},
		{"time.diffusion_number", &t.DiffusionNumber, stable, "upper limit on ν·δt/Δy², which sets the time step"},

		{"eddies.c", &e.C, between(0, 1e6), "eddy rate; 0 turns eddies off"},
		{"eddies.z", &e.Z, zeroOrMore, "viscous penalty"},
		{betaKey, &e.Beta, positiveOrInf, "large-eddy suppression; inf turns it off"},
		{"eddies.alpha", &e.Alpha, between(0, 1), "share of its available energy that a component passes on"},
		{"eddies.max_size", &e.MaxSize, upTo(1, ""), "largest eddy, as a fraction of the line"},

		{haltonKey, &c.Sweep.Halton, between(0, MaxCases), "points of a Halton sample over the ranges without a count"},
		{casesKey, &c.Sweep.Cases, ownFormat, "a table of cases: a CSV file, or a list such as [{c = 5, z = 100}]"},

		{realizationsKey, &c.Ensemble.Realizations, between(1, MaxRealizations), "of each case"},
		{precisionKey, &c.Ensemble.Precision, ownFormat, "add realizations until the relative error is this; 0 adds none"},
		{SeedKey, &c.Ensemble.Seed, seed, "different seeds share no realization"},
		{KeepKey, &c.Ensemble.Keep, between(0, MaxRealizations), "realizations a case stored with their eddies"},
		{"ensemble.diagnostics", &c.Ensemble.Diagnostics, ownFormat, "also gather eddy fluxes, dissipation and counts"},
		{gatherKey, &c.Ensemble.Gather, oneOf(gatherable...), "any of " + strings.Join(gatherable, ", ")},
		{gatherTimesKey, &c.Ensemble.GatherTimes, zeroOrMore, "of PDFs, spectra and conditional means"},
		{"ensemble.bins", &c.Ensemble.Bins, between(2, 10_000), "of a PDF or a conditional mean"},
		{"ensemble.condition", &c.Ensemble.Condition, ownFormat, "the field that conditional means go by"},
	}...)
}

func (c *Config) surrogateSettings() []setting {
	s, t, e := &c.Surrogate, &c.Training, &c.Evaluation
	ensembleSize, caseCount := between(0, MaxRealizations), between(0, MaxCases)
	devices := oneOf("auto", "cpu", "cpu-graph", "cuda")
	all := []setting{
		{surrogateKindKey, (*string)(&s.Kind), oneOf(kinds.All()...), joinKinds(kinds.All())},
		{"surrogate.channels", &s.Channels, between(2, 1024), "width of the network"},
		{"surrogate.modes", &s.Modes, between(1, 4096), "Fourier modes kept"},
		{"surrogate.layers", &s.Layers, between(1, 64), "Fourier layers"},
		{"surrogate.kernel", &s.Kernel, smallOdd, "points that a layer's bypass sees"},
		{kinds.RealizationsKey, &s.Realizations, ensembleSize, "kept realizations a case to learn from"},
		{"surrogate.hold_out", &s.HoldOut, ownFormat, "cases left out of training, by their parameters"},
		{"surrogate.hold_out_fraction", &s.HoldOutFraction, between(0, 0.9), "share of all cases left out as well"},

		{epochsKey, &t.Epochs, between(1, 1e6), "passes over the samples"},
		{"training.batch", &t.Batch, between(1, 65536), "samples a step, over all ranks"},
		{"training.learning_rate", &t.LearningRate, positive, "Adam's, at the start of the cosine schedule"},
		{"training.seed", &t.Seed, seed, "of the initial weights and the order of the samples"},
		{kinds.ValidationKey, &t.Validation, between(0, 0.5), "share of the training cases that only choose the best epoch"},
		{kinds.RolloutKey, &t.RolloutShare, between(0, 1), "share of a batch that starts from the model's rollout"},
		{kinds.ResidualKey, &t.ResidualWeight, zeroOrMore, "weight of the PDE residual in the loss"},
		{"training.device", &t.Device, devices, "cpu, cpu-graph (GoMLX alone), cuda, or auto: any GPU that is ours"},
		{"training.tf32", &t.TF32, ownFormat, "let a GPU round the factors of matrix products to 10 bits, for speed"},

		{kinds.ConvergedKey, &e.Converged, ensembleSize, "realizations of a reference ensemble; 0 makes none"},
		{kinds.CasesKey, &e.Cases, caseCount, "most held-out cases that get a reference ensemble"},
		{kinds.BetweenKey, &e.Between, caseCount, "further cases, scattered over the training range, that get one"},
		{kinds.SampledKey, &e.Sampled, ensembleSize, "realizations that the model makes with its own eddies"},
	}
	for i := range all {
		if users := kinds.Using(all[i].key); len(users) > 0 {
			all[i].meaning += " (only for " + joinKinds(users) + ")"
		}
	}
	return all
}

func (c *Config) fitSettings() []setting {
	return []setting{
		{fitDataKey, &c.Fit.Data, ownFormat, "the measurements to fit"},
		{"fit.realizations", &c.Fit.Realizations, between(0, MaxRealizations), "the most to compute; 0 goes by the flow"},
	}
}

func joinKinds(some []kinds.Kind) string {
	return formatList(some, func(k kinds.Kind) string { return string(k) })
}

// everyKey lists the keys of all flows and both engines.
func everyKey() []string {
	var keys []string
	for _, name := range flows.Names() {
		for _, s := range newConfig(flows.Named(name).OnAdaptive(), "").settings() {
			if !slices.Contains(keys, s.key) {
				keys = append(keys, s.key)
			}
		}
	}
	return keys
}

// storedIn is the settings of some sections that are written with a run.
func (c *Config) storedIn(sections []string) []setting {
	return slices.DeleteFunc(c.settings(), func(s setting) bool {
		isUnused := s.isOfSurrogate() && !c.HasSurrogate() || s.section() == "fit" && !c.HasFit()
		return isUnused || slices.Contains(fileKeys, s.key) || !slices.Contains(sections, s.section())
	})
}
