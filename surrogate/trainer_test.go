package surrogate

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

func gap(a, b []float32) (largest float64) {
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// Batches of 8 leave 3 ranks uneven shares, and some of 11 ranks none. The ranks share one device.
func TestRanksAgree(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	onEachEngine(t, func(t *testing.T, on *fno.Device) {
		for _, kind := range kinds.All() {
			options := smallOptions(kind, 5)
			options.LearningRate, options.Device = 1e-3, on
			_, alone := newTrainer(t, kind, set, options, Alone{}, nil)
			takeSteps(t, alone, 10)
			want := stateOf(t, alone).Weights
			for _, size := range []int{2, 3, 11} {
				onRanks(size, func(ranks Ranks) {
					_, trainer := newTrainer(t, kind, set, options, ranks, nil)
					takeSteps(t, trainer, 10)
					if gap := gap(stateOf(t, trainer).Weights, want); !(gap < tolerance()) {
						t.Errorf("%s on %d ranks: weights differ by %.2g", kind, size, gap)
					}
				})
			}
		}
	})
}

func TestResumedTrainingIsTheSame(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	onEachEngine(t, func(t *testing.T, on *fno.Device) {
		for _, kind := range kinds.All() {
			options := smallOptions(kind, 30)
			options.Device = on
			_, whole := newTrainer(t, kind, set, options, Alone{}, nil)
			takeSteps(t, whole, 2*refreshPeriod)
			if !whole.Resumable() {
				t.Fatalf("%s is not resumable", kind)
			}
			_, resumed := newTrainer(t, kind, set, options, Alone{}, stateOf(t, whole))
			takeSteps(t, whole, 25)
			takeSteps(t, resumed, 25)
			if !slices.Equal(stateOf(t, whole).Weights, stateOf(t, resumed).Weights) {
				t.Errorf("%s: the resumed training differs", kind)
			}
		}
	})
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
		_, trainer = newTrainer(t, Hybrid, own, smallOptions(Hybrid, 1), ranks, nil)
		if _, _, err := trainer.Step(false); !errors.Is(err, want) {
			t.Errorf("rank %d: got %v, want %v", ranks.Rank(), err, want)
		}
	})
}

// lostDevice is an engine whose device fails after the ranks have summed their gradients.
type lostDevice struct{ fno.Engine }

var errLost = errors.New("lost")

func (lostDevice) Update([]float32, float64) error { return errLost }

// A rank that left at once would leave the others waiting in the next sum.
func TestAllRanksEndAtTheSameStepAfterAFailedUpdate(t *testing.T) {
	set, _ := simulate(t, 4)
	onRanks(2, func(ranks Ranks) {
		_, trainer := newTrainer(t, Statistics, set, smallOptions(Statistics, 2), ranks, nil)
		want := ErrOtherRank
		if ranks.Rank() == 1 {
			trainer.engine, want = lostDevice{trainer.engine}, errLost
		}
		takeSteps(t, trainer, 1)
		if _, err := trainer.State(); (err != nil) != (ranks.Rank() == 1) {
			t.Errorf("rank %d: asking for the state gave the error %v", ranks.Rank(), err)
		}
		if _, _, err := trainer.Step(false); !errors.Is(err, want) {
			t.Errorf("rank %d: got %v, want %v", ranks.Rank(), err, want)
		}
	})
}

// The validation case has the parameters of one that is learnt but other data, so its loss soon rises.
func TestBestEpochIsKeptAcrossAStop(t *testing.T) {
	set, data := simulate(t, 4, 6, 6)
	set.Validation = 1
	for _, rms := range data.moments[2].RMS.Fields {
		clear(rms)
	}
	onEachEngine(t, func(t *testing.T, on *fno.Device) {
		options := smallOptions(Statistics, 12)
		options.Device = on
		model, trainer := newTrainer(t, Statistics, set, options, Alone{}, nil)
		var losses []float64
		var weights [][]float32
		for range options.Epochs {
			takeSteps(t, trainer, trainer.StepsPerEpoch())
			state := stateOf(t, trainer)
			losses, weights = append(losses, trainer.ValidationLoss()), append(weights, slices.Clone(state.Weights))
			model, trainer = newTrainer(t, Statistics, set, options, Alone{}, state)
		}
		check(t, trainer.Finish())
		best := slices.Index(losses, slices.Min(losses))
		if best == len(losses)-1 || !slices.Equal(model.Weights, weights[best]) || trainer.Samples() != 24 {
			t.Errorf("it has not kept epoch %d, of those with the losses %v", best+1, losses)
		}
	})
}
