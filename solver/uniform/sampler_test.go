package uniform

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"eddyline/solver/flows"
	"eddyline/solver/internal/testcases"
	"eddyline/solver/model"
)

func mustSetup(t *testing.T, c model.Case) *model.Setup {
	t.Helper()
	setup, err := model.NewSetup(c)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

// run asks the source at every step, and returns the last state.
func run(setup *model.Setup, source interface{ Stir(*model.Line, int) int }) *model.Line {
	line, euler := setup.NewLine(), NewEuler(setup)
	line.Set(setup.Initial())
	for step := range setup.TotalSteps() {
		source.Stir(line, step)
		euler.Advance(line, 1)
	}
	return line
}

// audit stops at every step and compares every possible eddy with its bound.
type audit struct {
	*Sampler
	t        *testing.T
	possible int
}

func (a *audit) Stir(line *model.Line, step int) int {
	a.Sampler.Stir(line, step)
	betaT := a.setup.Beta * float64(step+1) * a.setup.TimeStep
	next := model.SmallestEddy
	for _, l := range a.bounds.levels {
		for c, class := range l.classes {
			for _, size := range class {
				if size.nodes != next {
					a.t.Fatalf("the classes skip size %d", next)
				}
				next += 3
				for start := a.from; start+size.nodes <= a.to; start++ {
					q2 := new(projections).project(line, start, size.nodes)
					if q2 <= size.Viscous+1e-20 || size.Length >= betaT*math.Sqrt(q2) {
						continue
					}
					a.possible++
					bound := l.speeds[(start-reach+l.width)/l.width][c]
					if speed := math.Sqrt(q2 - size.Viscous); speed > bound*(1+1e-9) {
						a.t.Fatalf("step %d, start %d, size %d: speed %g over its bound %g", step, start, size.nodes, speed, bound)
					}
				}
			}
		}
	}
	if float64(next) <= a.setup.MaxSize*float64(a.setup.Points) {
		a.t.Fatalf("the classes end before size %d", next)
	}
	return step + 1
}

func TestNoEddyExceedsItsBound(t *testing.T) {
	for _, c := range testcases.Awkward() {
		setup := mustSetup(t, c)
		for index := range 3 {
			a := &audit{Sampler: NewSampler(setup, maxHorizon), t: t}
			a.Reset(setup.Stream(1), index)
			run(setup, a)
			if a.possible == 0 || len(a.Log) < 5 {
				t.Fatalf("%d possible eddies and %d real ones prove nothing", a.possible, len(a.Log))
			}
		}
	}
}

// On a frozen line the first eddy must follow the rates that the model's formulas give.
func TestFirstEddyFollowsTheRateLaw(t *testing.T) {
	c := testcases.Awkward()[2]
	c.Z = 40
	setup := mustSetup(t, c)
	const draws, bins = 40000, 16
	bin := func(start, size int) int { return min(3, (size-6)/12)*4 + (start+size/2)*4/c.Points }

	var rates [bins]float64
	total, dy, u := 0.0, c.Spacing(), setup.Initial()[0]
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
	meanTime, line, sampler := 0.0, model.NewLine(2, c.Points), NewSampler(setup, maxHorizon)
	for i := range draws {
		line.Set(setup.Initial())
		sampler.Reset(setup.Stream(1), i)
		for step := 0; len(sampler.Log) == 0; {
			step = sampler.Stir(line, step)
		}
		counts[bin(sampler.Log[0].Start, sampler.Log[0].Size)]++
		meanTime += sampler.Log[0].Time / draws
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
	for _, l := range newBounds(mustSetup(t, model.NewCase(flows.Jet{Velocity: 10, Width: 0.01}))).levels {
		for _, class := range l.classes {
			chances, total := make([]float64, len(class)), 0.0
			for i, size := range class {
				keep := float64(size.keep) / (1 << 63)
				chances[i] += keep / float64(len(class))
				chances[size.alias] += (1 - keep) / float64(len(class))
				total += size.Weight
			}
			for i, size := range class {
				if want := size.Weight / total; !(math.Abs(chances[i]-want) <= 1e-13) {
					t.Errorf("size %d has chance %g, want %g", size.nodes, chances[i], want)
				}
			}
		}
	}
}

// The two draw other random numbers, so only their statistics can agree.
func TestSamplerAgreesWithThePlainOne(t *testing.T) {
	const plainRuns, fastRuns = 300, 6000
	jet := model.NewCase(flows.Jet{Velocity: 10, Width: 0.004})
	jet.Points, jet.Length, jet.End, jet.Snapshots = 40, 0.012, 0.008, 1
	stressed := testcases.Awkward()[8]
	stressed.Points, stressed.End, stressed.SpinUp, stressed.Snapshots, stressed.MaxSize = 33, 3, 0, 1, 1
	names := []string{"eddies", "their nodes", "their times", "u near the middle", "the energy of v"}
	for _, c := range []model.Case{jet, stressed} {
		setup := mustSetup(t, c)
		var plain, fast [5][]float64
		measure := func(samples *[5][]float64, line *model.Line, log []model.Eddy) {
			nodes, times := 0.0, 0.0
			for _, eddy := range log {
				nodes, times = nodes+float64(eddy.Size), times+eddy.Time
			}
			v := line.Fields[1]
			for i, x := range []float64{float64(len(log)), nodes, times, line.Fields[0][c.Points/3], floats.Dot(v, v)} {
				samples[i] = append(samples[i], x)
			}
		}
		for index := range plainRuns {
			sampler := NewPlainSampler(setup, setup.Stream(1), index)
			line := run(setup, sampler)
			measure(&plain, line, sampler.Log)
		}
		sampler := NewSampler(setup, maxHorizon)
		for index := range fastRuns {
			sampler.Reset(setup.Stream(2), index)
			line := run(setup, sampler)
			measure(&fast, line, sampler.Log)
		}
		for i, name := range names {
			want := stat.Mean(plain[i], nil)
			got, scatter := stat.MeanStdDev(fast[i], nil)
			standardError := scatter * math.Sqrt(1.0/plainRuns+1.0/fastRuns)
			t.Logf("%v, %s: %.4g against %.4g ± %.2g", c.Flow, name, got, want, standardError)
			if !(math.Abs(got-want) < 4*standardError) || stat.Mean(fast[0], nil) < 5 {
				t.Fail()
			}
		}
	}
}

// Given the same eddies, the two must do the same to the line.
func TestPlainSamplersEddiesReplay(t *testing.T) {
	c := testcases.Awkward()[5]
	c.Points, c.Length, c.End, c.Components = 40, 0.012, 0.02, 3
	setup := mustSetup(t, c)
	plain := NewPlainSampler(setup, setup.Stream(1), 0)
	want := run(setup, plain)
	replay, err := NewReplay(setup, plain.Log)
	if err != nil || len(plain.Log) < 5 {
		t.Fatal(len(plain.Log), err)
	}
	for field, got := range run(setup, replay).Fields {
		if !floats.EqualApprox(got, want.Fields[field], 1e-11) {
			t.Errorf("field %d differs", field)
		}
	}
}
