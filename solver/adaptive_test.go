package solver

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func onCells(c Case) Case { return atResolution(c, 1) }

func atResolution(c Case, resolution float64) Case {
	c.Resolution, c.DiffusionNumber = resolution, 0.45
	c.Stretch = c.SuitableStretch()
	return c
}

func heatedPipe() Case {
	c := flows.NewPipe(250)
	c.End, c.SpinUp, c.Snapshots, c.Points, c.Diagnostics = 260, 60, 26, 101, true
	c.Gathering.Samples = 20
	c.Scalars = []Scalar{{
		Name: "heat", Schmidt: 0.7, Initial: func(float64) float64 { return 0 }, Shape: "zero",
		Conditions: model.Walls(0, 0, model.Source{Rate: 3}),
	}}
	return onCells(c)
}

// hotJet is a small round jet whose density is a third of that around it.
func hotJet() Case {
	c := flows.NewRoundJet()
	jet := flows.RoundJet{Velocity: 8, Diameter: 0.02, CoFlow: 0.05}
	c.Flow, c.Length, c.End, c.Snapshots, c.Points, c.Diagnostics = jet, 0.8, 0.3, 6, 101, true
	c.Scalars = []Scalar{{
		Name: "heat", Schmidt: 0.7, Shape: "jet", Exponents: model.Exponents{Density: -1, Viscosity: 0.7},
		Initial: func(y float64) float64 { return 1 + 2*(jet.Initial(0, y)-jet.CoFlow)/jet.Velocity },
	}}
	return onCells(c)
}

func quantitiesOf(sums *Sums) func(name string) []float64 {
	var e statistics.Ensemble
	e.Set(sums)
	return func(name string) []float64 { return statistics.Named(e.Setup, name).Of(&e) }
}

func TestAdaptiveRealizationDependsOnNoNodeOrStatistic(t *testing.T) {
	for _, c := range []Case{heatedPipe(), hotJet()} {
		c.End, c.SpinUp = c.End/c.Length/4, 0
		other := c
		other.Points, other.Diagnostics = 64, false
		other.Gathering = model.Gathering{Statistics: statistics.Gatherable(), Samples: 3}
		logOf := func(c Case) []Eddy {
			plan := mustPlan(t, c)
			return plan.NewRunner(nil).Realize(c.Stream(1), 0, ignore)
		}
		if log := logOf(c); len(log) < 5 || !slices.Equal(log, logOf(onCells(other))) {
			t.Errorf("%v: its %d eddies differ", c.Flow, len(log))
		}
	}
}

// In the steady state the walls take what the sources give, the stress is linear, and the work is dissipated.
func TestPipeKeepsItsBalances(t *testing.T) {
	plan := mustPlan(t, heatedPipe())
	sums := ensemble(plan, 1, 0, 4)
	of, y := quantitiesOf(sums), plan.Y()
	var e statistics.Ensemble
	e.Set(sums)
	u, flux, bulk := of("u_time_mean"), of("u_flux_time_mean"), of("bulk_velocity")[0]
	quarter, _ := slices.BinarySearch(y, 0.5)
	stress := flux[quarter] - plan.Viscosity*(u[quarter+1]-u[quarter-1])/(y[quarter+1]-y[quarter-1])
	carried := floats.MulTo(make([]float64, len(u)), u, of("heat_time_mean"))
	for name, ratio := range map[string]float64{
		"wall stress": e.WallStress(), "wall flux": e.MeanInflow(3, model.Lower)/-3 + e.MeanInflow(3, model.Upper)/-3,
		"stress": stress / y[quarter], "dissipation": plan.LineMean(of("dissipation_time_mean")) / (2 * bulk),
		"Nusselt number": of("nusselt")[0] / (1.5 * 2 * 250 * 0.7 * bulk / plan.LineMean(carried)),
		"eddies by size": floats.Sum(of("eddies_by_size")) / floats.Sum(of("eddies_by_place")),
	} {
		if !(math.Abs(ratio-1) < 0.05) {
			t.Errorf("the %s is %.3f of what it should be", name, ratio)
		}
	}
}

