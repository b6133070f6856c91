package solver

import (
	"strings"
	"testing"

	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func judge(t *testing.T, c Case, realizations int) Fault {
	plan := mustPlan(t, c)
	return model.FirstFault(plan.Unfit, func() Fault { return ensemble(plan, 1, 0, realizations).Unfit() })
}

func withScalar(c Case, schmidt float64) Case {
	flow := c.Flow
	c.Scalars = []Scalar{{Name: "dye", Schmidt: schmidt, Initial: func(y float64) float64 { return flow.Initial(0, y) }}}
	return c
}

func withTable(y, values []float64) Case {
	c := defaultJet()
	c.Scalars, c.Corners = []Scalar{{Name: "dye", Schmidt: 1, Initial: model.Curve{Y: y, Values: values}.At}}, y
	return c
}

func TestEveryFieldIsJudged(t *testing.T) {
	layer := NewCase(flows.MixingLayer{Velocity: 10, Width: 0.004})
	layer.End = 0.05
	channel := flows.NewChannel(100, 205)
	channel.End, channel.SpinUp = 10, 0
	linear := defaultJet()
	linear.Scalars = []Scalar{{Name: "dye", Schmidt: 1, Initial: func(y float64) float64 { return y }}}
	sloping := NewCase(model.NewTable([3]model.Curve{hat(0, 5), {Y: []float64{-0.075, 0.075}, Values: []float64{0, 1}}}))

	for name, c := range map[string]struct {
		Case
		status model.Status
		words  string
	}{
		"Sc 2 in the fastest jet":  {withScalar(NewCase(Jet{Velocity: 14, Width: 0.006}), 2), Valid, ""},
		"Sc 2 in the mixing layer": {withScalar(layer, 2), Valid, ""},
		"Sc 2 in a channel":        {withScalar(channel, 2), Valid, ""},
		"a linear scalar":          {linear, Valid, ""},
		"a flat scalar":            {withTable([]float64{-1, 1}, []float64{300, 300}), Valid, ""},
		"a sharp front":            {withTable([]float64{0, 1e-6}, []float64{0, 1}), Valid, ""},
		"a weak wake":              {smallWake(1000, 0.5), Valid, ""},
		"Sc 1000":                  {withScalar(defaultJet(), 1000), model.Unresolved, "raise grid.points to 13976"},
		"Sc 1000 in a channel":     {withScalar(channel, 1000), model.Unresolved, "scalar dye"},
		"Sc 0.005":                 {withScalar(defaultJet(), 0.005), model.ReachedEnds, "dye reached an end"},
		"a spike between nodes": {
			withTable([]float64{2e-5, 6e-5, 1e-4}, []float64{0, 1, 0}), model.Unresolved, "initial profile of dye",
		},
		"a spike on a node": {
			withTable([]float64{-2e-5, 0, 2e-5}, []float64{0, 1, 0}), model.Unresolved, "initial profile of dye",
		},
		"v slopes to the ends": {sloping, model.NotFlatAtEnds, "initial v"},
		"a flat table": {
			NewCase(model.NewTable([3]model.Curve{hat(3, 0)})), model.NotFlatAtEnds, "same all along",
		},
	} {
		if got := judge(t, c.Case, 2); got.Status != c.status || !strings.Contains(got.Reason, c.words) {
			t.Errorf("%s: got %s: %s", name, model.StatusNames[got.Status], got.Reason)
		}
	}
}

func TestRareLongEddiesDoNotFailALargeEnsemble(t *testing.T) {
	c := NewCase(Jet{Velocity: 6, Width: 0.006})
	c.Points, c.Length, c.Snapshots, c.Beta = 401, 0.08, 1, 4
	sums := ensemble(mustPlan(t, c), 1, 0, 1500)
	if fault := sums.Unfit(); fault.Status != Valid || sums.Count(statistics.LongEddies) == 0 {
		t.Errorf("with %d long eddies: %s", sums.Count(statistics.LongEddies), fault.Reason)
	}
	c.Beta = 8 // which biases the mean by 7 %
	if fault := judge(t, c, 500); fault.Status != model.EddyTooLong {
		t.Errorf("got %s", model.StatusNames[fault.Status])
	}
}
