package adaptive

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"eddyline/internal/vector"
	"eddyline/solver/flows"
	"eddyline/solver/model"
)

func turbulentCases() map[string]model.Case {
	followsU := model.Conditions{
		Ends: [2]model.End{model.Flux(-1), model.Flux(-1)}, Sources: []model.Source{{Rate: 2, FollowsU: true}},
	}
	return map[string]model.Case{
		"channel":       with(channel(400), heat(0.7, model.Walls(-1, 1))),
		"pipe":          with(pipe(400), heat(1, followsU)),
		"high Sc":       with(channel(200), heat(50, model.Walls(-1, 1))),
		"low Pr":        with(channel(200), heat(0.02, model.Walls(0, 0, model.Source{Rate: 1}))),
		"gas":           gasChannel(),
		"jet":           with(planeJet(), dye(planeJet(), 300, 301)),
		"light jet":     with(planeJet(), asGas(dye(planeJet(), 1, 2))),
		"round jet":     with(roundJet(), dye(roundJet(), 0, 1)),
		"hot round jet": with(roundJet(), asGas(dye(roundJet(), 1, 3))),
	}
}

func TestBudgetsCloseAndMergingMixesLittle(t *testing.T) {
	for name, c := range turbulentCases() {
		e, shown := begin(t, c)
		first := e.Budget()
		e.Advance(shown, e.TotalSteps())
		last := e.Budget()
		if shown.Tally.Eddies < 50 || shown.Tally.Failure != model.Valid {
			t.Errorf("%s: %d eddies, and the status %d", name, shown.Tally.Eddies, shown.Tally.Failure)
		}
		if miss := last.Mass - first.Mass - last.MassEntered; math.Abs(miss) > 1e-12*last.Mass {
			t.Errorf("%s: %g of the mass is unaccounted for", name, miss/last.Mass)
		}
		for field, f := range e.fields {
			miss := (last.Content[field] - first.Content[field] - last.Entered[field]) / (last.Mass * e.Scale(field))
			share := last.Merged[f.account] / last.Dissipated[f.account]
			if !(math.Abs(miss) < 1e-11 && share < 0.02) {
				t.Errorf("%s, %s: the budget misses by %.2g, and merging causes %.2g of the dissipation",
					name, e.Field(field).Name, miss, share)
			}
		}
	}
}

func TestDissipationIsWhatAFreeFlowLoses(t *testing.T) {
	for _, schmidt := range []float64{0.7, 0.05} {
		c := with(planeJet(), dye(planeJet(), 0, 1))
		c.Scalars[0].Schmidt = schmidt
		e, shown := begin(t, c)
		before := totals(&e.line.cells, 2)
		e.Advance(shown, e.TotalSteps())
		after, budget := totals(&e.line.cells, 2), e.Budget()
		for i, account := range []int{0, 2} {
			if ratio := budget.Dissipated[account] / (before[1+i] - after[1+i]); math.Abs(ratio-1) > 0.015 {
				t.Errorf("Sc %g: the account of %s has %.4f of the loss", schmidt, e.Field(account).Name, ratio)
			}
		}
	}
}

func laminar(c model.Case, end float64) model.Case {
	c.C, c.End = 0, end
	return c
}

// viscousCouette has μ = 1/s, where s goes evenly from 1 to 4 between the walls.
func viscousCouette() model.Case {
	s := heat(1, model.Walls(1, 4))
	s.Initial, s.Viscosity = constant(2), -1
	c := laminar(with(short(flows.NewCouette(10), 1), s), 300)
	c.Points, c.Resolution = 101, 1
	return c
}

