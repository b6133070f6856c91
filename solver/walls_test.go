package solver

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/flows"
	"eddyline/solver/flows/reference"
	"eddyline/solver/internal/testcases"
	"eddyline/solver/model"
)

func heat(schmidt float64, conditions model.Conditions) Scalar {
	initial := flows.ScalarProfiles["uniform"](Case{}, conditions)
	return Scalar{Name: "heat", Schmidt: schmidt, Initial: initial, Shape: "uniform", Conditions: conditions}
}

func ends(lower, upper model.End, sources ...model.Source) model.Conditions {
	return model.Conditions{Ends: [2]model.End{lower, upper}, Sources: sources}
}

var (
	evenly   = model.Source{Rate: 1}
	followsU = model.Source{Rate: 1, FollowsU: true}
)

// heatedChannel has the settings of the preset of that name.
func heatedChannel(reTau, schmidt float64) Case {
	points := flows.Named("channel").Points(flows.Values{"re_tau": reTau})
	c := flows.NewChannel(reTau, points)
	c.C, c.Z, c.Alpha, c.MaxSize = 6, 300, 1.0/6, 0.5
	c.Scalars = []Scalar{heat(schmidt, model.Walls(0, 0, evenly))}
	return c
}

func profileOf(c Case, f func(y float64) float64) []float64 {
	profile := c.Y()
	for j, y := range profile {
		profile[j] = f(y)
	}
	return profile
}

// The line runs from −1 to 1 with a viscosity of 1. Each condition is tried on u and on a scalar.
func TestEachKindOfEndGivesItsLaminarSolution(t *testing.T) {
	const end = 60
	for name, want := range map[string]struct {
		model.Conditions
		steady       func(y, diffusivity float64) float64
		lower, upper float64 // fluxes into the line, with a diffusivity of 1
	}{
		"moving walls": {model.Walls(-1, 3), func(y, _ float64) float64 { return 1 + 2*y }, -2, 2},
		"a source": {
			model.Walls(2, 2, model.Source{Rate: -3}), func(y, k float64) float64 { return 2 - 1.5*(1-y*y)/k }, 3, 3,
		},
		"a flux and a wall": {
			ends(model.Flux(2), model.Wall(5)), func(y, k float64) float64 { return 5 + 2*(1-y)/k }, 2, -2,
		},
		"an insulated wall and a source": {
			ends(model.Wall(0), model.Flux(0), evenly), func(y, k float64) float64 { return (1 + y) * (3 - y) / 2 / k }, -2, 0,
		},
		"two fluxes that fill the line": {
			ends(model.Flux(1), model.Flux(1)), func(y, k float64) float64 { return end + (y*y-1.0/3)/2/k }, 1, 1,
		},
		"closed ends and a source": {
			ends(model.End{}, model.End{}, evenly), func(float64, float64) float64 { return end }, 0, 0,
		},
	} {
		c := testcases.Driven(want.Conditions)
		c.C, c.Viscosity, c.Points, c.End, c.SpinUp, c.Snapshots = 0, 1, 41, end, 0, 2
		c.Scalars = []Scalar{heat(0.5, want.Conditions)}
		sums := ensemble(mustPlan(t, c), 1, 0, 1)
		for field, diffusivity := range map[int]float64{0: 1, 3: 2} {
			exact := profileOf(c, func(y float64) float64 { return want.steady(y, diffusivity) })
			if gap := relativeError(momentsOf(sums).Mean.At(2, field), exact); !(gap < 1e-5) {
				t.Errorf("%s: field %d differs by %g", name, field, gap)
			}
		}
		if got := derived(sums); want.HasWall() {
			fluxes := []float64{got["u_lower_wall_flux"][2], got["u_upper_wall_flux"][2]}
			if !floats.EqualApprox(fluxes, []float64{want.lower, want.upper}, 1e-5) {
				t.Errorf("%s: the wall fluxes are %v", name, fluxes)
			}
		}
	}
}

