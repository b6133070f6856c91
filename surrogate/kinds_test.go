package surrogate

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/flows"
	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/score"
)

func below(t *testing.T, what string, errors []float64, limit float64) {
	t.Helper()
	if worst := slices.Max(errors); !(worst < limit) {
		t.Errorf("%s: the error reaches %.3g, over %g", what, worst, limit)
	} else {
		t.Logf("%s: %.3g", what, worst)
	}
}

// A profile that stayed as it began would be wrong by over 0.5 at the end.
func TestMeanPredictorsLearnAnUnseenCase(t *testing.T) {
	set, data := simulate(t, 4, 6, 5)
	unseen := set.Cases[2]
	set.Cases = set.Cases[:2]
	errors := MomentErrors(unseen.Plan, operatorOf(train(t, Mean, set, 150)).Predict(unseen), data.moments[2])
	below(t, "mean", errors["u"], 0.1)
	errors = MomentErrors(unseen.Plan, operatorOf(train(t, Statistics, set, 300)).Predict(unseen), data.moments[2])
	below(t, "statistics", errors["u"], 0.04)
	below(t, "its rms", errors["v_rms"][6:], 0.25)
	errors = MomentErrors(unseen.Plan, operatorOf(train(t, Realization, set, 40)).Predict(set.Cases[0]), data.moments[0])
	below(t, "realization", errors["u"], 0.15)
}

func TestLearnedDiffusionFollowsAnUnseenRealization(t *testing.T) {
	set, data := simulate(t, 4, 6, 5)
	unseen, truth, log := set.Cases[2], data.realizations[2][0], data.logs[2][0]
	set.Cases = set.Cases[:2]
	for kind, limit := range map[Kind]float64{Diffusion: 0.3, Hybrid: 0.02} {
		got, err := kind.Replay(unseen, operatorOf(train(t, kind, set, 20)).Advancer(unseen), log)
		if err != nil {
			t.Fatal(err)
		}
		below(t, string(kind), score.Realization(unseen.Plan, got, truth)["u"], limit)
	}
}

func TestExactDiffusionSeparatesTheTwoReplays(t *testing.T) {
	set, data := simulate(t, 6)
	c := set.Cases[0]
	errorOf := func(kind Kind) float64 {
		got, err := kind.Replay(c, c.Euler(), data.logs[0][0])
		if err != nil {
			t.Fatal(err)
		}
		return slices.Max(score.Realization(c.Plan, got, data.realizations[0][0])["u"])
	}
	if onTime, late := errorOf(Hybrid), errorOf(Diffusion); onTime != 0 || late < 1e-3 || late > 0.3 {
		t.Errorf("eddies at their steps give an error of %g, and after the interval %g", onTime, late)
	}
}

func TestHybridSamplesItsOwnEddies(t *testing.T) {
	set, data := simulate(t, 5)
	c, model := set.Cases[0], train(t, Hybrid, set, 30)
	sample := func(count int) *solver.Sums {
		runner, sums := c.NewRunner(operatorOf(model).Advancer(c)), c.NewSums(nil)
		for i := range count {
			sums.Finish(runner.Realize(c.Stream(2), i, sums.Observe))
		}
		return sums
	}
	var got Moments
	got.Set(sample(200))
	below(t, "mean", MomentErrors(c.Plan, got, data.moments[0])["u"], 0.04)

	for _, factor := range []float32{30, float32(math.NaN())} {
		for i := range model.Weights {
			model.Weights[i] *= factor
		}
		if sample(1).Count(statistics.Overflows) == 0 {
			t.Errorf("weights × %g gave a result", factor)
		}
	}
}

func TestErrorsAgainstZeroFieldsAreFinite(t *testing.T) {
	c := smallCase(t, 4, 0).Plan
	got, want := statistics.NewMoments(c.Case, 2), statistics.NewMoments(c.Case, 2)
	got.Mean.At(1, 0)[0], got.Mean.At(1, 1)[0], got.RMS.At(1, 0)[0], want.Mean.At(1, 0)[0] = 3, 4, 1, 2
	for _, errors := range []score.Errors{MomentErrors(c, got, want), score.Realization(c, got.Mean, want.Mean)} {
		for field, expected := range map[string]float64{"u": 0.5, "v": 2, score.Magnitude: 1.5} {
			if !slices.Equal(errors[field], []float64{0, expected}) {
				t.Errorf("%s: got %v, want 0 and %g", field, errors[field], expected)
			}
		}
	}
	if rms := MomentErrors(c, got, want)["u_rms"]; !slices.Equal(rms, []float64{0, 0.5}) {
		t.Errorf("u_rms: got %v", rms)
	}
}

