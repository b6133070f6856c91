package surrogate

import (
	"slices"
	"sync"
	"testing"

	"eddyline/solver"
	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// memory is a dataset that the solver has just made.
type memory struct {
	moments      []Moments
	realizations [][]statistics.Trajectory
	logs         [][][]solver.Eddy
}

func (m *memory) Profile(dst []float64, at Address) error {
	switch at.Series {
	case Means:
		copy(dst, m.moments[at.Case].Mean.At(at.Snapshot, at.Field))
	case RMS:
		copy(dst, m.moments[at.Case].RMS.At(at.Snapshot, at.Field))
	default:
		copy(dst, m.realizations[at.Case][at.Series].At(at.Snapshot, at.Field))
	}
	return nil
}

const keptRealizations = 8

func smallCase(t testing.TB, velocity float64, index int) Case {
	c := solver.NewCase(solver.Jet{Velocity: velocity, Width: 0.008})
	c.Points, c.Length, c.End, c.Snapshots = 200, 0.05, 0.03, 12
	plan, err := solver.NewPlan(c)
	if err != nil {
		t.Fatal(err)
	}
	return Case{Plan: plan, Parameters: map[string]float64{"velocity": velocity, "width": 0.008}, Index: index}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// simulate makes small jets of those velocities.
func simulate(t testing.TB, velocities ...float64) (TrainingSet, *memory) {
	var cases []Case
	for index, velocity := range velocities {
		cases = append(cases, smallCase(t, velocity, index))
	}
	return simulateCases(cases, 1, 500, keptRealizations)
}

func simulateCases(cases []Case, seed int64, realizations, keep int) (TrainingSet, *memory) {
	data := &memory{}
	for _, c := range cases {
		runner, sums := c.NewRunner(c.Euler()), c.NewSums(nil)
		var kept []statistics.Trajectory
		var logs [][]solver.Eddy
		for i := range keep {
			trajectory := statistics.NewTrajectory(c.Case, c.Snapshots+1)
			logs = append(logs, append([]solver.Eddy(nil), runner.Realize(c.Stream(seed), i, trajectory.Observe)...))
			kept = append(kept, trajectory)
		}
		for i := range realizations {
			sums.Finish(runner.Realize(c.Stream(seed), i, sums.Observe))
		}
		var moments Moments
		moments.Set(sums)
		data.moments, data.realizations, data.logs = append(data.moments, moments), append(data.realizations, kept),
			append(data.logs, logs)
	}
	return TrainingSet{Data: data, Cases: cases, Realizations: keep}, data
}

func smallOptions(kind Kind, epochs int) Options {
	options := Options{
		Epochs: epochs, Batch: 8, LearningRate: 5e-3, Seed: 1, ResidualWeight: 0.1, Threads: 2, Device: device,
	}
	if kind == Realization {
		options.RolloutShare = 0.25
	}
	return options
}

func newTrainer(
	t testing.TB, kind Kind, set TrainingSet, options Options, ranks Ranks, state *fno.State,
) (*Model, *Trainer) {
	if kind == Realization {
		set.Cases = set.Cases[:1]
	}
	shape := fno.Network{Width: 16, Modes: 16, Layers: 2, Kernel: 1}
	if kind == Hybrid {
		shape.Kernel = 5
	}
	return newTrainerOf(t, kind, shape, set, options, ranks, state)
}

func newTrainerOf(
	t testing.TB, kind Kind, shape fno.Network, set TrainingSet, options Options, ranks Ranks, state *fno.State,
) (*Model, *Trainer) {
	model, err := NewModel(kind, shape, set.Cases)
	check(t, err)
	trainer, err := NewTrainer(model, set, options, ranks, state)
	check(t, err)
	t.Cleanup(trainer.Close)
	return model, trainer
}

// stateOf returns a copy.
func stateOf(t testing.TB, trainer *Trainer) *fno.State {
	s, err := trainer.State()
	check(t, err)
	return &fno.State{
		Weights: slices.Clone(s.Weights), Mean: slices.Clone(s.Mean), Variance: slices.Clone(s.Variance), Step: s.Step,
		Best: s.Best, BestLoss: s.BestLoss,
	}
}

// operatorOf runs a model on the device under test.
func operatorOf(m *Model) *kinds.Operator { return m.NewOperators(1, device)[0] }

func takeSteps(t testing.TB, trainer *Trainer, steps int) {
	for range steps {
		if _, _, err := trainer.Step(false); err != nil {
			t.Error(err)
			return
		}
	}
}

func train(t testing.TB, kind Kind, set TrainingSet, epochs int) *Model {
	model, trainer := newTrainer(t, kind, set, smallOptions(kind, epochs), Alone{}, nil)
	_, total := trainer.Progress()
	takeSteps(t, trainer, total)
	if err := trainer.Finish(); err != nil {
		t.Fatal(err)
	}
	return model
}

// goroutineRank is one of several ranks within this process.
type goroutineRank struct {
	rank  int
	links [][]chan []float32 // [from][to]
}

func (r goroutineRank) Rank() int { return r.rank }
func (r goroutineRank) Size() int { return len(r.links) }

func (r goroutineRank) SumFloat32(dst, values []float32) {
	for _, link := range r.links[r.rank] {
		link <- append([]float32(nil), values...)
	}
	clear(dst)
	for _, links := range r.links {
		for i, value := range <-links[r.rank] {
			dst[i] += value
		}
	}
}

func onRanks(size int, work func(Ranks)) {
	links := make([][]chan []float32, size)
	for from := range links {
		for range size {
			links[from] = append(links[from], make(chan []float32, 1))
		}
	}
	var group sync.WaitGroup
	for rank := range size {
		group.Go(func() { work(goroutineRank{rank, links}) })
	}
	group.Wait()
}
