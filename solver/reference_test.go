package solver

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestSingleEddiesMatchReference(t *testing.T) {
	var references []struct {
		Start, Size                      int
		Alpha, Dy, Viscosity, C, Z, Rate float64
		Before, After                    [][]float64
		P                                []float64
	}
	text, err := os.ReadFile("testdata/single-eddies.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &references); err != nil || len(references) == 0 {
		t.Fatal("no reference eddies:", err)
	}
	for i, want := range references {
		points := len(want.Before[0])
		c := Case{
			Points: points, Length: want.Dy * float64(points-1),
			Viscosity: want.Viscosity, C: want.C, Z: want.Z, Alpha: want.Alpha,
		}
		line := NewLine(len(want.Before), points)
		line.Set(want.Before)
		var p projections
		q2 := p.project(line, want.Start, want.Size)
		if !floats.EqualApprox(p[:len(want.P)], want.P, 1e-12) {
			t.Errorf("eddy %d: p = %v, want %v", i, p, want.P)
		}
		law := c.rateLaw(want.Size)
		if rate := law.weight * math.Sqrt(max(0, q2-law.viscous)); !(math.Abs(rate-want.Rate) <= 1e-12*want.Rate) {
			t.Errorf("eddy %d: rate = %v, want %v", i, rate, want.Rate)
		}
		newStirrer(c).apply(line, &Eddy{Start: want.Start, Size: want.Size}, &p, q2)
		for field := range want.After {
			if !floats.EqualApprox(line.Fields[field], want.After[field], 1e-12) {
				t.Errorf("eddy %d, field %d: got %v, want %v", i, field, line.Fields[field], want.After[field])
			}
		}
	}
}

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
		jet := Jet{want["velocity"][row], want["width"][row]}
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
