package tests

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/jobs/sweep"
)

const gatherAll = ` --set flow.scalars={name="dye"} ` +
	`--set ensemble.gather=["moments","covariance","pdf","spectrum","conditional"]`

// quantities reads every statistic of a case beyond the means and the rms, errors included.
func (b bench) quantities(dir string, index int) map[string][]float64 {
	b.Helper()
	d, config := b.open(dir)
	file, _, err := d.OpenStatistics()
	b.check(err)
	defer file.Discard()
	cases, all := sweep.New(config), map[string][]float64{}
	for _, q := range cases.Quantities() {
		all[q.Name] = make([]float64, q.Len(cases.InFiles()))
		b.check(file.ReadQuantity(all[q.Name], q.Name, len(q.Axes), index))
	}
	return all
}

func (b bench) sameQuantities(dir, reference string) {
	b.Helper()
	got := b.quantities(dir, 0)
	for name, want := range b.quantities(reference, 0) {
		if !floats.Same(got[name], want) {
			b.Errorf("%s differs between %s and %s", name, dir, reference)
		}
	}
}

const smallChannel = `
flow = {kind = "channel", re_tau = 80, scalars = [{name = "dye", walls = [0, 0], source = 1}]}
time = {end = 60, spin_up = 30, snapshots = 6}
ensemble.realizations = 20
`

func TestGatheredStatisticsAndErrorsAreTheSameBits(t *testing.T) {
	b := newBench(t)
	b.write("channel.toml", smallChannel)
	for name, flags := range map[string]string{
		"jet": "small.toml --set flow.velocity=5 --set ensemble.realizations=600" + gatherAll,
		"channel": `channel.toml --set time.samples=5 ` +
			`--set ensemble.gather=["moments","covariance","pdf","spectrum","conditional"]`,
	} {
		b.run("simulate %s --out %s", flags, name)
		b.with("EDDYLINE_VECTOR=plain").run("simulate %s --out %s-grown --set ensemble.realizations=3", flags, name)
		b.on(3).run("simulate %s --out %s-grown", flags, name)
		b.sameQuantities(name+"-grown", name)
		b.run("verify %s-grown", name)
	}
	b.run("simulate jet/config.toml --set ensemble.gather=[] --out x")
	b.sameData("x", "jet")
}

func TestGatheredStatisticsReachTheFilesGrid(t *testing.T) {
	b := newBench(t)
	b.run("simulate small.toml --out a --set flow.velocity=5 --set grid.points=[201,301]" + gatherAll)
	b.run("simulate small.toml --out own --set flow.velocity=5" + gatherAll)
	got, own := b.quantities("a", 0), b.quantities("own", 0)
	if !floats.Same(got["u_pdf"][150*101:][:101], own["u_pdf"][100*101:][:101]) ||
		!floats.Same(got["u_spectrum"][151:][:101], own["u_spectrum"][101:][:101]) || !math.IsNaN(got["wavenumber"][101]) {
		t.Error("the coarser case has other statistics in a sweep than alone")
	}
}

func TestGatheringThatMeansNothingIsRefused(t *testing.T) {
	b := newBench(t)
	for flags, words := range map[string][]string{
		`ensemble.gather=["pdfs"]`:                               {"ensemble.gather", "pdfs", "spectrum"},
		`ensemble.gather=pdf --set ensemble.gather_times=0.011`:  {"0.011", "nearest is 0.01"},
		`ensemble.gather_times=0.01`:                             {"needs one of", "pdf"},
		`ensemble.gather=conditional --set ensemble.condition=T`: {"ensemble.condition", "[u v]"},
		`time.samples=4`:                                         {"time.samples", "time.spin_up"},
		`ensemble.precision=2`:                                   {"ensemble.precision", "0.01"},
		`ensemble.precision={nusselt=0.1}`:                       {"nusselt", "half_width"},
	} {
		b.fails(2, "simulate small.toml --set "+flags, words...)
	}
}

func TestPrecisionAddsRealizationsUntilItIsReached(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const precise = "learn.toml --set ensemble.precision={means=0.02,half_width=0.004} --out "
	b.run("run " + precise + "a")
	count := b.summaries("a")[0].Realizations
	got, worst := b.quantities("a", 2), 0.0
	for i, width := range got["half_width"] {
		worst = max(worst, got["half_width_error"][i]/width)
	}
	if !(worst <= 0.004 && worst > 0.002) || count < 100 {
		t.Errorf("%d realizations give a width to %g", count, worst)
	}

	results := b.contents("a/statistics.h5", "a/model.safetensors")
	b.run("run " + precise + "a")
	b.run("train " + precise + "other --data a")
	b.unchanged(results)
	b.on(3).run("simulate " + precise + "b")
	b.run("simulate a/config.toml --out c")
	b.run("simulate small.toml --out d --set ensemble.realizations=%d", count)
	for _, dir := range []string{"b", "c", "d"} {
		b.sameData(dir, "a")
	}

	b.fails(2, "simulate learn.toml --out a --set ensemble.precision=1e-9", "over the limit", "are kept")
	b.unchanged(results)
}

