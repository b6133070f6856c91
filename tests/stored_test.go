package tests

import (
	"math"
	"os"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// samePrediction holds a table against every column of one that an earlier release wrote.
func (b bench) samePrediction(now, stored string) {
	b.Helper()
	got := b.columns(now)
	for name, want := range b.columns(stored) {
		// An error is in proportion to its value, and Couette flow's bulk velocity is only rounding.
		if name == "bulk_velocity_error" && math.Abs(got["bulk_velocity"][0]) < 1e-12 {
			continue
		}
		if !floats.EqualApprox(got[name], want, 1e-4) {
			b.Errorf("%s: the model's %s has changed", stored, name)
		}
	}
}

// testdata/format1 was written by the first release, and must open in every later one: a run with
// its model and that model's prediction, and a training on the same data that was stopped.
func TestFormatOneStillOpens(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format1")))
	b.run("verify run")
	b.run("report run")
	b.run("predict run/model.safetensors --set flow.velocity=5 --time 0.03 --out now.csv")
	b.samePrediction("now.csv", "predicted.csv")

	b.contains(b.run("status stopped"), "checkpoint")
	b.run("train run/config.toml --data run --out stopped")
	if gap := b.weightGap("stopped/model.safetensors", "run/model.safetensors"); !(gap < 1e-4) {
		t.Errorf("the resumed training ends %g from the first release's", gap)
	}
	b.run("simulate run/config.toml --out run --set ensemble.realizations=5 --set ensemble.keep=3")
	b.run("verify run")
}

// The three runs beside them have a scalar: one that was sound, one from 300 to 300.01 whose
// diagnostics were rounded away, and one whose Schmidt number the grid cannot resolve.
func TestFormatOneScalarsGrowOrAreComputedAnew(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format1")))
	b.run("verify scalar")
	before := b.kept("scalar")
	const grow = "simulate scalar/config.toml --set ensemble.realizations=9 --out "
	b.run(grow + "fresh")
	b.on(2).run(grow + "scalar")
	b.run("verify scalar")
	if !reflect.DeepEqual(b.statistics("scalar")[1:], b.statistics("fresh")[1:]) ||
		!reflect.DeepEqual(b.kept("fresh"), before) {
		t.Error("the grown run's means and rms, or its first realizations, are not those of a fresh one")
	}

	for _, command := range []string{
		"report offset", "verify offset", "run statistics --data offset --out m --set surrogate.hold_out=[]",
	} {
		b.fails(1, command, "too coarse", "simulate")
	}
	b.contains(b.notes("simulate offset/config.toml --out offset"), "computed anew")
	b.run("verify offset")
	// Over the one interval, dissipation is all that lowers the scalar's square.
	moments := b.statistics("offset")
	mean, rms := moments[5].([]float64), moments[6].([]float64)
	floats.AddConst(-300, mean)
	first, last := mean[:len(mean)/2], mean[len(mean)/2:]
	lost := floats.Dot(first, first) - floats.Dot(last, last) - floats.Dot(rms, rms)
	if dissipated := 0.02 * floats.Sum(b.quantity("offset", "heat_dissipation")); !(math.Abs(dissipated/lost-1) < 1e-5) {
		t.Errorf("with the offset, %g was lost and %g dissipated", lost, dissipated)
	}

	b.fails(1, "report schmidt", "cannot be trusted", "Schmidt number of 1000")
}

// quantity reads a statistic of the first case, along time and y.
func (b bench) quantity(dir, name string) []float64 {
	d, _ := b.open(dir)
	file, _, err := d.OpenStatistics()
	b.check(err)
	defer file.Discard()
	values := make([]float64, len(d.Times)*len(d.Y))
	b.check(file.ReadQuantity(values, name, 2, 0))
	return values
}

func TestScalarsNameKeepsItsCaseAndItsRealizations(t *testing.T) {
	b := newBench(t)
	b.run(`simulate small.toml --out upper --set flow.scalars={name="T"}`)
	b.run(`simulate small.toml --out lower --set flow.scalars={name="t"}`)
	b.sameData("upper", "lower")
}

// testdata/format2 is from the release in which all cases of a sweep shared the finest grid.
func TestSweepOnASharedGridStillOpensAndGrows(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format2")))
	b.run("verify channel")
	b.run("report channel")
	b.run("predict channel/model.safetensors --set flow.re_tau=45 --time 20 --out now.csv")
	b.samePrediction("now.csv", "predicted.csv")

	before, model := b.statistics("channel"), b.contents("channel/model.safetensors")
	b.contains(b.notes("simulate channel.toml --out channel"), "share one grid of 123 points")
	b.run("run channel/config.toml --out channel")
	b.unchanged(model)
	b.run("simulate channel.toml --out fresh --set grid.points=123")
	// That release rounded the dissipation of each component apart, so the sums' checksums differ.
	if !reflect.DeepEqual(b.statistics("fresh")[1:], before[1:]) ||
		!reflect.DeepEqual(b.kept("fresh"), b.kept("channel")) ||
		!floats.EqualApprox(b.quantities("fresh", 2)["dissipation"], b.quantities("channel", 2)["dissipation"], 3e-5) {
		t.Error("a fresh run gives other results")
	}
	if !reflect.DeepEqual(b.statistics("channel"), before) || !(b.number("channel", "bulk_velocity") > 0) {
		t.Error("its statistics have changed, or lack today's numbers")
	}
	b.run("simulate channel.toml --out channel --set ensemble.realizations=6 --set flow.re_tau=[30,40,50,60]")
	b.run("verify channel")
}

// testdata/models has the first models of the kinds that work on few points, and their predictions.
func TestCoarseModelsStillPredict(t *testing.T) {
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/models")))
	for kind, flags := range map[string]string{
		"statistics": "--set flow.scalars.heat.schmidt=0.8 --time 310",
		"profiles":   "--set flow.kind=jet --set grid.points=61 --set flow.velocity=5 --time 0.03",
	} {
		b.run("predict %s.safetensors %s --out now.csv", kind, flags)
		b.samePrediction("now.csv", kind+".csv")
	}
}

// testdata/format3 has the first runs with errors and gathered statistics, one of them extended, and a fit.
func TestFormatThreeStillOpensAndGrows(t *testing.T) {
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format3")))
	for _, run := range []string{"heated", "jet"} {
		b.run("verify %s", run)
		b.run("simulate %s/config.toml --set ensemble.realizations=30 --out %[1]s", run)
		b.run("simulate %s/config.toml --out %[1]s-fresh", run)
		b.sameQuantities(run, run+"-fresh")
	}
	b.run("report heated jet fit")
	b.contains(string(b.read("comparison.html")), "Posterior of beta")
	b.run("simulate fit/fitted.toml")
}
