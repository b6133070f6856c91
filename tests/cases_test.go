package tests

import (
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/io/dataset"
	"eddyline/solver/model"
)

// summaries has the checksum of each case's sums.
func (b bench) summaries(dir string) []dataset.Summary {
	b.Helper()
	return b.statistics(dir)[0].([]dataset.Summary)
}

// values reads a statistic of the first case that lies along at most one axis, and has so many values.
func (b bench) values(dir, name string, count int) []float64 {
	b.Helper()
	d, _ := b.open(dir)
	file, _, err := d.OpenStatistics()
	b.check(err)
	defer file.Discard()
	values := make([]float64, count)
	b.check(file.ReadQuantity(values, name, min(1, count-1), 0))
	return values
}

// number reads one of the first case.
func (b bench) number(dir, name string) float64 {
	b.Helper()
	return b.values(dir, name, 1)[0]
}

const shortChannel = `
flow = {kind = "channel", re_tau = [80, 125], scalars = [{name = "heat", schmidt = 0.7, walls = [0, 0], source = 1}]}
time = {end = 120, spin_up = 80, snapshots = 6}
ensemble.realizations = 6
`

func TestCaseGivesTheSameInASweepAsAlone(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("channel.toml", shortChannel)
	b.on(2).run("run channel.toml --out both")
	b.run("simulate channel.toml --out alone --set flow.re_tau=80")
	b.run("verify both")
	for _, name := range []string{"bulk_velocity", "nusselt", "skin_friction"} {
		if got, want := b.number("both", name), b.number("alone", name); got != want || !(want > 0) {
			t.Errorf("%s is %g in the sweep and %g alone", name, got, want)
		}
	}

	fine, _ := b.open("both")
	coarse, _ := b.open("alone")
	own := model.Curve{Y: coarse.Y, Values: b.values("alone", "u_time_mean", len(coarse.Y))}
	for j, got := range b.values("both", "u_time_mean", len(fine.Y)) {
		if !(math.Abs(got-own.At(fine.Y[j])) < 1e-8) || len(fine.Y) <= len(coarse.Y) {
			t.Fatalf("at y = %g the sweep has %g, and the case's own profile %g", fine.Y[j], got, own.At(fine.Y[j]))
		}
	}

	b.run("simulate channel.toml --out alone") // which refines its grid
	b.sameData("alone", "both")
	b.run("verify alone")
}

func TestAnyNumberCanBeSwept(t *testing.T) {
	const base = `simulate small.toml --set flow.velocity=5 --set flow.scalars={name="T",upper_wall=1,source=0} `
	for key, values := range map[string][2]string{
		"eddies.alpha":              {"0.2", "0.6"},
		"eddies.max_size":           {"0.1", "0.3"},
		"flow.scalars.T.schmidt":    {"0.7", "2"},
		"flow.scalars.T.upper_wall": {"-1", "2"},
		"flow.scalars.T.source":     {"0", "3"},
		"grid.points":               {"201", "300"},
		"grid.length":               {"0.045", "0.06"},
		"time.end":                  {"0.02", "0.03"},
		"time.diffusion_number":     {"0.1", "0.4"},
		"ensemble.seed":             {"1", "2"},
	} {
		b := newBench(t)
		b.run(base+"--out both --set %s=[%s,%s]", key, values[0], values[1])
		b.run("verify both")
		b.run("report both")
		both := b.summaries("both")
		for i, value := range values {
			b.run(base+"--out at%d --set %s=%s", i, key, value)
			alone := b.summaries("at" + "01"[i:i+1])
			if both[i] != alone[0] || both[i] == both[1-i] {
				t.Errorf("%s = %s gives %+v alone, and the sweep %+v", key, value, alone, both)
			}
		}
	}
}

func TestTableOfCasesServesSimulateAndPredict(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("cases.csv", "\uFEFFname;Velocity [m/s];width [mm];alpha\r\nfirst;4;8;0,3\r\nB;6;7,5;0,6\r\nC;5;7;0,4\r\n")
	b.write("table.toml", "sweep.cases = \"cases.csv\"\n"+smallWithoutFlow+tinySurrogate)
	b.run("run table.toml --out a --set training.epochs=2")
	b.run("simulate small.toml --out b --set flow.velocity=6 --set flow.width=0.0075 --set eddies.alpha=0.6")
	if all := b.summaries("a"); len(all) != 3 || all[1] != b.summaries("b")[0] {
		t.Errorf("the table's cases are %+v", all)
	}

	b.write("wanted.csv", "velocity,width,alpha\n5.5,0.0072,0.5\n4.5,0.008,0.35\n")
	b.run("predict a/model.safetensors --set sweep.cases=wanted.csv --time 0.03 --out two.csv")
	b.run("predict a/model.safetensors --set flow.velocity=4.5 --set flow.width=0.008 --set eddies.alpha=0.35 " +
		"--time 0.03 --out one.csv")
	two, one := b.columns("two.csv"), b.columns("one.csv")
	if !slices.Equal(two["u_mean"][201:], one["u_mean"]) || two["alpha"][0] != 0.5 {
		t.Error("the table's second row is not predicted as that case alone is")
	}

	const predict = "predict a/model.safetensors --out x.csv --set sweep.cases="
	b.fails(2, predict+"[{velocity=5},{velocity=9}]", "flow.velocity = 9 is outside")
	b.fails(2, predict+"[{max_size=1},{max_size=0.5}]", "eddies.max_size = 1 only")
	b.fails(2, predict+"[{velocty=5}]", "did you mean velocity")
	b.fails(2, predict+"missing.csv", "missing.csv")

	b.check(os.Remove(b.path("cases.csv")))
	b.run("simulate a/config.toml --out again")
	b.sameData("again", "a")
}

