package surrogate

import (
	"cmp"
	"fmt"

	"eddyline/internal/vector"
)

// validation follows the loss on the cases that are not learnt from.
type validation struct {
	lastLoss, bestLoss float64
	best               []float32 // the weights at bestLoss
}

// ValidationLoss is that after the last whole epoch, if the training set has validation cases.
func (t *Trainer) ValidationLoss() float64 { return t.lastLoss }

// validate ends an epoch. All ranks must call it together.
func (t *Trainer) validate() error {
	own, err := t.ownValidationLoss()
	signalled, sum := []float32{float32(own), 0}, make([]float32, 2)
	if err != nil {
		signalled[1] = 1
	}
	t.ranks.SumFloat32(sum, signalled)
	if sum[1] > 0 {
		return cmp.Or(err, ErrOtherRank)
	}
	t.lastLoss = float64(sum[0])
	if err := checkLoss(t.lastLoss, fmt.Sprint("the validation after step ", t.step)); err != nil {
		return err
	}
	if t.best != nil && t.lastLoss >= t.bestLoss {
		return nil
	}
	state, err := t.engine.State()
	if err != nil {
		t.broken = err
		return nil // the other ranks hear of it at the next step
	}
	t.best, t.bestLoss = vector.Clone(state.Weights), t.lastLoss
	return nil
}

func (t *Trainer) ownValidationLoss() (float64, error) {
	if t.broken != nil {
		return 0, t.broken
	}
	b, total := &t.batches, 0.0
	unused, weight := t.own[:len(t.own)-signals], 1/float32(b.task.Samples-b.learnt)
	for first := b.learnt; first < b.task.Samples; first += b.size {
		batch, err := b.validationShare(first, t.ranks)
		if err != nil {
			return 0, err
		}
		loss, err := t.engine.Gradient(unused, batch, weight)
		if err != nil {
			return 0, err
		}
		total += loss
	}
	return total, nil
}