func TestLaminarFlowsHaveTheirAnalyticProfiles(t *testing.T) {
	spot := with(laminar(planeJet(), 0.1), model.Scalar{Name: "dye", Schmidt: 0.1, Initial: func(y float64) float64 {
		return model.Gaussian(y / 0.005)
	}})
	parabola := func(height float64) func(float64) float64 {
		return func(y float64) float64 { return height * (1 - y*y) }
	}
	heated := heat(20, model.Walls(0, 0, model.Source{Rate: 1}))
	for _, test := range []struct {
		name  string
		c     model.Case
		field int
		want  func(y float64) float64
	}{
		{"channel", laminar(channel(10), 60), 0, parabola(5)},
		{"pipe", laminar(pipe(10), 60), 0, parabola(5)},
		{"stiff velocity", with(laminar(pipe(10), 400), heated), 0, parabola(5)},
		{"slow scalar", with(laminar(pipe(10), 400), heated), 3, parabola(50)},
		{"varying viscosity", viscousCouette(), 0, func(y float64) float64 { return -1 + 2*((2.5+1.5*y)*(2.5+1.5*y)-1)/15 }},
		{"spreading jet", laminar(planeJet(), 0.1), 0, func(y float64) float64 {
			// A tanh edge is nearly a step that has diffused until it has the same variance.
			width := math.Sqrt(4*4e-5*0.1 + math.Pi*math.Pi/6*1e-6)
			return 5 * (math.Erf((y+0.005)/width) - math.Erf((y-0.005)/width))
		}},
		{"stiff spot", spot, 2, func(y float64) float64 {
			width := math.Sqrt(0.005*0.005 + 4*4e-4*0.1)
			return 0.005 / width * model.Gaussian(y/width)
		}},
	} {
		e, shown := begin(t, test.c)
		e.Advance(shown, e.TotalSteps())
		worst, span := 0.0, model.Spread(shown.Fields[test.field])
		for j, y := range e.Y() {
			worst = max(worst, math.Abs(shown.Fields[test.field][j]-test.want(y))/span)
		}
		t.Logf("%s: %.2g", test.name, worst)
		if !(worst < 0.008) {
			t.Errorf("%s is off by %.2g of its range", test.name, worst)
		}
	}
}

// Far downstream 1/U_c grows as 8πν·x/(3K), where K = ∫u²·2πr dr (H. Schlichting, 1933).
func TestLaminarRoundJetDecaysAsSchlichtings(t *testing.T) {
	c := laminar(flows.NewRoundJet(), 0.4)
	c.Flow, c.Length, c.Snapshots = flows.RoundJet{Velocity: 1, Diameter: 0.002, CoFlow: 1e-4}, 0.3, 2
	e, shown := begin(t, c)
	momentum := math.Pi * (e.Budget().Content[0] - 1e-4*e.Budget().Mass)
	var inverses []float64
	for range c.Snapshots {
		e.Advance(shown, e.Steps)
		inverses = append(inverses, 1/shown.Fields[0][c.Points/2])
	}
	got, want := (inverses[1]-inverses[0])/c.Interval(), 8*math.Pi*c.Viscosity/(3*momentum)
	if math.Abs(got/want-1) > 0.02 {
		t.Errorf("1/U_c grows at %.4g, not %.4g", got, want)
	}
}

func TestGasBetweenWallsKeepsItsMassAndFillsTheGap(t *testing.T) {
	e, shown := begin(t, gasChannel())
	e.Advance(shown, e.TotalSteps())
	if mean := e.LineMean(shown.Density); math.Abs(3*mean-1) > 0.002 || math.Abs(e.line.pressure-1) < 0.01 {
		t.Errorf("the mean density is %v, at a pressure of %v", mean, e.line.pressure)
	}
}

func TestEveryVectorPathHasTheSameBits(t *testing.T) {
	for name, c := range turbulentCases() {
		var plain [][]float64
		vector.Each(func(path vector.Path) {
			e, shown := begin(t, c)
			e.Advance(shown, e.TotalSteps()/4)
			if path == vector.Plain {
				plain = shown.Rows()
			} else if !reflect.DeepEqual(shown.Rows(), plain) {
				t.Errorf("%s differs on %v", name, path)
			}
		})
	}
}

func TestFiftyFractionsStayFractions(t *testing.T) {
	c := planeJet()
	for i := range 50 {
		s := dye(c, 1.0/49, 0)
		if i == 0 {
			s = dye(c, 0, 1)
		}
		s.Name = fmt.Sprint("species", i)
		c.Scalars = append(c.Scalars, s)
	}
	e, shown := begin(t, c)
	e.Advance(shown, e.TotalSteps())
	for j := range c.Points {
		sum := 0.0
		for _, values := range shown.Fields[2:] {
			sum += values[j]
		}
		if math.Abs(sum-1) > 1e-12 || slices.Min(shown.Fields[2]) < -1e-12 {
			t.Fatalf("at node %d they sum to %v, and the least is %v", j, sum, slices.Min(shown.Fields[2]))
		}
	}
}

func TestCooledGasStopsTheLine(t *testing.T) {
	c := gasChannel()
	c.Scalars[0].Conditions = model.Walls(1, 1, model.Source{Rate: -5})
	e, shown := begin(t, c)
	e.Advance(shown, e.TotalSteps())
	if shown.Tally.Failure != model.NotPositive {
		t.Errorf("its status is %v", model.StatusNames[shown.Tally.Failure])
	}
}
