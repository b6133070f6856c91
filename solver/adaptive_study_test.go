package solver

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/flows"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// The studies of the adaptive engine in docs/validation.md.

// gapInDuct is the rel-L2 error of a profile against a DNS, at even distances from both walls.
func gapInDuct(c Case, profile []float64, data reference.Data) float64 {
	dns, even := data.Columns(), c.On(model.Grid{Points: 2001, Length: c.Length})
	return gapTo(even, profileOf(even, model.Curve{Y: c.Y(), Values: profile}.At), dns["y"], dns["u"], 0)
}

func TestAdaptiveDuctsMatchDNSThatTheyWereNotFittedTo(t *testing.T) {
	channel, pipe := reference.Nearest(reference.Channels, 550), reference.Nearest(reference.Pipes, 550)
	for data, c := range map[reference.Data]Case{
		channel: flows.NewAdaptiveChannel(channel.ReTau), pipe: flows.NewPipe(pipe.ReTau),
	} {
		c = onCells(c)
		limit := map[model.Geometry]float64{model.Planar: 0.025, model.Round: 0.04}[c.Traits().Geometry]
		if gap := gapInDuct(c, derived(ensemble(mustPlan(t, c), 1, 0, 1))["u_time_mean"], data); !(gap < limit) {
			t.Errorf("%v is %.3f from the DNS", c.Flow, gap)
		}
	}
}

func TestStudyOfAdaptiveDucts(t *testing.T) {
	skipUnlessStudying(t)
	study := func(c Case, data reference.Data) {
		resolutions := []float64{1}
		if math.Abs(data.ReTau-550) < 10 {
			resolutions = append(resolutions, 2)
		}
		for _, resolution := range resolutions {
			t.Run(fmt.Sprint(c.Flow, " resolution=", resolution), func(t *testing.T) {
				c := atResolution(c, resolution)
				got := derivedWithErrors(ensemble(mustPlan(t, c), 1, 0, min(8, 1+8000/int(data.ReTau))))
				t.Logf("rel-L2 %.4f, bulk_velocity %.4g ± %.2g",
					gapInDuct(c, got["u_time_mean"], data), got["bulk_velocity"][0], got["bulk_velocity_error"][0])
			})
		}
	}
	for _, data := range reference.Channels {
		study(flows.NewAdaptiveChannel(data.ReTau), data)
	}
	for _, data := range reference.Pipes {
		study(flows.NewPipe(data.ReTau), data)
	}
}

// The transfer coefficient is the flux in wall units, over the difference between a wall and the middle.
func TestStudyOfAHighSchmidtNumber(t *testing.T) {
	skipUnlessStudying(t)
	const schmidt = 1000
	c := flows.NewAdaptiveChannel(180)
	c.Scalars, c.End, c.SpinUp = []Scalar{heat(schmidt, model.Walls(-1, 1))}, 300, 60
	for _, resolution := range []float64{1, 2} {
		got := derivedWithErrors(ensemble(mustPlan(t, atResolution(c, resolution)), 1, 0, 4))
		perNusselt := c.Viscosity / schmidt / (0.0889 * math.Pow(schmidt, -0.704))
		t.Logf("resolution %g: %.3f ± %.3f of Shaw and Hanratty's",
			resolution, perNusselt*got["nusselt"][0], perNusselt*got["nusselt_error"][0])
	}
}

func TestStudyOfTheJetOnBothEngines(t *testing.T) {
	skipUnlessStudying(t)
	const realizations, finer = 3000, 4
	coarse := defaultJet()
	coarse.Snapshots = 4
	fine := coarse
	fine.Points = finer*(coarse.Points-1) + 1
	last := func(c Case) (mean, rms []float64) {
		sums := ensemble(mustPlan(t, c), 1, 0, realizations)
		t.Logf("%d points, resolution %g: %d eddies", c.Points, c.Resolution, sums.Count(statistics.Eddies)/realizations)
		m := momentsOf(sums)
		onCoarse := func(values []float64) []float64 { return profileOf(coarse, model.Curve{Y: c.Y(), Values: values}.At) }
		return onCoarse(m.Mean.At(c.Snapshots, 0)), onCoarse(m.RMS.At(c.Snapshots, 0))
	}
	wantMean, wantRMS := last(fine)
	noise := math.Sqrt(2.0/realizations) * floats.Norm(wantRMS, 2) / floats.Norm(wantMean, 2)
	for _, resolution := range []float64{1, 2} {
		mean, rms := last(atResolution(coarse, resolution))
		t.Logf("rel-L2 of the mean %.4f, where chance gives %.4f; of the rms %.4f",
			relativeError(mean, wantMean), noise, relativeError(rms, wantRMS))
	}
}
