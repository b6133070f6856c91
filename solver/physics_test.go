package solver

import (
	"math"
	"slices"
	"testing"

	"eddyline/solver/flows"
	"eddyline/solver/model"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// The exact solution is the initial profile convolved with the heat kernel.
func TestLaminarJetConvergesAtSecondOrder(t *testing.T) {
	var errors []float64
	for _, points := range []int{501, 1001, 2001} {
		c := defaultJet()
		c.C, c.Points, c.Snapshots = 0, points, 1
		plan := mustPlan(t, c)
		var got history
		if log := plan.NewRunner(plan.Euler()).Realize(plan.Stream(0), 0, got.observe); len(log) > 0 {
			t.Fatal("eddies occurred with C = 0")
		}
		sigma, exact := math.Sqrt(2*c.Viscosity*c.End), plan.Y()
		for j, y := range exact {
			exact[j] = quad.Fixed(func(s float64) float64 {
				x := y + sigma*s
				u := 5 * (math.Tanh((x+0.005)/0.001) - math.Tanh((x-0.005)/0.001))
				return u * math.Exp(-s*s/2) / math.Sqrt(2*math.Pi)
			}, -8, 8, 300, nil, 0)
		}
		errors = append(errors, relativeError(got[1][0], exact))
	}
	for i := range 2 {
		order := math.Log2(errors[i] / errors[i+1])
		t.Logf("error %.3g → %.3g: order %.3f", errors[i], errors[i+1], order)
		if !(math.Abs(order-2) < 0.1) {
			t.Error("the order is not 2")
		}
	}
}

func TestNothingLeaksThroughTheEnds(t *testing.T) {
	c := defaultJet()
	c.Points, c.Length, c.Components = 150, 0.02, 3 // the jet soon fills this line
	plan := mustPlan(t, c)
	var got history
	plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 0, got.observe)
	first, last := got[0], got[c.Snapshots]
	if last[0][0] < 1 {
		t.Fatal("the jet did not reach the end")
	}
	for field := range last {
		if gap := floats.Sum(last[field]) - floats.Sum(first[field]); !(math.Abs(gap) < 1e-9) {
			t.Errorf("the momentum of field %d changed by %g", field, gap)
		}
	}
}

func TestTransverseVelocityHasNoMeanBias(t *testing.T) {
	plan := mustPlan(t, defaultJet())
	runner, positive := plan.NewRunner(plan.Euler()), 0
	for i := range 400 {
		if runner.Realize(plan.Stream(1), i, ignore)[0].Signs[1] > 0 {
			positive++
		}
	}
	if positive < 160 || positive > 240 {
		t.Errorf("the first eddy's sign of v was positive in %d of 400 realizations", positive)
	}
}

func TestInvalidCasesAreRecognised(t *testing.T) {
	for want, change := range map[model.Status]func(*Case){
		Valid:                   func(*Case) {},
		model.Unresolved:        func(c *Case) { c.Flow = Jet{Velocity: 10, Width: 0.003} },
		model.NotFlatAtEnds:     func(c *Case) { c.Flow = Jet{Velocity: 10, Width: 0.12} },
		model.EddiesAtGridScale: func(c *Case) { c.Viscosity, c.End = 2e-6, 0.02 },
		model.ReachedEnds:       func(c *Case) { c.C, c.Viscosity, c.Points = 0, 1e-2, 401 },
	} {
		c := defaultJet()
		change(&c)
		plan := mustPlan(t, c)
		got := plan.Unfit()
		if got.Status == Valid {
			got = ensemble(plan, 1, 0, 10).Unfit()
		}
		if got.Status != want {
			t.Errorf("want %s, got %s: %s", model.StatusNames[want], model.StatusNames[got.Status], got.Reason)
		}
	}
	sums := ensemble(mustPlan(t, defaultJet()), 1, 0, 10)
	sums.Finish(slices.Repeat([]Eddy{{Size: 501}}, 3))
	if sums.Unfit().Status != model.EddyTooLong {
		t.Error("three eddies longer than half the line passed")
	}
	if mustPlan(t, flows.NewChannel(587.19, 901)).Unfit().Status != model.Unresolved ||
		mustPlan(t, flows.NewChannel(587.19, 1001)).Unfit().Status != Valid {
		t.Error("the limit on a channel's spacing is wrong")
	}
	if mustPlan(t, NewCase(Jet{Velocity: 10, Width: 100})).Unfit().Status != model.NotFlatAtEnds {
		t.Error("a jet far wider than the line passed")
	}
}
