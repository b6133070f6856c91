package solver

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"eddyline/internal/vector"
)

func replayed(t *testing.T, plan *Plan, log []Eddy) (states history) {
	t.Helper()
	replay, err := plan.NewReplay(log)
	if err != nil {
		t.Fatal(err)
	}
	plan.Run(plan.NewLine(), plan.Euler(), replay, states.observe)
	return states
}

// awkwardCases reach the ends of the line and the limits of each setting.
func awkwardCases() []Case {
	cases := make([]Case, 7)
	for i := range cases {
		cases[i] = defaultJet()
		cases[i].Points, cases[i].Length, cases[i].End, cases[i].Snapshots = 131+8*i+i, 0.02, 0.03, 7
	}
	cases[0].Points, cases[0].Length = 400, 0.06
	cases[1].Components, cases[1].Alpha = 3, 2.0/3
	cases[2].Beta, cases[2].Z = math.Inf(1), 0
	cases[3].DiffusionNumber, cases[3].Snapshots = 0.5, 1
	cases[4].MaxSize, cases[4].Beta, cases[4].Z = 0.2, 20, 400
	cases[5].Flow, cases[5].Diagnostics = MixingLayer{10, 0.004}, true
	cases[5].Scalars = []Scalar{{"fast", 0.3, math.Abs}, {"slow", 5, func(y float64) float64 { return 300 + y }}}
	cases[6] = NewChannel(100, 62)
	cases[6].End, cases[6].SpinUp, cases[6].Snapshots, cases[6].Z, cases[6].C = 20, 10, 7, 1, 3
	return cases
}

// audit stops at every step and compares every possible eddy with its bound.
type audit struct {
	*Sampler
	t        *testing.T
	possible int
}

func (a *audit) Stir(line *Line, step int) int {
	a.Sampler.Stir(line, step)
	betaT := a.plan.Beta * float64(step+1) * a.plan.TimeStep
	next := smallestEddy
	for _, l := range a.bounds.levels {
		for c, class := range l.classes {
			for _, size := range class {
				if size.nodes != next {
					a.t.Fatalf("the classes skip size %d", next)
				}
				next += 3
				for start := a.from; start+size.nodes <= a.to; start++ {
					q2 := new(projections).project(line, start, size.nodes)
					if q2 <= size.viscous+1e-20 || size.length >= betaT*math.Sqrt(q2) {
						continue
					}
					a.possible++
					bound := l.speeds[(start-reach+l.width)/l.width][c]
					if speed := math.Sqrt(q2 - size.viscous); speed > bound*(1+1e-9) {
						a.t.Fatalf("step %d, start %d, size %d: speed %g over its bound %g", step, start, size.nodes, speed, bound)
					}
				}
			}
		}
	}
	if float64(next) <= a.plan.MaxSize*float64(a.plan.Points) {
		a.t.Fatalf("the classes end before size %d", next)
	}
	return step + 1
}

func TestNoEddyExceedsItsBound(t *testing.T) {
	for _, c := range awkwardCases() {
		plan := mustPlan(t, c)
		for index := range 3 {
			a := &audit{Sampler: newSampler(plan, maxHorizon), t: t}
			a.reset(plan.Stream(1), index)
			plan.Run(plan.NewLine(), plan.Euler(), a, ignore)
			if a.possible == 0 || len(a.log) < 5 {
				t.Fatalf("%d possible eddies and %d real ones prove nothing", a.possible, len(a.log))
			}
		}
	}
}

// On a frozen line the first eddy must follow the rates that the model's formulas give.
func TestFirstEddyFollowsTheRateLaw(t *testing.T) {
	c := awkwardCases()[2]
	c.Z = 40
	plan := mustPlan(t, c)
	const draws, bins = 40000, 16
	bin := func(start, size int) int { return min(3, (size-6)/12)*4 + (start+size/2)*4/c.Points }

	var rates [bins]float64
	total, dy, u := 0.0, c.Spacing(), plan.Initial()[0]
	for size := 6; size <= c.Points; size += 3 {
		for start := 0; start+size <= c.Points; start++ {
			p, k, l := 0.0, size/3, float64(size)*dy
			for j := range size {
				f := []int{3 * j, 6*k - 2 - 3*j, 3*j - 6*k + 2}[j/k]
				p += u[start+f] * float64(j-f) / float64(size*size)
			}
			rate := 3 * c.C * dy * dy / (l * l * l * (1 - 3/float64(size))) *
				math.Sqrt(max(0, p*p-c.Z*c.Viscosity*c.Viscosity/(l*l)))
			rates[bin(start, size)] += rate
			total += rate
		}
	}

	var counts [bins]float64
	meanTime, line, sampler := 0.0, NewLine(2, c.Points), newSampler(plan, maxHorizon)
	for i := range draws {
		line.Set(plan.Initial())
		sampler.reset(plan.Stream(1), i)
		for step := 0; len(sampler.log) == 0; {
			step = sampler.Stir(line, step)
		}
		counts[bin(sampler.log[0].Start, sampler.log[0].Size)]++
		meanTime += sampler.log[0].Time / draws
	}
	if !(math.Abs(meanTime*total-1) <= 4/math.Sqrt(draws)) {
		t.Errorf("the mean wait is %g, want %g", meanTime, 1/total)
	}
	for i, rate := range rates {
		if want := draws * rate / total; !(math.Abs(counts[i]-want) <= 4*math.Sqrt(want)) {
			t.Errorf("bin %d has %g eddies, want %.0f", i, counts[i], want)
		}
	}
}