func TestRaisingTheEndExtendsARun(t *testing.T) {
	b := newBench(t)
	flags := "small.toml --set ensemble.diagnostics=true" + gatherAll
	longer := func(end float64, snapshots int) string {
		return fmt.Sprintf("simulate %s --set time.end=%g --set time.snapshots=%d --out a", flags, end, snapshots)
	}
	b.run("simulate %s --out a", flags)
	before, quantities, kept := b.statistics("a"), b.quantities("a", 0), b.kept("a")

	b.fails(2, longer(0.04, 12), "time.snapshots = 16")
	b.fails(2, longer(0.041, 16), "set time.end to 0.04")
	if notes := b.notes(longer(0.04, 16)); strings.Contains(notes, "damaged") {
		t.Error(notes)
	}
	b.on(2).run("%s", longer(0.045, 18))
	b.run("%s", longer(0.045, 18))
	b.run("verify a")
	for i, now := range b.statistics("a")[1:] {
		if was := before[1+i].([]float64); !slices.Equal(now.([]float64)[:len(was)], was) {
			t.Errorf("array %d has changed", i)
		}
	}
	now := b.quantities("a", 0)
	for _, name := range []string{"half_width_error", "dissipation", "u_flatness"} {
		if !floats.Same(now[name][:len(quantities[name])], quantities[name]) {
			t.Errorf("%s has changed", name)
		}
	}
	if !floats.Same(now["u_pdf"][:201*101], quantities["u_pdf"][:201*101]) {
		t.Error("the first PDF has changed")
	}
	for stream, realizations := range b.kept("a") {
		if was := kept[stream][4].Eddies; !reflect.DeepEqual(realizations[4].Eddies[:len(was)], was) {
			t.Error("a kept realization has other eddies")
		}
	}
	if left := b.glob("a/data/*/*.h5"); left != nil || len(b.glob("a/data/to-*")) != 1 {
		t.Errorf("the shorter runs' pieces are left: %v", left)
	}

	b.run("simulate a/config.toml --out again")
	b.sameData("again", "a")
	b.sameQuantities("again", "a")
	b.fails(2, longer(0.03, 12), "time.end is 0.045")

	// By this time the flow has left the line, and what was valid must not be lost to that.
	results := b.contents("a/statistics.h5", "a/config.toml")
	b.fails(1, longer(0.9, 360), "reached an end", "is kept")
	b.unchanged(results)
	b.run("%s", longer(0.045, 18))
	b.run("verify a")
}

func TestExtendedRunOfANewFlowEqualsAFreshOne(t *testing.T) {
	b := newBench(t)
	b.write("channel.toml", smallChannel)
	const longer = "simulate channel.toml --set time.end=90 --set time.snapshots=9 --out "
	b.run("simulate channel.toml --out a")
	b.run(longer + "a")
	b.run(longer + "fresh")
	b.sameData("a", "fresh")
	b.sameQuantities("a", "fresh")
}

func TestRunStartsFromAnotherRunsStates(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out first")
	b.write("next.toml", "flow.after = \"first\"\ntime.end = 0.015\neddies.c = 5\n")
	b.run("simulate next.toml --out second")
	first, second := b.statistics("first"), b.statistics("second")
	for i := 1; i < len(first); i++ {
		if !slices.Equal(second[i].([]float64)[:201], first[i].([]float64)[12*201:]) {
			t.Errorf("array %d does not begin where it ended", i)
		}
	}
	b.fails(2, "simulate next.toml --set flow.velocity=7", "no case", "velocity = 7")
	b.fails(2, "simulate next.toml --set flow.width=0.009", "replaces the initial state")
	b.fails(2, "simulate channel --set flow.after=first", "flow.kind jet, not channel")
	b.fails(2, "simulate next.toml --set flow.after=nowhere", "flow.after", "nowhere")
	b.fails(2, "run next.toml --set surrogate.kind=statistics", "flow.after")

	b.run(`simulate jet --set flow.after=second --set flow.scalars={name="dye"} --set grid.points=301 --out third`)
	b.startProgram("rm", "-r", "first").wait(0)
	b.run("verify third")
	b.on(2).run("simulate third/config.toml --out again")
	b.sameData("again", "third")
}
