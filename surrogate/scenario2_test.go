package surrogate

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"eddyline/solver"
	"eddyline/surrogate/fno"
)

var articlesShape = fno.Network{Width: 64, Modes: 32, Layers: 4, Kernel: 1}

// scenario2 makes the data of the preset of that name: eight training cases, and one held out.
func scenario2(t testing.TB) (set TrainingSet, heldOut Case, data *memory) {
	var cases []Case
	for _, velocity := range []float64{6, 10, 14} {
		for _, width := range []float64{0.006, 0.01, 0.014} {
			plan, err := solver.NewPlan(solver.NewCase(solver.Jet{Velocity: velocity, Width: width}))
			check(t, err)
			cases = append(cases, Case{
				Plan: plan, Parameters: map[string]float64{"velocity": velocity, "width": width}, Index: len(cases),
			})
		}
	}
	set, data = simulateCases(cases, 20000, 40, 0)
	set.Cases = slices.Concat(cases[:4], cases[5:])
	return set, cases[4], data
}

func scenario2Options(batch int, on *fno.Device) Options {
	return Options{Epochs: 40, Batch: batch, LearningRate: 1e-3, Threads: runtime.GOMAXPROCS(0), Device: on}
}

// The limits are the article's errors in u, at 25, 50 and 100 % of the end time.
func TestScenario2ReachesItsAccuracy(t *testing.T) {
	if !*full {
		t.Skip("give -full to run it")
	}
	set, heldOut, data := scenario2(t)
	start := time.Now()
	model, trainer := newTrainerOf(t, Mean, articlesShape, set, scenario2Options(32, device), Alone{}, nil)
	takeSteps(t, trainer, 1)
	compiled := time.Now()
	done, total := trainer.Progress()
	takeSteps(t, trainer, total-done)
	t.Logf("scenario 2: %.3g s for %d steps, after %.3g s to set up, compile and take the first",
		time.Since(compiled).Seconds(), total-done, compiled.Sub(start).Seconds())
	check(t, trainer.Finish())

	o := operatorOf(model)
	judge := func(name string, cases []Case, limits [3]float64) {
		var mean [3]float64
		for _, c := range cases {
			errors := MomentErrors(c.Plan, o.Predict(c), data.moments[c.Index])["u"]
			for i, snapshot := range []int{25, 50, 100} {
				mean[i] += errors[snapshot] / float64(len(cases))
			}
		}
		check(t, o.Err())
		t.Logf("scenario 2: %s %.3f", name, mean)
		for i, limit := range limits {
			if !(mean[i] < limit) {
				t.Errorf("%s: the errors are %.3f, and the limits %v", name, mean, limits)
			}
		}
	}
	judge("held out", []Case{heldOut}, [3]float64{0.117, 0.102, 0.083})
	judge("training", set.Cases, [3]float64{0.111, 0.106, 0.139})
}