func TestFavreStatisticsAreThoseOfTheRealizations(t *testing.T) {
	plan := mustPlan(t, hotJet())
	sums, runner := plan.NewSums(nil), plan.NewRunner(nil)
	const snapshot, node = 4, 48
	var densities, speeds []float64
	for i := range 8 {
		sums.Finish(runner.Realize(plan.Stream(1), i, func(at int, line *Line) {
			sums.Observe(at, line)
			if at == snapshot {
				densities, speeds = append(densities, 1/line.Fields[3][node]), append(speeds, line.Fields[0][node])
			}
		}))
	}
	of := quantitiesOf(sums)
	mean, rms := stat.PopMeanStdDev(speeds, densities)
	for name, want := range map[string]float64{
		"density_mean": stat.Mean(densities, nil), "u_favre_mean": mean, "u_favre_rms": rms,
	} {
		if got := of(name)[snapshot*plan.Points+node]; !(math.Abs(got/want-1) < 1e-5) {
			t.Errorf("%s is %v, not %v", name, got, want)
		}
	}
	if math.Abs(mean/stat.Mean(speeds, nil)-1) < 1e-3 || sums.Unfit().Status != Valid {
		t.Errorf("the plain mean is the Favre mean, or the case is invalid: %v", sums.Unfit())
	}
}

// Nodes that are far wider than the cells must still give the cells' dissipation.
func TestConditionalDissipationComesFromTheCells(t *testing.T) {
	c := defaultJet()
	c.Points, c.Snapshots, c.End, c.Length, c.Diagnostics = 41, 50, 0.05, 0.1, true
	likeU := func(y float64) float64 { return c.Flow.Initial(0, y) }
	c.Scalars = []Scalar{{Name: "dye", Schmidt: 1, Shape: "u", Initial: likeU}}
	c.Gathering = model.Gathering{Statistics: []string{"conditional"}, At: []int{10, 20, 30, 40}}
	plan := mustPlan(t, onCells(c))
	of, got, want := quantitiesOf(ensemble(plan, 1, 0, 30)), 0.0, 0.0
	for i, share := range of("dye_share") {
		if share > 0 {
			got += share * of("dye_conditional_dissipation")[i]
		}
	}
	for _, snapshot := range c.Gathering.At {
		both := of("dye_dissipation")[snapshot*c.Points:]
		want += (plan.LineMean(both[:c.Points]) + plan.LineMean(both[c.Points:][:c.Points])) / 2
	}
	if !(math.Abs(got/want-1) < 0.25) {
		t.Errorf("it is %g, and the accounts give %g", got, want)
	}
}

func TestCaseGoesOnFromEitherEngine(t *testing.T) {
	nodes := defaultJet()
	nodes.End, nodes.Snapshots = 0.02, 2
	for _, pair := range [][2]Case{{nodes, onCells(nodes)}, {onCells(nodes), nodes}, {onCells(nodes), onCells(nodes)}} {
		first, second := pair[0], pair[1]
		second.After = &model.Earlier{Case: first, Stream: first.Stream(1)}
		var before, after history
		plan := mustPlan(t, first)
		plan.NewRunner(plan.Euler()).Realize(first.Stream(1), 2, before.observe)
		plan = mustPlan(t, second)
		plan.NewRunner(plan.Euler()).Realize(second.Stream(1), 2, after.observe)
		if gap := relativeError(after[0][0], before[2][0]); !(gap < 0.01) || relativeError(after[0][0], before[0][0]) < 0.1 {
			t.Errorf("resolutions %g and %g: the states differ by %.2g", first.Resolution, second.Resolution, gap)
		}
	}
}

func TestImpossibleAdaptiveCasesNameTheSetting(t *testing.T) {
	for setting, change := range map[string]func(c *Case){
		"flow.co_flow":    func(c *Case) { c.Flow = flows.RoundJet{Velocity: 8, Diameter: 0.02, CoFlow: -0.1} },
		"schmidt of heat": func(c *Case) { c.Scalars[0].Schmidt = 1e9 },
		"grid.resolution": func(c *Case) { c.Viscosity = 1e-12 },
		"eddies.z":        func(c *Case) { c.Z = 0 },
		"grid.kind":       func(c *Case) { c.Resolution, c.Stretch = 0, 0 },
		"initial_offset":  func(c *Case) { c.Scalars[0].Initial = func(y float64) float64 { return y } },
		"must be equal":   func(c *Case) { c.Scalars[0].Conditions = model.Walls(1, 2) },
	} {
		c := hotJet()
		change(&c)
		if _, err := NewPlan(c); err == nil || !strings.Contains(err.Error(), setting) {
			t.Errorf("want an error with %q, got %v", setting, err)
		}
	}
	cooled := hotJet()
	cooled.Scalars[0].Sources = []model.Source{{Rate: -100}}
	if fault := ensemble(mustPlan(t, cooled), 1, 0, 1).Unfit(); fault.Status != model.NotPositive {
		t.Errorf("a gas that is cooled to zero has the fault %v", fault)
	}
}
