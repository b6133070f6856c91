package solver

import (
	"math"
	"testing"

	"eddyline/solver/model"
	"eddyline/solver/statistics"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

var hatCorners = []float64{-0.03, -0.006, 0, 0.006, 0.03}

// hat rises by height from a level.
func hat(level, height float64) model.Curve {
	return model.Curve{Y: hatCorners, Values: []float64{level, level, level + height, level, level}}
}

func smallWake(freeStream, deficit float64) Case {
	c := NewCase(model.NewTable([3]model.Curve{hat(freeStream, -deficit)}))
	c.Points, c.Length, c.End, c.Snapshots, c.Diagnostics = 301, 0.06, 0.03, 30, true
	return c
}

// Two scalars of one realization see the same eddies, so they may differ only by their rounding.
func TestSumsKeepTheirPrecisionAtAnyOffsetAndUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "log unit"))
		offset := unit * math.Pow(10, rapid.Float64Range(-1, 6).Draw(t, "log offset"))
		if rapid.Bool().Draw(t, "negative") {
			offset = -offset
		}
		c := smallWake(0, 12)
		c.Scalars = []Scalar{
			{Name: "plain", Schmidt: 1, Initial: hat(0, 1).At}, {Name: "moved", Schmidt: 1, Initial: hat(offset, unit).At},
		}
		plan, err := NewPlan(c)
		if err != nil {
			t.Fatal(err)
		}
		sums := ensemble(plan, 1, 0, 2)
		all := derived(sums)
		mean := momentsOf(sums).Mean.Fields[3]
		floats.AddConst(-offset, mean)
		for name, pair := range map[string]struct {
			got, want []float64
			unit      float64
		}{
			"mean":        {mean, momentsOf(sums).Mean.Fields[2], unit},
			"rms":         {momentsOf(sums).RMS.Fields[3], momentsOf(sums).RMS.Fields[2], unit},
			"flux":        {all["moved_flux"], all["plain_flux"], unit},
			"dissipation": {all["moved_dissipation"], all["plain_dissipation"], unit * unit},
		} {
			floats.Scale(1/pair.unit, pair.got)
			if gap := relativeError(pair.got, pair.want); !(gap < 1e-4) {
				t.Errorf("the %s differs by %.2g", name, gap)
			}
		}
	})
}

// In the frame of the free stream, diffusion alone takes the energy that a wake loses.
func TestDissipationOfAWakeIsTheEnergyLost(t *testing.T) {
	for _, freeStream := range []float64{0, 100, -1e5} {
		plan := mustPlan(t, smallWake(freeStream, 2))
		sums := ensemble(plan, 1, 0, 5)
		energy := func(snapshot int) (total float64) {
			mean, rms := make([]float64, plan.Points), make([]float64, plan.Points)
			for field, stream := range []float64{freeStream, 0} {
				sums.Mean(mean, snapshot, field)
				sums.RMS(rms, snapshot, field)
				floats.AddConst(-stream, mean)
				total += (floats.Dot(mean, mean) + floats.Dot(rms, rms)) / 2
			}
			return total
		}
		lost, dissipated := energy(0)-energy(plan.Snapshots), floats.Sum(derived(sums)["dissipation"])*plan.Interval()
		if !(math.Abs(dissipated/lost-1) < 1e-5) || plan.Unfit().Status != Valid || sums.Unfit().Status != Valid {
			t.Errorf("in a stream of %g, %g was lost and %g dissipated: %v %v", freeStream, lost, dissipated, plan.Unfit(),
				sums.Unfit())
		}
	}
}

func TestCoarseStoredSumsAreTold(t *testing.T) {
	for name, c := range releasedCases() {
		plan := mustPlan(t, c)
		if got, want := statistics.FormatOneRounding(plan.Setup).FineEnough(plan.Setup),
			name != "table with offsets"; got != want {
			t.Errorf("%s: are the sums of format 1 fine enough? got %v", name, got)
		}
	}
}
