package surrogate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"eddyline/internal/vector"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// Options holds the settings of a training.
type Options struct {
	Epochs       int
	Batch        int // samples a step, over all ranks
	LearningRate float64
	Seed         uint64

	RolloutShare   float64 // kinds Realization and Mean: the share of a batch that starts from the rollout
	ResidualWeight float64 // kind Diffusion: the weight of the PDE residual

	Threads int
	Device  *fno.Device // nil for the fastest engine on the CPU
}

// RateAt is the learning rate after so many of all steps.
func (o Options) RateAt(done, total int) float64 {
	return o.LearningRate * (1 + math.Cos(math.Pi*float64(done)/float64(total))) / 2
}

// Ranks is the processes that train together.
type Ranks interface {
	Rank() int
	Size() int
	// SumFloat32 sets dst, on every rank, to the sum of all ranks' values.
	SumFloat32(dst, values []float32)
}

// Alone is the Ranks of a single process.
type Alone struct{}

// Rank is 0.
func (Alone) Rank() int { return 0 }

// Size is 1.
func (Alone) Size() int { return 1 }

// SumFloat32 copies.
func (Alone) SumFloat32(dst, values []float32) { copy(dst, values) }

// ErrOtherRank ends a training in which another rank has failed.
var ErrOtherRank = errors.New("training failed on another rank")

// Trainer trains a model with Adam on a cosine schedule. Every rank takes its share of the same
// batches, so the result does not depend on their number beyond rounding.
type Trainer struct {
	model   *Model
	set     TrainingSet
	options Options
	ranks   Ranks
	engine  fno.Engine
	batches batches

	step     int
	own, sum []float32 // the gradient and then the signals: this rank's, and all ranks'
	validation
	broken error // of an update, which other ranks can hear of only at the next step
}

// refreshPeriod is the number of steps between two calls of a task's Refresh.
const refreshPeriod = 20

// The numbers that travel with the gradient.
const (
	lossSignal = iota
	stopSignal
	failureSignal
	signals
)

