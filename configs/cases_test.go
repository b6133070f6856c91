package configs

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"eddyline/solver/model"
)

func TestHaltonSampleHasAnyNumberOfAxes(t *testing.T) {
	var scalars, names []string
	for i := range 8 {
		scalars = append(scalars, fmt.Sprintf(
			`{name="s%d", lower_wall={from=0, to=1}, upper_wall={from=0, to=1}, source={from=0, to=1}}`, i))
		for _, key := range []string{"lower_wall", "upper_wall", "source"} {
			names = append(names, fmt.Sprintf("s%d_%s", i, key))
		}
	}
	cases := mustLoad(t, "jet", "sweep.halton=500", "flow.scalars=["+strings.Join(scalars, ",")+"]").Cases()
	// Stored sweeps find their cases by these values.
	if got := cases.At(499)["s7_source"]; got != 0.250725918445 {
		t.Errorf("the last point has moved to %v", got)
	}
	for i, name := range names {
		values := column(cases, name)
		for k, value := range slices.Sorted(slices.Values(values)) {
			if math.Abs(value-(float64(k)+0.5)/500) > 0.03 {
				t.Fatalf("%s is not evenly spread: value %d of 500 is %g", name, k, value)
			}
		}
		for _, other := range names[:i] {
			if r := stat.Correlation(values, column(cases, other), nil); math.Abs(r) > 4/math.Sqrt(500) {
				t.Errorf("%s and %s have a correlation of %.2f", name, other, r)
			}
		}
	}
}

func TestTableOfCasesInAnyForm(t *testing.T) {
	want := mustLoad(t, "jet", "sweep.cases=[{velocity=6, beta=2}, {velocity=8.5, beta=inf}]")
	if got := column(want.Cases(), "beta"); !slices.Equal(got, []float64{2, math.Inf(1)}) {
		t.Fatalf("got %v", got)
	}
	for _, text := range []string{
		"velocity,beta\n6,2\n8.5,inf\n",
		"\uFEFFcase;Beta;flow.velocity\r\n0;2;6\r\n1;Inf;8,5\r\n\r\n",
		"# a study\nvelocity [cm/s]\tbeta\tnote\n600\t2\tslow\n850\tinf\tfast\n",
	} {
		got := mustLoad(t, "jet", fmt.Sprintf("sweep.cases=%q", file(t, text)))
		if got.TOML(AllSections) != want.TOML(AllSections) {
			t.Errorf("%q gives\n%s", text, got.TOML(DataSections))
		}
	}
	crossed := mustLoad(t, "jet", "sweep.cases=[{velocity=6}, {velocity=8, z=30}]", "eddies.c=[9, 10]").Cases()
	if z, c := column(crossed, "z"), column(crossed, "c"); fmt.Sprint(z, c) != "[40 40 30 30] [9 10 9 10]" {
		t.Errorf("a table crossed with a list gives z = %v and c = %v", z, c)
	}
}

func TestMistakesInCasesAndConditionsAreNamed(t *testing.T) {
	table := func(text string) string { return fmt.Sprintf("sweep.cases=%q", file(t, text)) }
	for _, c := range [][]string{
		{"did you mean width", "jet", table("velocity,widht\n6,0.01\n")},
		{"case 1 a velocity", "jet", table("velocity\n6\n-1\n")},
		{"are the same", "jet", table("velocity,c\n6,1\n7,1\n6,1\n")},
		{"heading", "jet", table("6,0.01\n7,0.02\n")},
		{`must be in "m2/s"`, "jet", table("viscosity [cSt]\n40\n")},
		{"swept as well", "jet", "sweep.cases=[{c=1}, {c=2}]", "eddies.c=[3, 4]"},
		{"two values", "jet", `flow.scalars={name="T", walls=1}`},
		{"could be two pairs", "jet", `flow.scalars={name="T", walls=[[0, 1], [0, 2]]}`},
		{"cannot both", "couette", `flow.scalars={name="T", walls=[0, 1], upper_flux=1}`},
		{"cannot follow u", "couette", `flow.scalars={name="T", walls=[0, 0], source=1, source_shape="velocity"}`},
		{"does not apply", "couette", "flow.re_tau=100"},
		{"would not be steady", "heated-channel", "flow.scalars.heat.schmidt=15"},
		{"cannot learn a sweep of time.end", "statistics", "time.end=[0.05, 0.1]"},
	} {
		_, err := Load(c[1], c[2:], "")
		if err == nil || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("%v: want %q, got %v", c[1:], c[0], err)
		}
	}
}

func TestConditionsReachTheSolver(t *testing.T) {
	cases := mustLoad(t, "channel",
		`flow.scalars=[{name="T", walls=[300, [310, 320]]}, {name="q", wall_fluxes=[1, -2], source=3}]`).Cases()
	scalars := cases.Case(cases.At(1)).Scalars
	fluxes := model.Conditions{Ends: [2]model.End{model.Flux(1), model.Flux(-2)}, Sources: []model.Source{{Rate: 3}}}
	if !reflect.DeepEqual(scalars[0].Conditions, model.Walls(300, 320)) || scalars[0].Initial(0) != 310 ||
		!reflect.DeepEqual(scalars[1].Conditions, fluxes) {
		t.Errorf("got %+v", scalars)
	}
}

func TestEveryPresetResolvesASchmidtNumberOfTwo(t *testing.T) {
	for _, preset := range []string{"jet", "mixing-layer", "channel", "heated-channel", "couette"} {
		for _, scalar := range []string{`{name="T", schmidt=2, profile="linear"}`, `{name="T", schmidt=2, walls=[0, 1]}`} {
			cases := mustLoad(t, preset, "flow.scalars="+scalar).Cases()
			setup, err := model.NewSetup(cases.Case(cases.At(0)))
			if err != nil || setup.Unfit().Status != model.Valid {
				t.Errorf("%s with %s: %v, %v", preset, scalar, err, setup.Unfit())
			}
		}
	}
}

func FuzzTableOfCases(f *testing.F) {
	f.Add("velocity [cm/s];beta;name\n600;2,5;a\n850;inf;b\n")
	f.Add("# points alpha\n501 0.5\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := mustLoad(t, "jet")
		cases, err := c.casesOfFile(text)
		if err != nil {
			return
		}
		again, err := Parse("", "[sweep]\ncases = "+valueText(cases.written()))
		if err != nil || !reflect.DeepEqual(again.Sweep.Cases, cases) {
			t.Errorf("%v does not read back: %v", cases, err)
		}
	})
}