const smallWithoutFlow = `
grid = {points = 201, length = 0.05}
time = {end = 0.03, snapshots = 12}
ensemble = {realizations = 30, keep = 5}
`

func TestMergeEqualsOneSweep(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out whole")
	b.run("simulate small.toml --out a --set flow.velocity=[4,5]")
	b.run("simulate small.toml --out b --set flow.velocity=[5,6]")
	sums := b.glob("a/data/cases/*")
	before := b.contents(append(sums, "a/statistics.h5", "b/realizations.h5", "a/config.toml")...)

	b.on(2).run("merge a b --out m")
	b.sameData("m", "whole")
	b.unchanged(before)
	for _, path := range sums { // the time that they took tells them from sums computed anew
		if !reflect.DeepEqual(b.read("m"+path[1:]), before[path]) {
			t.Errorf("%s was computed again", path)
		}
	}
	b.check(os.RemoveAll(b.path("b")))
	b.run("verify m")
	b.run("run learn.toml --data m --out model")

	b.run("simulate small.toml --out c --set flow.velocity=5 --set eddies.alpha=0.3")
	b.run("merge m c --out table")
	b.contains(string(b.read("table/config.toml")), "alpha = [0.5, 0.5, 0.5, 0.3], velocity = [4, 5, 6, 5]")
	if !slices.Equal(b.summaries("table"), append(b.summaries("m"), b.summaries("c")...)) {
		t.Error("the table's cases are not those of its parts")
	}
	b.run("simulate table/config.toml --out table --set ensemble.realizations=40")
}

func TestMergeJoinsCasesOnOtherGrids(t *testing.T) {
	b := newBench(t)
	b.write("channel.toml", shortChannel)
	b.run("simulate channel.toml --out whole")
	b.run("simulate channel.toml --out low --set flow.re_tau=80")
	b.run("simulate channel.toml --out high --set flow.re_tau=125")
	b.run("merge low high --out low")
	b.sameData("low", "whole")
	b.run("verify low")
}

func TestMergeRefusesWhatDoesNotBelongTogether(t *testing.T) {
	b := newBench(t)
	b.run("simulate small.toml --out a")
	for change, message := range map[string]string{
		"time.snapshots=6":          "time.snapshots is 6, not 12",
		"ensemble.seed=1":           "ensemble.seed is 1, not 20000",
		"ensemble.realizations=10":  "ensemble.realizations is 10, not 30",
		"ensemble.diagnostics=true": "ensemble.diagnostics is true, not false",
		`flow.scalars={name="T"}`:   "flow.scalars",
	} {
		b.run("simulate small.toml --out other --set flow.velocity=5.5 --set %s", change)
		b.fails(2, "merge a other --out m", message)
		b.check(os.RemoveAll(b.path("other")))
	}
	b.fails(2, "merge a nowhere --out m", "nowhere holds no dataset")
	b.fails(2, "merge a", "--out")
	b.run("simulate small.toml --out taken --set flow.velocity=3")
	b.fails(2, "merge a --out taken", "would be dropped")
	b.check(os.RemoveAll(b.path("a/data")))
	b.fails(1, "merge taken a --out m", "merge needs the sums")
	if b.glob("m") != nil {
		t.Error("a refused merge has left a directory")
	}
}

// Water between plates 2 cm apart, of which the upper slides and is hot. It starts from a table.
func TestWallsInSIGiveTheLaminarSolution(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("start.csv", "y [mm],u [cm/s]\n-10,0\n0,3\n10,1\n")
	b.write("plates.toml", `
[flow]
kind = "profile"
profile = "start.csv"
viscosity = 1e-6
u = {walls = [0, 0.01], source = 2e-4}
scalars = [{name = "T", schmidt = 2, lower_flux = 1e-4, upper_wall = 350}]
[grid]
points = 201
[time]
end = 8000
spin_up = 7000
snapshots = 8
[eddies]
c = 0
[ensemble]
realizations = 1
`)
	b.run("run plates.toml --out a")
	d, _ := b.open("a")
	var u, heat []float64
	for _, y := range d.Y {
		u = append(u, 0.005+y/2+100*(1e-4-y*y))
		heat = append(heat, 350+1e-4*(0.01-y)/5e-7)
	}
	if !floats.EqualApprox(b.values("a", "u_time_mean", 201), u, 1e-7) ||
		!floats.EqualApprox(b.values("a", "T_time_mean", 201), heat, 1e-7) {
		t.Error("the profiles are not the parabola and the straight line")
	}
	if got, want := b.number("a", "bulk_velocity"), 0.005+0.02/3; !(math.Abs(got/want-1) < 1e-4) {
		t.Errorf("the bulk velocity is %g, not %g", got, want)
	}
}

func TestPresetsBetweenWallsGiveTheirNumbers(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run heated-channel --out h --set ensemble.realizations=2")
	b.run("run couette --out c --set ensemble.realizations=2")
	for _, want := range []struct {
		dir, name string
		value     float64
	}{
		{"h", "re_tau", 395}, {"h", "bulk_velocity", 17.5}, {"h", "skin_friction", 2 / (17.5 * 17.5)},
		{"c", "re_tau", 233}, {"c", "nusselt", 10.6}, {"c", "skin_friction", 2 * 233.0 * 233 / 4250 / 4250},
	} {
		if got := b.number(want.dir, want.name); !(math.Abs(got/want.value-1) < 0.08) {
			t.Errorf("%s: %s is %g, and the DNS has %g", want.dir, want.name, got, want.value)
		}
	}
}
