package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/stat"

	"eddyline/io/fitfile"
	"eddyline/io/rundir"
)

func (b bench) fit(dir string) *fitfile.Fit {
	b.Helper()
	fit, err := rundir.Dir(b.path(dir)).ReadFit()
	b.check(err)
	return fit
}

// measure writes a run's mean u at a snapshot, at every few nodes of the middle half, with noise.
func (b bench) measure(name, dir string, snapshot, stride int, noise float64, random *rand.Rand) {
	d, _ := b.open(dir)
	u, table := b.statistics(dir)[1].([]float64)[snapshot*len(d.Y):], "y,u_mean,error\n"
	for j := len(d.Y) / 4; j <= 3*len(d.Y)/4; j += stride {
		table += fmt.Sprintf("%g,%g,%g\n", d.Y[j], u[j]+noise*random.NormFloat64(), noise)
	}
	b.write(name, table)
}

const smallFit = `
flow = {velocity = 5, width = 0.008}
grid = {points = 201, length = 0.05}
time = {end = 0.03, snapshots = 2}
eddies.beta = {from = 0.5, to = 2.5}
[fit]
realizations = 20000
data = [{file = "lda.csv", quantity = "u_mean", time = 0.03}]
`

// writeSmallFit measures a jet whose β is 1.4.
func (b bench) writeSmallFit() {
	b.run("simulate small.toml --out truth --set flow.velocity=5 --set eddies.beta=1.4 --set ensemble.realizations=20000")
	b.measure("lda.csv", "truth", 12, 3, 0.03, rand.New(rand.NewPCG(1, 1)))
	b.write("fit.toml", smallFit)
}

func TestFitFindsAKnownConstantOnAnyRanksAndAfterStops(t *testing.T) {
	b := newBench(t)
	b.writeSmallFit()
	b.contains(b.run("fit fit.toml --out a"), "95 % interval", "The solver confirms", "report.html")
	fit := b.fit("a")
	if interval := fit.Interval["beta"]; !(interval[0] < 1.4 && interval[1] > 1.4 && interval[1]-interval[0] < 0.2) ||
		!fit.Matches || len(fit.AtBound)+len(fit.Undetermined) > 0 {
		t.Errorf("got %v, and %v", interval, fit.Findings)
	}
	b.run("simulate a/fitted.toml --out best")
	if _, config := b.open("best"); config.Eddies.Beta.List[0] != fit.Best["beta"] {
		t.Errorf("fitted.toml has β = %v", config.Eddies.Beta)
	}

	p := b.on(3).start("fit fit.toml --out b --threads 1")
	b.awaitFile("b/fit/*/*.json")
	b.check(p.Process.Signal(syscall.SIGUSR1))
	p.wait(75)
	p = b.start("fit fit.toml --out b" + oftenSaved)
	b.eventually("more trials", func() bool { return len(b.glob("b/fit/*/*.json")) > 30 })
	p.killAll()
	p.wait(-1)
	damaged := b.glob("b/fit/*/[^.]*.json")[0]
	b.write(damaged, strings.Replace(string(b.read(damaged)), "0.", "1.", 1))
	b.on(2).run("run fit.toml --out b --threads 4")
	if string(b.read("b/fit.json")) != string(b.read("a/fit.json")) {
		t.Errorf("got %v, not %v", b.fit("b").Interval, fit.Interval)
	}

	b.fails(2, "simulate fit.toml", "eddyline fit", "fitted.toml")
	b.fails(2, "fit small.toml", "fit.data")
	b.write("a/fitted.toml", string(b.read("a/fitted.toml"))+"# my note\n")
	b.fails(2, "fit fit.toml --out a", "fitted.toml", "would be replaced")
}

func TestFitSaysWhatTheDataCannotDo(t *testing.T) {
	b := newBench(t)
	b.writeSmallFit()
	said := b.run("fit fit.toml --out a --set eddies.beta={from=0.3,to=0.7} --set eddies.max_size={from=0.7,to=1}")
	b.contains(said, "eddies.beta sits on the bound", "cannot fix eddies.max_size", "cannot match lda.csv")
	if fit := b.fit("a"); fit.Matches || !slices.Equal(fit.AtBound, []string{"beta"}) ||
		!slices.Contains(fit.Undetermined, "max_size") {
		t.Errorf("fit.json has %v, %v and %v", fit.Matches, fit.AtBound, fit.Undetermined)
	}
	b.fails(2, `fit fit.toml --set fit.data={file="lda.csv",quantity="u_mean",time=0.03,scales={u=100}}`, "other units")
	b.fails(2, "fit fit.toml --set grid.points=101", "too few trials", "raise grid.points")
	b.fails(1, `fit fit.toml --set eddies.beta={from=4,to=12} `+
		`--set fit.data={quantity="half_width",time=0.03,value=0.015}`,
		"cannot be trusted", "grid.length")
}