// The Nusselt numbers of a laminar duct are in R. K. Shah and A. L. London, "Laminar flow forced
// convection in ducts" (1978). The others follow from the parabola.
func TestLaminarNumbers(t *testing.T) {
	channel := flows.NewChannel(4, 201)
	couette := flows.NewCouette(4)
	for name, want := range map[string]struct {
		Case
		model.Conditions
		numbers map[string]float64
	}{
		"a uniform source": {channel, model.Walls(300, 300, evenly), map[string]float64{
			"nusselt": 10, "bulk_velocity": 4.0 / 3, "skin_friction": 9.0 / 8,
		}},
		"a uniform wall flux": {channel, model.Walls(0, 0, followsU), map[string]float64{"nusselt": 140.0 / 17}},
		"one heated wall": {
			channel, ends(model.Wall(0), model.Flux(0), followsU), map[string]float64{"nusselt": 70.0 / 13},
		},
		"given fluxes":    {channel, ends(model.Flux(1), model.Flux(1)), map[string]float64{"nusselt": 10}},
		"opposite fluxes": {channel, ends(model.Flux(2), model.Flux(-2)), map[string]float64{"nusselt": 1}},
		"Couette flow": {couette, model.Walls(280, 300), map[string]float64{
			"nusselt": 1, "re_tau": 2, "skin_friction": 0.5, "bulk_velocity": 0,
		}},
	} {
		c := want.Case
		c.C, c.End, c.SpinUp, c.Snapshots, c.Diagnostics = 0, 100, 80, 10, false
		c.Scalars = []Scalar{heat(0.7, want.Conditions)}
		got := derived(ensemble(mustPlan(t, c), 1, 0, 1))
		for number, value := range want.numbers {
			if !(math.Abs(got[number][0]-value) < 2e-4*max(1, value)) {
				t.Errorf("%s: %s is %g, not %g", name, number, got[number][0], value)
			}
		}
	}
}

func TestHeatEqualsVelocityWhenNothingTellsThemApart(t *testing.T) {
	channel, couette := heatedChannel(180, 1), flows.NewCouette(2000)
	channel.End, channel.SpinUp = 50, 0
	couette.End, couette.SpinUp, couette.Scalars = 500, 0, []Scalar{heat(1, model.Walls(-1, 1))}
	for _, c := range []Case{channel, couette} {
		c.Alpha = 0
		plan := mustPlan(t, c)
		var states history
		log := plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 0, states.observe)
		for snapshot, state := range states {
			if !floats.EqualApprox(state[0], state[3], 1e-12) || len(log) < 100 {
				t.Fatalf("%v: they differ at snapshot %d, with %d eddies", c.Flow, snapshot, len(log))
			}
		}
	}
}

// With a snapshot at every step, what a field gains is what the reported fluxes and its sources bring.
func TestBudgetsCloseAtEveryStep(t *testing.T) {
	conditions := []model.Conditions{
		model.Walls(0, 0, evenly), model.Walls(1, 2, followsU), ends(model.Flux(3), model.Wall(1), model.Source{Rate: -1}),
	}
	for i, c := range testcases.Awkward()[6:9] {
		c.Snapshots, c.Scalars = 2000, []Scalar{heat(0.7, conditions[(i+1)%3])}
		plan := mustPlan(t, c)
		sums := ensemble(plan, 1, 0, 2)
		got, mean := derived(sums), momentsOf(sums).Mean
		for field, name := range c.Fields() {
			gain := c.Length * (plan.LineMean(mean.At(c.Snapshots, field)) - plan.LineMean(mean.At(0, field)))
			fluxes := slices.Concat(got[name+"_lower_wall_flux"][:c.Snapshots], got[name+"_upper_wall_flux"][:c.Snapshots])
			brought := floats.Sum(fluxes)*plan.TimeStep + plan.Field(field).SourceRate()*c.Length*c.End
			if !(math.Abs(gain-brought) < 1e-5) || plan.Steps != 1 || sums.MeanEddies() < 20 {
				t.Errorf("case %d: %s gained %g, and %g was brought", i, name, gain, brought)
			}
		}
	}
}

// gapTo is the rel-L2 error of a profile against data at some distances from the wall, on our
// nodes. It leaves out those outside the data, and those nearer to a wall than from.
func gapTo(c Case, profile, distances, values []float64, from float64) float64 {
	var got, want []float64
	for j, y := range c.Y() {
		if distance := 1 - math.Abs(y); distance >= max(from, distances[0]) {
			got = append(got, profile[j])
			want = append(want, model.Curve{Y: distances, Values: values}.At(distance))
		}
	}
	return relativeError(got, want)
}

func TestHeatedChannelMatchesPatel(t *testing.T) {
	c, dns := heatedChannel(395, 1), reference.Patel.Columns()
	c.Diagnostics = true
	got := derived(ensemble(mustPlan(t, c), 1, 0, 16))
	uGap := gapTo(c, got["u_time_mean"], dns["y"], dns["u"], 0)
	heatGap := gapTo(c, got["heat_time_mean"], dns["y"], dns["theta"], 0)

	// In the steady state conduction and eddies together carry all that the source has made.
	worst, mean := 0.0, got["heat_time_mean"]
	for j, y := range c.Y()[:c.Points-1] {
		if j > 0 {
			flux := got["heat_flux_time_mean"][j] - c.Viscosity*(mean[j+1]-mean[j-1])/(2*c.Spacing())
			worst = max(worst, math.Abs(flux-y))
		}
	}
	t.Logf("rel-L2 of u %.4f and of θ %.4f; Nu %.1f; the flux closes to %.4f", uGap, heatGap, got["nusselt"][0], worst)
	if !(uGap < 0.02 && heatGap < 0.02 && worst < 0.02) {
		t.Fail()
	}
}

