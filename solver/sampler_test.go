package solver

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"eddyline/internal/vector"
	"eddyline/solver/internal/testcases"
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

func TestEveryPathAndTheReplayGiveTheSameBits(t *testing.T) {
	for _, c := range append(testcases.Awkward(), defaultJet()) {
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
