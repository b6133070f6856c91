package solver

import (
	"math"
	"slices"
	"testing"

	"eddyline/solver/flows"
	"eddyline/solver/flows/reference"
	"eddyline/solver/internal/testcases"
	"eddyline/solver/model"
	"eddyline/solver/statistics"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
)

func derived(sums *Sums) map[string][]float64 {
	byName := map[string][]float64{}
	var e statistics.Ensemble
	e.Set(sums)
	for _, q := range statistics.Quantities(e.Setup) {
		byName[q.Name] = q.Of(&e)
	}
	return byName
}

func momentsOf(sums *Sums) (m statistics.Moments) {
	m.Set(sums)
	return m
}

func TestLaminarChannelBecomesPoiseuille(t *testing.T) {
	c := flows.NewChannel(50, 101)
	c.C, c.End, c.SpinUp = 0, 500, 400
	plan := mustPlan(t, c)
	exact := plan.Y()
	for j, y := range exact {
		exact[j] = 50 * (1 - y*y) / 2
	}
	if gap := relativeError(derived(ensemble(plan, 1, 0, 1))["u_time_mean"], exact); !(gap < 1e-7) {
		t.Errorf("the profile differs by %g", gap)
	}
}

func TestLaminarMixingLayerAndScalarDiffuseExactly(t *testing.T) {
	c := NewCase(flows.MixingLayer{Velocity: 10, Width: 0.004})
	c.C, c.Snapshots = 0, 1
	c.Scalars = []Scalar{{Name: "dye", Schmidt: 0.5, Initial: func(y float64) float64 { return c.Flow.Initial(0, y) }}}
	plan := mustPlan(t, c)
	var got history
	plan.NewRunner(plan.Euler()).Realize(plan.Stream(0), 0, got.observe)
	for field, diffusivity := range map[int]float64{0: c.Viscosity, 2: 2 * c.Viscosity} {
		sigma, exact := math.Sqrt(2*diffusivity*c.End), plan.Y()
		for j, y := range exact {
			exact[j] = quad.Fixed(func(s float64) float64 {
				return 5 * math.Tanh((y+sigma*s)/0.002) * math.Exp(-s*s/2) / math.Sqrt(2*math.Pi)
			}, -8, 8, 300, nil, 0)
		}
		if gap := relativeError(got[1][field], exact); !(gap < 3e-5) {
			t.Errorf("field %d differs by %g", field, gap)
		}
	}
}

func TestChannelMatchesDNSAndClosesItsStress(t *testing.T) {
	c := flows.NewChannel(587.19, 1201)
	c.Diagnostics = true
	plan := mustPlan(t, c)
	got, dns := derived(ensemble(plan, 1, 0, 16)), reference.Nearest(reference.Channels, 587).Columns()
	mean, want, worstStress := got["u_time_mean"], plan.Y(), 0.0
	for j, y := range plan.Y() {
		want[j] = model.Curve{Y: dns["y"], Values: dns["u"]}.At(1 - math.Abs(y))
		if j > 0 && j < c.Points-1 {
			stress := c.Viscosity*(mean[j+1]-mean[j-1])/(2*c.Spacing()) - got["u_flux_time_mean"][j]
			worstStress = max(worstStress, math.Abs(stress+y))
		}
	}
	gap, bulk := relativeError(mean, want), floats.Sum(mean)/floats.Sum(want)-1
	// In the steady state all the work of the forcing is dissipated.
	balance := integrate.Trapezoidal(plan.Y(), got["dissipation_time_mean"])/integrate.Trapezoidal(plan.Y(), mean) - 1
	t.Logf("rel-L2 %.4f, bulk %+.2f%%, stress closed to %.4f, dissipation %+.2f%%", gap, 100*bulk, worstStress,
		100*balance)
	if !(gap < 0.02 && math.Abs(bulk) < 0.015 && worstStress < 0.02 && math.Abs(balance) < 0.01) {
		t.Fail()
	}
}

func TestMixingLayerGrowsAtTheRateOfDNS(t *testing.T) {
	c := NewCase(flows.MixingLayer{Velocity: 10, Width: 0.004})
	c.End = 0.05
	plan := mustPlan(t, c)
	sums := ensemble(plan, 1, 0, 500)
	_, slope := stat.LinearRegression(plan.Times()[50:], derived(sums)["momentum_thickness"][50:], nil, false)
	t.Logf("the momentum thickness grows at %.5f·U", slope/10)
	if !(math.Abs(slope/10-0.014) < 0.0015) || sums.Unfit().Status != Valid {
		t.Error(sums.Unfit())
	}
}

func TestScalarsKeepTheirBoundsAndIntegrals(t *testing.T) {
	channel := testcases.Awkward()[6]
	channel.Scalars = testcases.Awkward()[5].Scalars
	for _, c := range []Case{testcases.Awkward()[5], channel} {
		plan := mustPlan(t, c)
		var got history
		plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 0, got.observe)
		for field := c.Components; field < len(c.Fields()); field++ {
			first := got[0][field]
			for _, state := range got[1:] {
				now := state[field]
				if slices.Min(now) < slices.Min(first) || slices.Max(now) > slices.Max(first) || slices.Equal(now, first) ||
					!(math.Abs(floats.Sum(now)/floats.Sum(first)-1) < 1e-12) {
					t.Fatalf("%v: field %d spans %g to %g and sums to %g", c.Flow, field, slices.Min(now), slices.Max(now),
						floats.Sum(now))
				}
			}
		}
	}
}

// Eddies only rearrange a scalar, so dissipation alone lowers the integral of its square.
func TestScalarDissipationBalancesItsVariance(t *testing.T) {
	c := NewCase(flows.MixingLayer{Velocity: 10, Width: 0.004})
	c.End, c.Diagnostics = 0.02, true
	c.Scalars = []Scalar{{Name: "dye", Schmidt: 1, Initial: func(y float64) float64 { return c.Flow.Initial(0, y) }}}
	plan := mustPlan(t, c)
	sums := ensemble(plan, 1, 0, 10)
	got, last := derived(sums), make([]float64, c.Points)
	sums.Mean(last, c.Snapshots, 2)
	lost := floats.Dot(plan.Initial()[2], plan.Initial()[2]) - floats.Dot(last,
		last) - floats.Sum(got["dye_variance"][c.Snapshots*c.Points:])
	if dissipated := floats.Sum(got["dye_dissipation_time_mean"]) * c.End; !(math.Abs(dissipated/lost-1) < 1e-4) {
		t.Errorf("%g was lost and %g dissipated", lost, dissipated)
	}
	for _, name := range []string{"eddies_by_size", "eddies_by_place"} {
		if count := floats.Sum(got[name]); !(math.Abs(10*count-float64(sums.Count(statistics.Eddies))) < 1e-6) {
			t.Errorf("%s counts %g eddies a realization", name, count)
		}
	}
}

func TestTableOfAJetIsThatJet(t *testing.T) {
	jet := mustPlan(t, defaultJet())
	table := mustPlan(t, NewCase(model.NewTable([3]model.Curve{{Y: jet.Y()[300:700], Values: jet.Initial()[0][300:700]}})))
	if gap := relativeError(table.Initial()[0], jet.Initial()[0]); !(gap < 1e-14) ||
		!(math.Abs(table.Flow.Thickness()/0.01-1) < 0.02) {
		t.Errorf("the profiles differ by %g, and the thickness is %g", gap, table.Flow.Thickness())
	}
}