// NewTrainer prepares to train m, whose scales it sets. With a nil state it starts from fresh
// weights. Otherwise state must come from [Trainer.State] of the same training, when Resumable.
func NewTrainer(m *Model, set TrainingSet, options Options, ranks Ranks, state *fno.State) (*Trainer, error) {
	task, err := m.Task(set, kinds.Recipe{RolloutShare: options.RolloutShare, ResidualWeight: options.ResidualWeight})
	if err != nil {
		return nil, err
	}
	learnt := task.Samples / len(set.Cases) * (len(set.Cases) - set.Validation)
	if learnt < 1 || options.Batch < 1 || options.Threads < 1 {
		return nil, errors.New("training needs samples, a batch size and threads")
	}
	if state == nil {
		state = fno.NewState(m.Network.InitialWeights(options.Seed))
	}
	t := &Trainer{
		model: m, set: set, options: options, ranks: ranks, step: state.Step,
		engine:     fno.NewEngine(m.Network, task.Loss, state, options.Threads, options.Device),
		batches:    batches{task: task, network: m.Network, size: options.Batch, seed: options.Seed, learnt: learnt},
		validation: validation{best: state.Best, bestLoss: state.BestLoss},
		own:        vector.Aligned[float32](len(state.Weights) + signals),
	}
	if ranks.Size() > 1 {
		t.sum = vector.Aligned[float32](len(t.own))
	}
	if engine, isGraph := t.engine.(*fno.GraphEngine); isGraph && options.Device != nil {
		if err := t.batches.holdOn(engine, options.Device.Room); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Close frees at once what the trainer keeps on its device.
func (t *Trainer) Close() { t.engine.Close() }

// Samples is the number in an epoch.
func (t *Trainer) Samples() int { return t.batches.learnt }

// StepsPerEpoch counts a last, smaller batch too.
func (t *Trainer) StepsPerEpoch() int { return t.batches.perEpoch() }

// Progress returns the steps made, and those of the whole training.
func (t *Trainer) Progress() (done, total int) { return t.step, t.options.Epochs * t.StepsPerEpoch() }

// Resumable reports whether a trainer started from State would now go on exactly as this one.
func (t *Trainer) Resumable() bool { return t.batches.task.Refresh == nil || t.step%refreshPeriod == 0 }

// State returns the weights and the optimiser's state, valid until the next step.
func (t *Trainer) State() (*fno.State, error) {
	if t.broken != nil {
		return nil, t.broken
	}
	state, err := t.engine.State()
	if err == nil {
		state.Best, state.BestLoss = t.best, t.bestLoss
	}
	return state, err
}

// Step trains on the next batch and returns its loss. All ranks must call it together. They all
// learn whether any wished to stop, and they all get an error if one does.
func (t *Trainer) Step(wishToStop bool) (loss float64, stop bool, err error) {
	done, total := t.Progress()
	rate := t.options.RateAt(done, total)
	stop = wishToStop
	if t.ranks.Size() == 1 {
		loss, err = t.stepAlone(rate)
	} else {
		loss, stop, err = t.stepTogether(rate, wishToStop)
	}
	if err == nil {
		err = checkLoss(loss, fmt.Sprint("step ", done+1))
	}
	if err != nil {
		return 0, false, err
	}
	t.step++
	if t.set.Validation > 0 && t.step%t.StepsPerEpoch() == 0 {
		err = t.validate()
	}
	return loss, stop, err
}

func checkLoss(loss float64, when string) error {
	if loss <= math.MaxFloat32 {
		return nil
	}
	return fmt.Errorf("the training loss became %v at %s: lower training.learning_rate", loss, when)
}

func (t *Trainer) stepAlone(rate float64) (float64, error) {
	batch, weight, err := t.ownBatch()
	if err != nil {
		return 0, err
	}
	return t.engine.Step(batch, weight, rate)
}

func (t *Trainer) stepTogether(rate float64, wishToStop bool) (loss float64, stop bool, err error) {
	size := len(t.own) - signals
	loss, err = t.ownGradient()
	clear(t.own[size:])
	t.own[size+lossSignal] = float32(loss)
	if wishToStop {
		t.own[size+stopSignal] = 1
	}
	if err != nil {
		t.own[size+failureSignal] = 1
	}
	t.ranks.SumFloat32(t.sum, t.own)
	switch {
	case err != nil:
		return 0, false, err
	case t.sum[size+failureSignal] > 0:
		return 0, false, ErrOtherRank
	}
	t.broken = t.engine.Update(t.sum[:size], rate)
	return float64(t.sum[size+lossSignal]), t.sum[size+stopSignal] > 0, nil
}

// ownBatch is this rank's part of the next batch, and the weight of a sample.
func (t *Trainer) ownBatch() (fno.Batch, float32, error) {
	if t.broken != nil {
		return fno.Batch{}, 0, t.broken
	}
	if refresh := t.batches.task.Refresh; refresh != nil && t.step%refreshPeriod == 0 {
		o := t.model.OperatorOn(t.engine)
		refresh(o)
		if o.Err() != nil {
			return fno.Batch{}, 0, o.Err()
		}
	}
	return t.batches.share(t.step, t.ranks)
}

// ownGradient returns this rank's part of the batch's loss, and leaves that of its gradient in own.
func (t *Trainer) ownGradient() (float64, error) {
	batch, weight, err := t.ownBatch()
	if err != nil {
		return 0, err
	}
	return t.engine.Gradient(t.own[:len(t.own)-signals], batch, weight)
}

// Finish gives the model its trained weights, which with validation cases are the best epoch's, and
// lets it measure its errors. The last update has met no loss yet, so it is tried on one batch first.
func (t *Trainer) Finish() error {
	loss, err := t.ownGradient()
	if err = cmp.Or(err, checkLoss(loss, "the last step")); err != nil {
		return err
	}
	state, err := t.State()
	if err != nil {
		return err
	}
	t.model.Weights = state.Weights
	if t.best != nil {
		t.model.Weights = t.best
	}
	return t.model.Calibrate(t.set)
}