func TestAliasTablesAreExact(t *testing.T) {
	for _, l := range newBounds(mustPlan(t, defaultJet())).levels {
		for _, class := range l.classes {
			chances, total := make([]float64, len(class)), 0.0
			for i, size := range class {
				keep := float64(size.keep) / (1 << 63)
				chances[i] += keep / float64(len(class))
				chances[size.alias] += (1 - keep) / float64(len(class))
				total += size.weight
			}
			for i, size := range class {
				if want := size.weight / total; !(math.Abs(chances[i]-want) <= 1e-13) {
					t.Errorf("size %d has chance %g, want %g", size.nodes, chances[i], want)
				}
			}
		}
	}
}

func TestEveryPathAndTheReplayGiveTheSameBits(t *testing.T) {
	for _, c := range append(awkwardCases(), defaultJet()) {
		plan := mustPlan(t, c)
		var first []any
		vector.Each(func(path vector.Path) {
			var states history
			log := plan.NewRunner(plan.Euler()).Realize(plan.Stream(7), 3, states.observe)
			if !reflect.DeepEqual(states, replayed(t, plan, log)) {
				t.Errorf("%v: the replay differs from the realization", path)
			}
			got := []any{states, log, ensemble(plan, 7, 0, 5).Values}
			if first == nil {
				first = got
			} else if !reflect.DeepEqual(got, first) {
				t.Errorf("%v differs from the plain path", path)
			}
		})
	}
}

func TestRealizationDependsOnSeedIndexAndCaseAlone(t *testing.T) {
	plan := mustPlan(t, defaultJet())
	used := plan.NewRunner(plan.Euler())
	seen := map[float64]bool{}
	for _, stream := range []Stream{plan.Stream(1), plan.Stream(2), plan.Stream(1).Branch("reference")} {
		for _, index := range rand.New(rand.NewPCG(1, 1)).Perm(5) {
			log := used.Realize(stream, index, ignore)
			if !reflect.DeepEqual(log, plan.NewRunner(plan.Euler()).Realize(stream, index, ignore)) {
				t.Fatal("a realization depends on what the runner did before")
			}
			if seen[log[0].Time] {
				t.Fatal("two realizations are the same")
			}
			seen[log[0].Time] = true
		}
	}
}

// Stored datasets are extended with new realizations, which must come from the same sampler.
func TestSamplerVersionFollowsTheRealizations(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other compilers fuse other multiplications")
	}
	plan := mustPlan(t, defaultJet())
	digest := sha256.New()
	for _, eddy := range plan.NewRunner(plan.Euler()).Realize(plan.Stream(1), 0, ignore) {
		_, _ = fmt.Fprintln(digest, eddy.Step, eddy.Start, eddy.Size, eddy.Signs)
	}
	if got := fmt.Sprintf("%d:%x", SamplerVersion, digest.Sum(nil)[:8]); got != "1:79eca0b45b75e741" {
		t.Errorf("got %s: a change to the realizations needs a new SamplerVersion", got)
	}
}

func TestRealizeDoesNotAllocate(t *testing.T) {
	plan := mustPlan(t, defaultJet())
	runner, sums, stream := plan.NewRunner(plan.Euler()), plan.NewSums(nil), plan.Stream(1)
	observe := sums.Observe
	if n := testing.AllocsPerRun(5, func() { sums.Finish(runner.Realize(stream, 0, observe)) }); n > 0 {
		t.Errorf("%v allocations a realization", n)
	}
}

func TestReplayRefusesForeignLogs(t *testing.T) {
	plan := mustPlan(t, defaultJet())
	for _, log := range [][]Eddy{
		{{Start: 999, Size: 6}}, {{Start: -1, Size: 6}}, {{Size: 7}}, {{Size: 6, Step: 800}},
		{{Size: 6, Step: 5}, {Size: 6, Step: 4}},
	} {
		if _, err := plan.NewReplay(log); err == nil {
			t.Errorf("%+v was accepted", log)
		}
	}
}
