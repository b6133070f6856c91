package tests

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"eddyline/solver"
	"eddyline/solver/model"
)

// manyCases makes two teams or more.
const manyCases = "--set flow.velocity={from=3,to=6,count=24}"

func TestSameBitsOnAnyRanksThreadsAndVectorPath(t *testing.T) {
	b := newBench(t)
	for name, cases := range map[string]string{"few": "", "many": manyCases} {
		b.run("simulate small.toml --out %s --threads 1 %s", name, cases)
		variants := map[string]bench{"threads": b, "3": b.on(3), "5": b.on(5), "plain": b.with("EDDYLINE_VECTOR=plain")}
		if stress {
			variants["32"] = b.on(32)
		}
		for variant, launch := range variants {
			launch.run("simulate small.toml --out %s --threads 3 %s", name+variant, cases)
			b.sameData(name+variant, name)
		}
	}
}

func TestStoredDataAreTheSolvers(t *testing.T) {
	b := newBench(t)
	b.on(2).run("simulate small.toml --out a --set flow.components=3")
	c := solver.NewCase(solver.Jet{Velocity: 5, Width: 0.008})
	c.Points, c.Length, c.End, c.Snapshots, c.Components = 201, 0.05, 0.03, 12, 3
	plan, err := solver.NewPlan(c)
	b.check(err)
	stream := c.Stream(20000)

	for _, stored := range b.kept("a")[stream.ID()][:5] {
		var log []solver.Eddy
		for _, eddy := range stored.Eddies {
			log = append(log, solver.Eddy(eddy))
		}
		replay, err := plan.NewReplay(log)
		b.check(err)
		plan.Run(plan.NewLine(), plan.Euler(), replay, func(snapshot int, line *solver.Line) {
			for field, profile := range line.Fields {
				if !slices.EqualFunc(profile, stored.Fields[field][snapshot*201:][:201], func(a float64, b float32) bool {
					return float32(a) == b
				}) {
					t.Fatalf("the log of %d eddies does not replay to snapshot %d", len(log), snapshot)
				}
			}
		})
	}

	runner, sums := plan.NewRunner(plan.Euler()), plan.NewSums(nil)
	for index := range 30 {
		sums.Finish(runner.Realize(stream, index, sums.Observe))
	}
	d, _ := b.open("a")
	statistics, summaries, err := d.OpenStatistics()
	b.check(err)
	defer statistics.Discard()
	got, want := make([]float64, 201), make([]float64, 201)
	for rms, compute := range map[bool]func([]float64, int, int){false: sums.Mean, true: sums.RMS} {
		compute(want, 12, 2)
		b.check(statistics.Read(got, 1, 12, 2, rms))
		if !slices.Equal(got, want) {
			t.Errorf("rms %v: the file differs from the library", rms)
		}
	}
	if s := summaries[1]; s.Realizations != 30 || s.EddyCountMean != sums.MeanEddies() {
		t.Errorf("got the summary %+v", s)
	}
}

func TestGrowthComputesOnlyWhatIsNew(t *testing.T) {
	b := newBench(t)
	const grown = "--set ensemble.realizations=70 --set ensemble.keep=40 --set flow.velocity=[3,4,5,6]"
	b.run("simulate small.toml --out fresh %s", grown)
	b.run("simulate small.toml --out a")
	b.on(2).run("simulate small.toml --out a --set ensemble.realizations=70")
	before, err := os.Stat(b.path(b.glob("a/data/cases/*")[0]))
	b.check(err)
	b.on(3).run("simulate small.toml --out a %s", grown)
	b.sameData("a", "fresh")

	d, _ := b.open("a")
	catalog, err := d.Catalog(nil)
	b.check(err)
	rows := 0
	for _, count := range catalog.Rows {
		rows += count
	}
	if after, err := os.Stat(b.path("a/data/cases/" + before.Name())); err != nil || !os.SameFile(before, after) ||
		rows != 4*40 {
		t.Errorf("finished work was done again: %d rows, %v", rows, err)
	}
	b.fails(2, "simulate small.toml --out a", "flow.velocity is [3, 4, 5, 6], not [4, 5, 6]",
		"ensemble.realizations is 70, not 30")
	b.fails(2, "simulate a/config.toml --out a --set eddies.z=41", "eddies.z is 40, not 41")
	b.run("simulate a/config.toml --out again")
	b.sameData("again", "fresh")
}

func TestInvalidCasesCostTheOthersNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.on(2).fails(1, "run learn.toml --out a --set flow.width=[0.002,0.008,0.025] --set flow.velocity=[5,5.5,6] "+
		"--set time.end=0.06 --set surrogate.hold_out=[]",
		"case 0 (velocity = 5, width = 0.002) is invalid", "raise grid.points to 626", "case 8 ", "raise grid.length")
	d, _ := b.open("a")
	statistics, summaries, err := d.OpenStatistics()
	b.check(err)
	defer statistics.Discard()
	var statuses []model.Status
	for index, summary := range summaries {
		profile := make([]float64, 201)
		b.check(statistics.Read(profile, index, 12, 0, false))
		statuses = append(statuses, model.Status(summary.Status))
		if math.IsNaN(profile[100]) == (index%3 == 1) {
			t.Errorf("case %d has the status %d and a mean of %g", index, summary.Status, profile[100])
		}
	}
	if !slices.Equal(statuses[6:], []model.Status{model.Unresolved, solver.Valid, model.ReachedEnds}) {
		t.Errorf("got the statuses %v", statuses)
	}
	if rows := strings.Count(string(b.read("a/errors.csv")), ",training,u,0.06,"); rows != 3 {
		t.Errorf("%d cases were trained on, not the 3 valid ones", rows)
	}
}
