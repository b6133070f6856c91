package solver

import (
	"fmt"
	"math"
	"os"
	"testing"

	"eddyline/solver/flows"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// The studies behind the limits of validity.go, whose tables are in docs/validation.md. `make studies` runs them.
func skipUnlessStudying(t *testing.T) {
	if os.Getenv("EDDYLINE_STUDY") == "" {
		t.Skip("set EDDYLINE_STUDY to run it")
	}
}

// varianceIntegral is ∫ rms² dy of a field, summed over the snapshots.
func varianceIntegral(sums *Sums, field int) float64 {
	rms := momentsOf(sums).RMS.Fields[field]
	return floats.Dot(rms, rms) * sums.Case().Spacing()
}

// A scalar's variance on a flow's usual grid, over that on one three times as fine.
func TestStudyOfScalarResolution(t *testing.T) {
	skipUnlessStudying(t)
	free := func(flow Flow, end float64) Case {
		c := NewCase(flow)
		c.Points, c.Length, c.End, c.Snapshots = 501, 0.075, end, 10
		return c
	}
	channel := flows.NewChannel(180, 369)
	channel.End, channel.SpinUp, channel.Snapshots = 40, 0, 10
	for _, study := range []struct {
		Case
		realizations int
	}{
		{free(Jet{Velocity: 6, Width: 0.014}, 0.1), 400}, {free(Jet{Velocity: 10, Width: 0.01}, 0.1), 400},
		{free(Jet{Velocity: 14, Width: 0.006}, 0.05), 400},
		{free(flows.MixingLayer{Velocity: 10, Width: 0.004}, 0.03), 400}, {channel, 200},
	} {
		c := study.Case
		initial := func(y float64) float64 { return c.Flow.Initial(0, y) }
		schmidts := []float64{1, 2, 4, 8, 16, 64}
		if mustPlan(t, c).Walls() {
			initial, schmidts = func(y float64) float64 { return y }, []float64{1, 4, 16, 64, 144, 400, 1000}
		}
		for _, schmidt := range schmidts {
			c.Scalars = append(c.Scalars, Scalar{Name: fmt.Sprint(schmidt), Schmidt: schmidt, Initial: initial})
		}
		fine := c
		fine.Points = 3*(c.Points-1) + 1
		plan := mustPlan(t, c)
		got, want := ensemble(plan, 1, 0, study.realizations), ensemble(mustPlan(t, fine), 1, 0, study.realizations)
		text := fmt.Sprintf("%v: u %+.0f %%;", c.Flow, 100*(varianceIntegral(got, 0)/varianceIntegral(want, 0)-1))
		for i, schmidt := range schmidts {
			excess := varianceIntegral(got, c.Components+i)/varianceIntegral(want, c.Components+i) - 1
			text += fmt.Sprintf(" Sc %g, Δy/η_B %.1f: %+.0f %%;", schmidt, c.Spacing()/plan.BatchelorScale(schmidt), 100*excess)
		}
		t.Log(text)
	}
}

// The last mean on a line, against that on one three times as long.
func TestStudyOfTheLinesLength(t *testing.T) {
	skipUnlessStudying(t)
	compare := func(name string, c Case, field, realizations int) {
		long := c
		long.Points, long.Length = 3*(c.Points-1)+1, 3*c.Length
		sums, got, want := ensemble(mustPlan(t, c), 1, 0, realizations), make([]float64, c.Points),
			make([]float64, long.Points)
		sums.Mean(got, 1, field)
		ensemble(mustPlan(t, long), 1, 0, realizations).Mean(want, 1, field)
		noise := math.Sqrt(2*varianceIntegral(sums, field)/c.Spacing()/float64(realizations)) / floats.Norm(got, 2)
		t.Logf("%s: %.3f long eddies a realization, the ends moved by %.3f of the range; the mean is off by %.3f, and "+
			"its noise is %.3f",
			name, float64(sums.Count(statistics.LongEddies))/float64(realizations), sums.MovedAtEnds(field),
			relativeError(got, want[c.Points-1:][:c.Points]), noise)
	}
	c := NewCase(Jet{Velocity: 6, Width: 0.006})
	c.Points, c.Length, c.Snapshots = 401, 0.08, 1
	for _, c.Beta = range []float64{3, 4, 5, 6, 8} {
		compare(fmt.Sprint("β ", c.Beta), c, 0, 4000)
	}
	c.C = 0
	for _, schmidt := range []float64{0.05, 0.04, 0.03, 0.02, 0.01} {
		c.Scalars = []Scalar{{Name: "heat", Schmidt: schmidt, Initial: func(y float64) float64 {
			return c.Flow.Initial(0, y)
		}}}
		compare(fmt.Sprint("Sc ", schmidt), c, 2, 1)
	}
}

// The default channel's mean against each DNS.
func TestStudyOfTheChannelOverReTau(t *testing.T) {
	skipUnlessStudying(t)
	for _, data := range reference.Channels {
		dns, points := data.Columns(), flows.Named("channel").Points(flows.Values{"re_tau": data.ReTau})
		wantBulk := integrate.Trapezoidal(dns["y"], dns["u"]) + (1-dns["y"][len(dns["y"])-1])*dns["u"][len(dns["u"])-1]
		text := fmt.Sprintf("Re_τ %.0f, %d points, the DNS's bulk %.2f:", data.ReTau, points, wantBulk)
		heated := heatedChannel(data.ReTau, 1)
		heated.Scalars = nil
		for _, c := range []Case{flows.NewChannel(data.ReTau, points), heated} {
			got := derived(ensemble(mustPlan(t, c), 1, 0, min(16, 1+16000/int(data.ReTau))))
			gap := gapTo(c, got["u_time_mean"], dns["y"], dns["u"], 0)
			text += fmt.Sprintf(" C %g: rel-L2 %.3f, bulk %.2f;", c.C, gap, got["bulk_velocity"][0])
		}
		t.Log(text)
	}
}

// A heated channel's bulk heat on the usual grid, over that on one three times as fine.
func TestStudyOfWallTransfer(t *testing.T) {
	skipUnlessStudying(t)
	schmidts := []float64{1, 2, 4, 8, 16, 32, 64}
	c := heatedChannel(180, 1)
	c.End, c.SpinUp, c.Scalars = 1500, 900, nil
	for _, schmidt := range schmidts {
		scalar := heat(schmidt, model.Walls(0, 0, evenly))
		scalar.Name = fmt.Sprint(schmidt)
		c.Scalars = append(c.Scalars, scalar)
	}
	fine := c
	fine.Points = 3*(c.Points-1) + 1
	plan := mustPlan(t, c)
	got, want := derived(ensemble(plan, 1, 0, 16)), derived(ensemble(mustPlan(t, fine), 1, 0, 8))
	for _, schmidt := range schmidts {
		name := fmt.Sprint(schmidt, "_time_mean")
		excess := stat.Mean(got[name], nil)/stat.Mean(want[name], nil) - 1
		t.Logf("Sc %g, Δy/η_B %.1f: %+.1f %%", schmidt, c.Spacing()/plan.BatchelorScale(schmidt), 100*excess)
	}
}
