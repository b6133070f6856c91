package solver

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestReplayMatchesReference(t *testing.T) {
	table, want := readColumns(t, "replay-eddies.csv"), readColumns(t, "replay-states.csv")
	var log []Eddy
	for i := range table["step"] {
		log = append(log, Eddy{
			Step: int(table["step"][i]), Start: int(table["start"][i]), Size: int(table["size"][i]),
			Signs: [3]int8{int8(table["sign_u"][i]), int8(table["sign_v"][i])},
		})
	}
	got := replayed(t, mustPlan(t, defaultJet()), log)
	for _, snapshot := range []int{25, 100} {
		for field, name := range []string{"u", "v"} {
			column := fmt.Sprintf("%s_%d", name, snapshot)
			if gap := floats.Distance(got[snapshot][field], want[column], math.Inf(1)); !(gap <= 1e-10) {
				t.Errorf("%s differs by %g", column, gap)
			}
		}
	}
}

func TestStatisticsMatchReference(t *testing.T) {
	plan, want := mustPlan(t, defaultJet()), readColumns(t, "jet-statistics.csv")
	if !floats.EqualApprox(plan.Y(), want["y"], 1e-12) {
		t.Error("the grids differ")
	}
	sums, got := ensemble(plan, 1, 0, 1000), make([]float64, plan.Points)
	for _, snapshot := range []int{25, 50, 100} {
		for _, check := range []struct {
			name    string
			compute func([]float64, int, int)
			field   int
			limit   float64
		}{{"u_mean", sums.Mean, 0, 0.015}, {"u_rms", sums.RMS, 0, 0.07}, {"v_rms", sums.RMS, 1, 0.07}} {
			check.compute(got, snapshot, check.field)
			gap := relativeError(got, want[fmt.Sprintf("%s_%d", check.name, snapshot)])
			t.Logf("%s at snapshot %d: rel-L2 %.4f", check.name, snapshot, gap)
			if !(gap <= check.limit) {
				t.Errorf("over the limit of %g", check.limit)
			}
		}
	}
}

func TestEddyCountsMatchReference(t *testing.T) {
	const runs = 500
	want := readColumns(t, "eddy-counts.csv")
	for row := range want["velocity"] {
		jet := Jet{Velocity: want["velocity"][row], Width: want["width"][row]}
		plan := mustPlan(t, NewCase(jet))
		runner, sums := plan.NewRunner(plan.Euler()), plan.NewSums(nil)
		var counts, sizes, times []float64
		for i := range runs {
			log := runner.Realize(plan.Stream(1), i, sums.Observe)
			sums.Finish(log)
			size, time := 0.0, 0.0
			for _, eddy := range log {
				size, time = size+float64(eddy.Size), time+eddy.Time
			}
			n := float64(len(log))
			counts, sizes, times = append(counts, n), append(sizes, size/n), append(times, time/n)
		}
		check := func(column string, values, weights []float64) {
			standardError := stat.StdDev(values, nil) * math.Sqrt(1.0/runs+1/want["runs"][row])
			if got := stat.Mean(values, weights); !(math.Abs(got-want[column][row]) <= 4*standardError) {
				t.Errorf("%v: %s = %g, want %g ± %g", jet, column, got, want[column][row], standardError)
			}
		}
		check("count_mean", counts, nil)
		check("size_mean", sizes, counts)
		check("time_mean", times, counts)
		if before, after := plan.Unfit(), sums.Unfit(); before.Status != Valid || after.Status != Valid {
			t.Errorf("%v is held invalid: %v %v", jet, before, after)
		}
	}
}
