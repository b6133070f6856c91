package uniform

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"eddyline/solver/model"
)

func TestEddyConservesMomentumAndEnergy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := 3 * rapid.IntRange(2, 40).Draw(t, "k")
		eddy := model.Eddy{Size: size, Start: rapid.IntRange(0, 5).Draw(t, "start")}
		c := model.Case{Points: size + 5, Alpha: rapid.Float64Range(0, 1).Draw(t, "alpha")}
		line := model.NewLine(rapid.IntRange(2, 3).Draw(t, "components"), c.Points)
		for i, field := range line.Fields {
			copy(field, rapid.SliceOfN(rapid.Float64Range(-10, 10), c.Points, c.Points).Draw(t, "field"))
			eddy.Signs[i] = rapid.Int8Range(-1, 1).Draw(t, "sign")
		}
		budget := func() (totals [4]float64) {
			for i, field := range line.Fields {
				totals[i] = floats.Sum(field)
				totals[3] += floats.Dot(field, field)
			}
			return totals
		}
		before := budget()
		var p projections
		q2 := p.project(line, eddy.Start, eddy.Size)
		newStirrer(c).apply(line, &eddy, &p, q2)
		if after := budget(); !floats.EqualApprox(before[:], after[:], 1e-11) {
			t.Fatalf("momenta and energy went from %v to %v", before, after)
		}
	})
}

func TestSingleEddiesMatchReference(t *testing.T) {
	var references []struct {
		Start, Size                      int
		Alpha, Dy, Viscosity, C, Z, Rate float64
		Before, After                    [][]float64
		P                                []float64
	}
	text, err := os.ReadFile("../testdata/single-eddies.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &references); err != nil || len(references) == 0 {
		t.Fatal("no reference eddies:", err)
	}
	for i, want := range references {
		points := len(want.Before[0])
		c := model.Case{
			Points: points, Length: want.Dy * float64(points-1),
			Viscosity: want.Viscosity, C: want.C, Z: want.Z, Alpha: want.Alpha,
		}
		line := model.NewLine(len(want.Before), points)
		line.Set(want.Before)
		var p projections
		q2 := p.project(line, want.Start, want.Size)
		if !floats.EqualApprox(p[:len(want.P)], want.P, 1e-12) {
			t.Errorf("eddy %d: p = %v, want %v", i, p, want.P)
		}
		law := c.RateLaw(want.Size)
		if rate := law.Rate(q2); !(math.Abs(rate-want.Rate) <= 1e-12*want.Rate) {
			t.Errorf("eddy %d: rate = %v, want %v", i, rate, want.Rate)
		}
		newStirrer(c).apply(line, &model.Eddy{Start: want.Start, Size: want.Size}, &p, q2)
		for field := range want.After {
			if !floats.EqualApprox(line.Fields[field], want.After[field], 1e-12) {
				t.Errorf("eddy %d, field %d: got %v, want %v", i, field, line.Fields[field], want.After[field])
			}
		}
	}
}
