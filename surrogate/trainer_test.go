package surrogate

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"

	"eddyline/surrogate/fno"
)

func gap(a, b []float32) (largest float64) {
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// Batches of 8 leave 3 ranks uneven shares, and some of 11 ranks none.
func TestRanksAndEnginesAgree(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	for _, kind := range kinds {
		options := smallOptions(kind, 5)
		options.LearningRate = 1e-3
		_, alone := newTrainer(t, kind, set, options, Alone{}, nil)
		takeSteps(t, alone, 10)
		for _, size := range []int{1, 3, 11} {
			options.Backend = map[int]compute.Backend{1: fno.CPU()}[size]
			onRanks(size, func(ranks Ranks) {
				_, trainer := newTrainer(t, kind, set, options, ranks, nil)
				takeSteps(t, trainer, 10)
				if gap := gap(trainer.State().Weights, alone.State().Weights); !(gap < 1e-4) {
					t.Errorf("%s on %d ranks: weights differ by %.2g", kind, size, gap)
				}
			})
		}
	}
}

func TestResumedTrainingIsTheSame(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	for _, kind := range kinds {
		options := smallOptions(kind, 30)
		_, whole := newTrainer(t, kind, set, options, Alone{}, nil)
		takeSteps(t, whole, 2*refreshPeriod)
		s := whole.State()
		if !whole.Resumable() {
			t.Fatalf("%s is not resumable at step %d", kind, s.Step)
		}
		saved := &fno.State{Weights: slices.Clone(s.Weights), Mean: slices.Clone(s.Mean), Variance: slices.Clone(s.Variance), Step: s.Step}
		_, resumed := newTrainer(t, kind, set, options, Alone{}, saved)
		takeSteps(t, whole, 25)
		takeSteps(t, resumed, 25)
		if !slices.Equal(whole.State().Weights, resumed.State().Weights) {
			t.Errorf("%s: the resumed training differs", kind)
		}
	}
}

func TestDivergingTrainingGivesNoModel(t *testing.T) {
	set, _ := simulate(t, 4)
	options := smallOptions(Mean, 1)
	options.LearningRate = 1e12
	for _, options.Batch = range []int{2, 100} { // with one step in all, only Finish can notice
		model, trainer := newTrainer(t, Mean, set, options, Alone{}, nil)
		var err error
		for done, total := trainer.Progress(); done < total && err == nil; done++ {
			_, _, err = trainer.Step(false)
		}
		if err == nil {
			err = trainer.Finish()
		}
		if err == nil || !strings.Contains(err.Error(), "learning_rate") || model.Weights != nil {
			t.Errorf("batch %d: got the error %v", options.Batch, err)
		}
	}
}

type unreadable struct{}

var errUnreadable = errors.New("unreadable")

func (unreadable) Profile([]float64, Address) error { return errUnreadable }

func TestAllRanksLearnOfAStopAndOfAFailure(t *testing.T) {
	set, _ := simulate(t, 4)
	onRanks(3, func(ranks Ranks) {
		_, trainer := newTrainer(t, Statistics, set, smallOptions(Statistics, 1), ranks, nil)
		if _, stop, err := trainer.Step(ranks.Rank() == 2); !stop || err != nil {
			t.Errorf("rank %d: stop = %v, error %v", ranks.Rank(), stop, err)
		}
		own, want := set, ErrOtherRank
		if ranks.Rank() == 1 {
			own.Data, want = unreadable{}, errUnreadable
		}
		_, trainer = newTrainer(t, Statistics, own, smallOptions(Statistics, 1), ranks, nil)
		if _, _, err := trainer.Step(false); !errors.Is(err, want) {
			t.Errorf("rank %d: got %v, want %v", ranks.Rank(), err, want)
		}
	})
}
