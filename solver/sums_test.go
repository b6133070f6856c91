package solver

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"eddyline/internal/vector"
	"eddyline/solver/internal/testcases"
	"eddyline/solver/model"
)

func TestSumsMatchFloatingPointStatistics(t *testing.T) {
	plan := mustPlan(t, testcases.Awkward()[1])
	runner, runs := plan.NewRunner(plan.Euler()), make([]history, 20)
	for i := range runs {
		runner.Realize(plan.Stream(1), i, runs[i].observe)
	}
	sums := ensemble(plan, 1, 0, len(runs))
	mean, rms, values := make([]float64, plan.Points), make([]float64, plan.Points), make([]float64, len(runs))
	for snapshot := range plan.Snapshots + 1 {
		for field := range plan.Components {
			sums.Mean(mean, snapshot, field)
			sums.RMS(rms, snapshot, field)
			for j := range mean {
				for i, run := range runs {
					values[i] = run[snapshot][field][j]
				}
				wantMean := stat.Mean(values, nil)
				wantRMS := math.Sqrt(stat.MomentAbout(2, values, wantMean, nil))
				if !(math.Abs(mean[j]-wantMean) < 2e-8 && math.Abs(rms[j]-wantRMS) < 2e-8) || snapshot == 0 && rms[j] != 0 {
					t.Fatalf("snapshot %d node %d: %g ± %g, want %g ± %g", snapshot, j, mean[j], rms[j], wantMean, wantRMS)
				}
			}
		}
	}
}

func TestSumsDoNotDependOnTheSplit(t *testing.T) {
	plan := mustPlan(t, testcases.Awkward()[0])
	joined := ensemble(plan, 1, 7, 12)
	joined.Absorb(ensemble(plan, 1, 0, 7))
	if !slices.Equal(joined.Values, ensemble(plan, 1, 0, 12).Values) {
		t.Error("two parts differ from the whole")
	}
}

func TestSumsHoldTheLargestEnsemble(t *testing.T) {
	plan := mustPlan(t, testcases.Awkward()[0])
	sums, want, got := ensemble(plan, 1, 0, 4), make([]float64, plan.Points), make([]float64, plan.Points)
	sums.RMS(want, 7, 0)
	for i := range sums.Values {
		sums.Values[i] <<= 29
	}
	sums.RMS(got, 7, 0)
	if !(relativeError(got, want) < 1e-15) {
		t.Error("repeating an ensemble to 2³¹ realizations changed its rms")
	}
}

func TestVelocityBeyondTheSumsIsAFault(t *testing.T) {
	plan := mustPlan(t, defaultJet())
	vector.Each(func(path vector.Path) {
		for value, fits := range map[float64]bool{
			63.9: true, -63.9: true, 64: false, -64.1: false, 1e30: false, math.NaN(): false,
		} {
			sums, line := plan.NewSums(nil), model.NewLine(2, plan.Points)
			line.Fields[1][1000] = value
			sums.Observe(0, line)
			if (sums.Unfit().Status != model.Overflowed) != fits {
				t.Errorf("%v: %g fits: want %v", path, value, fits)
			}
		}
	})
}