// Without eddies a channel's bulk velocity is Re_τ/3, and a heated one's centre is at Re_τ·Sc/2.
func TestFitOfNumbersInSeveralCasesIsExactForALaminarFlow(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("laminar.toml", `
flow.kind = "channel"
flow.re_tau = [6, 9]
flow.scalars = [{name = "T", schmidt = {from = 0.5, to = 2}, walls = [0, 0], source = 1}]
time = {end = 120, spin_up = 100, snapshots = 6}
eddies.c = 0
[fit]
data = [
  {quantity = "T_mean", y = 0, value = 3.6, error = 0.03, case = {re_tau = 6}},
  {quantity = "bulk_velocity", value = 3, case = {re_tau = 9}},
  {quantity = "T_mean", y = 0, value = 5.4, error = 0.045, case = {re_tau = 9}},
]`)
	b.contains(b.run("fit laminar.toml --out a"), "bulk_velocity has no error")
	fit := b.fit("a")
	interval := fit.Interval["T_schmidt"]
	if math.Abs(fit.Best["T_schmidt"]-1.2) > 1e-3 || math.Abs((interval[1]-interval[0])/(3.92*0.01/math.Sqrt2)-1) > 0.1 {
		t.Errorf("got %v in %v", fit.Best, interval)
	}
}

// The table of docs/validation.md: two constants of the default jet, from two noisy profiles.
func TestStudyOfFitIntervals(t *testing.T) {
	if !studying {
		t.Skip("set EDDYLINE_STUDY to run it")
	}
	t.Run("precise", func(t *testing.T) { studyFitIntervals(t, 0.03, 1.5) })
	// These data hardly fix c, whose best value then jumps along a valley. The intervals of an exact posterior
	// are only 0.6 times as wide as that scatter implies.
	t.Run("noisy", func(t *testing.T) { studyFitIntervals(t, 0.1, 2) })
}

// studyFitIntervals wants the intervals' width within a factor of what the best values' scatter implies.
func studyFitIntervals(t *testing.T, noise, factor float64) {
	const repeats = 20
	truth := map[string]float64{"c": 6, "beta": 1.8}
	b := newBench(t)
	b.run("simulate jet --out truth --set eddies.c=6 --set eddies.beta=1.8 --set ensemble.realizations=200000")
	b.write("fit.toml", `
eddies = {c = {from = 2, to = 30, scale = "log"}, beta = {from = 0.5, to = 3}}
fit.data = [{file = "a.csv", quantity = "u_mean", time = 0.02}, {file = "b.csv", quantity = "u_mean", time = 0.1}]`)
	var fits []*fitfile.Fit
	for seed := range uint64(repeats) {
		random := rand.New(rand.NewPCG(seed, 1))
		b.measure("a.csv", "truth", 20, 10, noise, random)
		b.measure("b.csv", "truth", 100, 10, noise, random)
		b.run("fit fit.toml --out fit --set ensemble.seed=%d", seed)
		fit := b.fit("fit")
		t.Log(fit.Best, fit.Interval)
		fits = append(fits, fit)
	}
	for name, value := range truth {
		var best, widths []float64
		held := 0
		for _, fit := range fits {
			interval := fit.Interval[name]
			best, widths = append(best, fit.Best[name]), append(widths, interval[1]-interval[0])
			if interval[0] <= value && value <= interval[1] {
				held++
			}
		}
		slices.Sort(widths)
		ratio := (widths[repeats/2-1] + widths[repeats/2]) / 2 / (3.92 * stat.StdDev(best, nil))
		t.Logf("%s: %d of %d intervals hold the truth, and are %.2f times as wide as the scatter implies",
			name, held, repeats, ratio)
		if held < 17 || ratio > factor || ratio < 1/factor {
			t.Errorf("the intervals of %s are wrong", name)
		}
	}
}
