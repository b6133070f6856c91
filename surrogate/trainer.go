package surrogate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute"

	"eddyline/internal/threads"
	"eddyline/internal/vector"
	"eddyline/surrogate/fno"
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
	Backend compute.Backend // where to run the GoMLX graphs; nil for the fastest engine on the CPU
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
	task    task
	options Options
	ranks   Ranks
	engine  fno.Engine

	step       int
	order      []int // of the samples in orderEpoch
	orderEpoch int
	batch      fno.Batch
	own, sum   []float32 // the gradient and then the signals: this rank's, and all ranks'
}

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
	task, err := m.task(set, options)
	if err != nil {
		return nil, err
	}
	if task.samples < 1 || options.Batch < 1 || options.Threads < 1 {
		return nil, errors.New("training needs samples, a batch size and threads")
	}
	if state == nil {
		state = fno.NewState(m.Network.InitialWeights(options.Seed))
	}
	t := &Trainer{model: m, task: task, options: options, ranks: ranks, step: state.Step, orderEpoch: -1}
	t.engine = fno.NewEngine(m.Network, task.loss, state, options.Threads, options.Backend)
	t.own = vector.Aligned[float32](len(state.Weights) + signals)
	if t.sum = t.own; ranks.Size() > 1 {
		t.sum = vector.Aligned[float32](len(t.own))
	}
	most := min(options.Batch, task.samples)/ranks.Size() + 1
	t.batch.Inputs = make([]float32, most*m.Network.Inputs*m.Network.Points)
	t.batch.Targets = make([]float32, most*task.targets*m.Network.Points)
	return t, nil
}

// Samples is the number in an epoch.
func (t *Trainer) Samples() int { return t.task.samples }

// StepsPerEpoch counts a last, smaller batch too.
func (t *Trainer) StepsPerEpoch() int {
	return (t.task.samples + t.options.Batch - 1) / t.options.Batch
}

// Progress returns the steps made, and those of the whole training.
func (t *Trainer) Progress() (done, total int) { return t.step, t.options.Epochs * t.StepsPerEpoch() }

// Resumable reports whether a trainer started from State would now go on exactly as this one.
func (t *Trainer) Resumable() bool { return t.task.refresh == nil || t.step%refreshPeriod == 0 }

// State returns the weights and the optimiser's state, valid until the next step.
func (t *Trainer) State() *fno.State { return t.engine.State() }

// Step trains on the next batch and returns its loss. All ranks must call it together. They all
// learn whether any wished to stop, and they all get an error if one does.
func (t *Trainer) Step(wishToStop bool) (loss float64, stop bool, err error) {
	size := len(t.own) - signals
	loss, err = t.ownGradient(t.own[:size])
	count := map[bool]float32{true: 1}
	t.own[size+lossSignal], t.own[size+stopSignal], t.own[size+failureSignal] = float32(loss), count[wishToStop], count[err != nil]
	if t.ranks.Size() > 1 {
		t.ranks.SumFloat32(t.sum, t.own)
	}

	done, total := t.Progress()
	loss = float64(t.sum[size+lossSignal])
	switch {
	case err != nil:
		return 0, false, err
	case t.sum[size+failureSignal] > 0:
		return 0, false, ErrOtherRank
	case math.IsNaN(loss) || math.IsInf(loss, 0):
		return 0, false, fmt.Errorf("the training loss became %v at step %d: lower training.learning_rate", loss, done+1)
	}
	t.step++
	rate := t.options.LearningRate * (1 + math.Cos(math.Pi*float64(done)/float64(total))) / 2
	return loss, t.sum[size+stopSignal] > 0, t.engine.Update(t.sum[:size], rate)
}

// ownGradient is this rank's part of the batch's loss and gradient.
func (t *Trainer) ownGradient(dst []float32) (float64, error) {
	epoch, seed := t.step/t.StepsPerEpoch(), t.options.Seed
	if epoch != t.orderEpoch {
		t.order, t.orderEpoch = rand.New(rand.NewPCG(seed, 1+uint64(epoch))).Perm(t.task.samples), epoch
	}
	if t.task.refresh != nil && t.step%refreshPeriod == 0 {
		t.task.refresh(t.model.operator(t.engine))
	}
	first := t.step % t.StepsPerEpoch() * t.options.Batch
	indices := t.order[first:min(first+t.options.Batch, len(t.order))]
	from, to := threads.Share(len(indices), t.ranks.Rank(), t.ranks.Size())

	points := t.model.Network.Points
	inputs, targets := t.model.Network.Inputs*points, t.task.targets*points
	batch := fno.Batch{Samples: to - from, Inputs: t.batch.Inputs[:(to-from)*inputs], Targets: t.batch.Targets[:(to-from)*targets]}
	random := rand.NewPCG(^seed, uint64(t.step))
	for i, index := range indices[:to] {
		if d := (draw{index, epoch, float64(i) / float64(len(indices)), random.Uint64()}); i >= from {
			err := t.task.fill(d, sample{batch.Inputs[(i-from)*inputs:], points}, sample{batch.Targets[(i-from)*targets:], points})
			if err != nil {
				return 0, err
			}
		}
	}
	return t.engine.Gradient(dst, batch, 1/float32(len(indices)))
}

// Finish gives the model its trained weights. The last update has met no loss yet, so it is
// tried on one batch first.
func (t *Trainer) Finish() error {
	loss, err := t.ownGradient(t.own[:len(t.own)-signals])
	if err == nil && !(loss <= math.MaxFloat32) {
		err = fmt.Errorf("the training loss became %v at the last step: lower training.learning_rate", loss)
	}
	if err == nil {
		t.model.Weights = t.State().Weights
	}
	return err
}