func TestHeatedChannelMatchesKimAndMoin(t *testing.T) {
	dns := reference.KimMoin.Columns()
	floats.Scale(1.0/180, dns["y_plus"])
	for _, prandtl := range []float64{0.1, 0.71, 2} {
		c := heatedChannel(180, prandtl)
		got := derived(ensemble(mustPlan(t, c), 1, 0, 8))
		gap := gapTo(c, got["heat_time_mean"], dns["y_plus"], dns[fmt.Sprint("T_pr", prandtl)], 5.0/180)
		t.Logf("Pr %g: rel-L2 %.4f, Nu %.1f", prandtl, gap, got["nusselt"][0])
		if !(gap < 0.075) {
			t.Fail()
		}
	}
}

// The DNS is that of Zhou, Taylor and Caulfield, J. Fluid Mech. 820, 86 (2017).
func TestCouetteFlowMatchesDNS(t *testing.T) {
	c := flows.NewCouette(4250)
	c.Scalars = []Scalar{heat(0.7, model.Walls(-1, 1))}
	plan := mustPlan(t, c)
	sums := ensemble(plan, 1, 0, 16)
	got := derived(sums)
	reTau, nusselt := got["re_tau"][0], got["nusselt"][0]
	t.Logf("Re_τ %.1f and Nu %.2f, on %d points", reTau, nusselt, c.Points)
	if !(math.Abs(reTau/233-1) < 0.06 && math.Abs(nusselt/10.6-1) < 0.08) {
		t.Fail()
	}
	if plan.Unfit().Status != Valid || sums.Unfit().Status != Valid {
		t.Error(plan.Unfit(), sums.Unfit())
	}
}

func TestOnlyWhatIsSymmetricIsMirrored(t *testing.T) {
	opposed := heatedChannel(180, 1)
	opposed.Scalars = []Scalar{heat(1, ends(model.Flux(1), model.Flux(-1)))}
	pushed := testcases.Driven(ends(model.Flux(1), model.Flux(0)))
	pushed.Flow = testcases.Still{Declared: model.Traits{Velocities: pushed.Traits().Velocities, Symmetry: model.Mirrored}}
	for name, want := range map[string]struct {
		Case
		mirrored []bool
	}{
		"a jet":                     {defaultJet(), []bool{true, true}},
		"Couette flow":              {flows.NewCouette(1000), []bool{false, false, false}},
		"a heated channel":          {heatedChannel(180, 1), []bool{true, true, true, true}},
		"heat from wall to wall":    {opposed, []bool{true, true, true, false}},
		"a stress on only one side": {pushed, []bool{false, false, false}},
		"a flow that declares none": {testcases.Driven(model.Walls(0, 0, evenly)), []bool{false, false, false}},
	} {
		for field, mirrored := range want.mirrored {
			if mustPlan(t, want.Case).IsMirrored(field) != mirrored {
				t.Errorf("%s: is field %d mirrored? want %v", name, field, mirrored)
			}
		}
	}
}

// Two scalars of one realization see the same eddies.
func TestWallValuesMayHaveAnyOffsetAndUnit(t *testing.T) {
	c := flows.NewCouette(2000)
	c.End, c.SpinUp, c.Snapshots = 600, 300, 20
	moved := heat(0.7, model.Walls(300, 300.002))
	moved.Name = "moved"
	c.Scalars = []Scalar{heat(0.7, model.Walls(-1, 1)), moved}
	got := derived(ensemble(mustPlan(t, c), 1, 0, 2))
	for name, unit := range map[string]float64{"_time_rms": 1e-3, "_lower_wall_flux": 1e-3, "_dissipation": 1e-6} {
		floats.Scale(1/unit, got["moved"+name])
		if gap := relativeError(got["moved"+name], got["heat"+name]); !(gap < 1e-4) {
			t.Errorf("%s differs by %g", name, gap)
		}
	}
}

func TestLongerRunOfANewFlowBeginsWithTheShorter(t *testing.T) {
	states := func(end float64, snapshots int) (h history) {
		c := flows.NewCouette(1000)
		c.End, c.SpinUp, c.Snapshots = end, 0, snapshots
		plan := mustPlan(t, c)
		plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 0, h.observe)
		return h
	}
	if !slices.Equal(states(100.1, 7)[7][0], states(300.3, 21)[7][0]) {
		t.Error("they differ at the end of the shorter")
	}
}

type forcedJet struct{ Flow }

func (forcedJet) Forcing() float64 { return 1 }

func TestFlowWithOnlyTheOldForcingIsRefused(t *testing.T) {
	_, err := NewPlan(NewCase(forcedJet{Jet{Velocity: 10, Width: 0.01}}))
	if err == nil || !strings.Contains(err.Error(), "Traits") {
		t.Errorf("got %v", err)
	}
}
