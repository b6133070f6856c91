package surrogate

import (
	"math/rand/v2"

	"eddyline/internal/threads"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// batches deals a task's samples, in an order that depends on the seed alone.
type batches struct {
	task    kinds.Task
	network fno.Network
	size    int
	learnt  int // samples; the others are for validation
	seed    uint64
	held    bool // by the engine, so that a batch only names them

	order      []int // of the samples in orderEpoch
	orderEpoch int
	buffer     fno.Batch
}

func (b *batches) perEpoch() int { return (b.learnt + b.size - 1) / b.size }

// sampleBytes is the size of one sample's input and target.
func (b *batches) sampleBytes() int {
	return 4 * (b.network.Inputs + b.task.Targets) * b.network.Points
}

// share returns a rank's part of a step's batch, and the weight of a sample in the loss. It is
// valid until the next call.
func (b *batches) share(step int, ranks Ranks) (batch fno.Batch, weight float32, err error) {
	epoch := step / b.perEpoch()
	if b.order == nil || epoch != b.orderEpoch {
		b.order, b.orderEpoch = rand.New(rand.NewPCG(b.seed, 1+uint64(epoch))).Perm(b.learnt), epoch
	}
	first := step % b.perEpoch() * b.size
	indices := b.order[first:min(first+b.size, len(b.order))]
	batch, err = b.shareOf(indices, ranks, epoch, rand.NewPCG(^b.seed, uint64(step)))
	return batch, 1 / float32(len(indices)), err
}

// validationShare returns a rank's part of the batch of validation samples from one on. It is the
// same in every epoch.
func (b *batches) validationShare(first int, ranks Ranks) (fno.Batch, error) {
	indices := make([]int, min(b.size, b.task.Samples-first))
	for i := range indices {
		indices[i] = first + i
	}
	return b.shareOf(indices, ranks, 0, rand.NewPCG(0, uint64(first)))
}

func (b *batches) shareOf(indices []int, ranks Ranks, epoch int, random *rand.PCG) (batch fno.Batch, err error) {
	from, to := threads.Share(len(indices), ranks.Rank(), ranks.Size())
	if b.held {
		for _, index := range indices[from:to] {
			batch.Rows = append(batch.Rows, int32(index))
		}
		batch.Samples = len(batch.Rows)
		return batch, nil
	}
	draws := make([]kinds.Draw, to)
	for i := range draws {
		draws[i] = kinds.Draw{
			Index: indices[i], Epoch: epoch, Position: float64(i) / float64(len(indices)), Random: random.Uint64(),
		}
	}
	return b.fill(draws[from:])
}

func (b *batches) fill(draws []kinds.Draw) (fno.Batch, error) {
	points := b.network.Points
	inputs, targets := b.network.Inputs*points, b.task.Targets*points
	if b.buffer.Samples < len(draws) {
		b.buffer = fno.Batch{
			Samples: len(draws), Inputs: make([]float32, len(draws)*inputs), Targets: make([]float32, len(draws)*targets),
		}
	}
	batch := fno.Batch{
		Samples: len(draws), Inputs: b.buffer.Inputs[:len(draws)*inputs], Targets: b.buffer.Targets[:len(draws)*targets],
	}
	for i, d := range draws {
		input := kinds.Sample{Values: batch.Inputs[i*inputs:], Points: points}
		target := kinds.Sample{Values: batch.Targets[i*targets:], Points: points}
		if err := b.task.Fill(d, input, target); err != nil {
			return fno.Batch{}, err
		}
	}
	return batch, nil
}

// holdOn gives an engine every sample, if they never change and fit in so many bytes.
func (b *batches) holdOn(engine *fno.GraphEngine, room int) error {
	b.held = !b.task.Fresh && b.task.Samples <= room/b.sampleBytes()
	if !b.held {
		return nil
	}
	const pieces = 64 // to fill the room
	perPiece := room/pieces/b.sampleBytes() + 1
	defer func() { b.buffer = fno.Batch{} }()
	return engine.Hold(func(yield func(fno.Batch, error) bool) {
		for first := 0; first < b.task.Samples; first += perPiece {
			draws := make([]kinds.Draw, min(perPiece, b.task.Samples-first))
			for i := range draws {
				draws[i].Index = first + i
			}
			if !yield(b.fill(draws)) {
				return
			}
		}
	})
}
