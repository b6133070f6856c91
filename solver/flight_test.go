package solver

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
)

// At each of its pauses the flight moves to a new runner, as it does from one job to the next.
func TestPausedFlightHasTheSameBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	cases := releasedCases()
	cases["samples"], cases["going on"] = gatheringChannel(), goingOn()
	cases["pipe"], cases["hot jet"] = heatedPipe(), hotJet()
	for name, c := range cases {
		plan := mustPlan(t, c)
		want := plan.NewSums(nil)
		wantLog := plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 3, want.Observe)

		newFlight := func() *Flight { return plan.NewRunner(plan.Euler()).NewFlight(plan.Stream(1), 3, nil) }
		flight, pauses := newFlight(), 0
		for ; !flight.Done(); pauses++ {
			for range 1 + random.IntN(plan.TotalSteps()/250+1) {
				flight.Fly(cancelled)
			}
			state := flight.State()
			if c.Gathering.Samples == 0 && !c.IsAdaptive() && pauses%2 == 0 { // as an earlier release has stored it
				state.Sampled = nil
			}
			flight = newFlight()
			if err := flight.Restore(state); err != nil {
				t.Fatal(err)
			}
		}
		got := plan.NewSums(nil)
		if log := flight.Land(got.Observe); pauses < 3 || !slices.Equal(log, wantLog) ||
			!slices.Equal(got.Values, want.Values) {
			t.Errorf("%s differs after %d pauses", name, pauses)
		}
	}
}

func TestStateOfAnotherCaseIsRefused(t *testing.T) {
	flight := func(name string) *Flight {
		plan := mustPlan(t, releasedCases()[name])
		return plan.NewRunner(plan.Euler()).NewFlight(plan.Stream(1), 0, nil)
	}
	if flight("jet").Restore(flight("channel").State()) == nil {
		t.Error("a jet has taken a channel's state")
	}
}