// Any sound scheme reproduces statistics that are linear in the logarithms of the parameters.
func TestInterpolationIsExactForLinearData(t *testing.T) {
	at := func(velocity, width float64) Case {
		c := smallCase(t, velocity, 0)
		c.Parameters["width"] = width
		return c
	}
	truth := func(c Case) (Moments, error) {
		m := statistics.NewMoments(c.Case, c.Snapshots+1)
		m.Mean.Fields[0][0] = c.Flow.Scale() * (1 + math.Log(c.Parameters["velocity"]) - 2*math.Log(c.Parameters["width"]))
		return m, nil
	}
	for name, cases := range map[string][]Case{
		"scattered": {at(3, 1), at(9, 1.5), at(4, 7), at(8, 5), at(6, 2)},
		"aligned":   {at(2.5, 1.5), at(10, 6)},
	} {
		model, err := NewModel(Statistics, fno.Network{Width: 2, Modes: 1, Layers: 1, Kernel: 1}, cases)
		if err != nil {
			t.Fatal(err)
		}
		got, err := model.Interpolate(at(5, 3), cases, truth)
		if want, _ := truth(at(5, 3)); err != nil || !(math.Abs(got.Mean.Fields[0][0]-want.Mean.Fields[0][0]) < 1e-9) {
			t.Errorf("%s: got %g, want %g (%v)", name, got.Mean.Fields[0][0], want.Mean.Fields[0][0], err)
		}
	}
}

// Couette flow starts from rest, so nothing in its initial state tells that it is lopsided.
func TestCouetteFlowIsNotMirrored(t *testing.T) {
	settings := flows.NewCouette(1000)
	settings.End, settings.SpinUp, settings.Snapshots, settings.Diagnostics = 300, 0, 10, false
	plan, err := solver.NewPlan(settings)
	check(t, err)
	set, data := simulateCases([]Case{{Plan: plan}}, 1, 200, 0)
	predicted := operatorOf(train(t, Statistics, set, 300)).Predict(set.Cases[0])
	below(t, "mean", MomentErrors(plan, predicted, data.moments[0])["u"], 0.1)
}

// Even a network that has hardly been trained keeps what is known of a jet.
func TestStatisticsAreSymmetricBoundedAndConserved(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	c := smallCase(t, 5, 0)
	times := []float64{0.0025, 0.0137, 0.029, 0.03}
	predicted := operatorOf(train(t, Statistics, set, 10)).PredictAt(c, times)
	initial := c.Initial()[0]
	for i := range times {
		mean, rms := predicted.Mean.At(i, 0), predicted.RMS.At(i, 1)
		mirrored := slices.Clone(mean)
		slices.Reverse(mirrored)
		isBounded := slices.Min(mean) >= slices.Min(initial) && slices.Max(mean) <= slices.Max(initial)
		if !floats.EqualApprox(mean, mirrored, 1e-12) || !isBounded || slices.Min(rms) < 0 {
			t.Errorf("at %g s it is lopsided or out of bounds", times[i])
		}
		if gained := floats.Sum(mean)/floats.Sum(initial) - 1; !(math.Abs(gained) < 1e-4) {
			t.Errorf("at %g s the momentum has grown by %g", times[i], gained)
		}
	}
}

func TestProfilesLearnAnUnseenCase(t *testing.T) {
	set, data := simulate(t, 4, 6, 5)
	unseen := set.Cases[2]
	set.Cases = set.Cases[:2]
	errors := MomentErrors(unseen.Plan, operatorOf(train(t, Profiles, set, 60)).Predict(unseen), data.moments[2])
	below(t, "mean", errors["u"], 0.04)
	below(t, "rms", errors["v_rms"][6:], 0.2)
}

// After one epoch the model's error is far above the data's noise, and after thirty far below it.
func TestExpectedErrorsLeaveOutTheNoise(t *testing.T) {
	var cases []Case
	for index := range 24 {
		cases = append(cases, smallCase(t, 4+float64(index)/12, index))
	}
	set, _ := simulateCases(cases, 1, 100, 0)
	set.Ensemble, set.Validation = 100, 4
	unseen := smallCase(t, 4.97, 0)
	_, truth := simulateCases([]Case{unseen}, 2, 20000, 0)
	for _, epochs := range []int{1, 30} {
		o := operatorOf(train(t, Statistics, set, epochs))
		predicted := o.Predict(unseen)
		var missed, expected float64
		for snapshot := 6; snapshot <= 12; snapshot++ {
			errors, rms := o.ExpectedErrors(unseen, unseen.Times(), predicted), truth.moments[0].RMS.At(snapshot, 0)
			for j, want := range truth.moments[0].Mean.At(snapshot, 0) {
				if rms[j] > 0.05*slices.Max(rms) {
					missed = math.Hypot(missed, predicted.Mean.At(snapshot, 0)[j]-want)
					expected = math.Hypot(expected, errors.Mean.At(snapshot, 0)[j])
				}
			}
		}
		t.Logf("after %d epochs it misses by %.3g and expects %.3g", epochs, missed, expected)
		if !(expected > missed/2 && expected < 2*missed) {
			t.Fail()
		}
	}
}
