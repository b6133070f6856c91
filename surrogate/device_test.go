package surrogate

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// The weights are stirred, as the initial ones leave the spectral layers almost silent.
func compareWithCPU(t *testing.T, kind Kind, n fno.Network, loss fno.Loss, batch fno.Batch) {
	weights, random := n.InitialWeights(1), rand.New(rand.NewPCG(1, 1))
	for i := range weights {
		weights[i] += float32(random.NormFloat64()) / float32(2*n.Width)
	}
	results := func(engine fno.Engine) map[string][]float32 {
		defer engine.Close()
		output, gradient := make([]float32, batch.Samples*n.Outputs*n.Points), make([]float32, n.Size())
		check(t, engine.Predict(output, batch.Inputs))
		total, err := engine.Gradient(gradient, batch, 1)
		check(t, err)
		all := map[string][]float32{"output": output, "loss": {float32(total)}}
		for _, tensor := range n.Tensors() {
			all["gradient of "+tensor.Name] = tensor.Gather(gradient)
		}
		return all
	}
	want, worst := results(fno.NewFusedEngine(n, loss, fno.NewState(weights), 2)), 0.0
	for name, got := range results(fno.NewGraphEngine(graphDevice(), n, loss, fno.NewState(weights))) {
		gap := fno.RelativeGap(got, want[name])
		worst = max(worst, gap)
		if !(gap < tolerance()) {
			t.Errorf("%s: the %s differs by %.2g", kind, name, gap)
		}
	}
	t.Logf("%s, %d parameters: the largest difference is %.2g", kind, n.Size(), worst)
}

func TestDeviceMatchesTheCPU(t *testing.T) {
	compare := func(model *Model, trainer *Trainer) {
		batch, _, err := trainer.ownBatch()
		check(t, err)
		compareWithCPU(t, model.Kind, model.Network, trainer.batches.task.Loss, batch)
		check(t, graphDevice().Check(model.Network))
	}
	set, _ := simulate(t, 4, 6)
	for _, kind := range kinds.All() {
		options := smallOptions(kind, 1)
		options.Device = nil
		compare(newTrainer(t, kind, set, options, Alone{}, nil))
	}
	set, _, _ = scenario2(t)
	compare(newTrainerOf(t, Mean, articlesShape, set, scenario2Options(32, nil), Alone{}, nil))
}

func TestTrainingMovesBetweenDevices(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	for _, kind := range kinds.All() {
		trainOn := func(devices ...*fno.Device) []float32 {
			var state *fno.State
			options := smallOptions(kind, 30)
			options.LearningRate = 1e-4
			for _, options.Device = range devices {
				_, trainer := newTrainer(t, kind, set, options, Alone{}, state)
				takeSteps(t, trainer, refreshPeriod)
				state = stateOf(t, trainer)
			}
			return state.Weights
		}
		if gap := gap(trainOn(nil, graphDevice(), nil), trainOn(nil, nil, nil)); !(gap < tolerance()) {
			t.Errorf("%s: weights differ by %.2g", kind, gap)
		}
	}
}

func TestLongSumsRepeat(t *testing.T) {
	if device == nil {
		t.Skip("it is a GPU that shares a sum among blocks that end in any order")
	}
	n := fno.Network{Points: 4001, Inputs: 1, Outputs: 1, Width: 4, Modes: 2, Layers: 1, Kernel: 1}
	engine := fno.NewGraphEngine(graphDevice(), n, kinds.RelativeLoss(0.01), fno.NewState(n.InitialWeights(1)))
	defer engine.Close()
	for _, samples := range []int{1, 3} {
		first, again := make([]float32, n.Size()), make([]float32, n.Size())
		for i := range 300 {
			_, err := engine.Gradient(again, n.ProbeBatch(samples), 1)
			check(t, err)
			if i == 0 {
				copy(first, again)
			} else if !slices.Equal(first, again) {
				t.Fatalf("the gradient of %d samples changes from run to run", samples)
			}
		}
	}
}

// counted is data that counts the profiles read.
func TestSamplesStayOnTheDeviceIfTheyFit(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	reads := 0
	for _, kind := range kinds.All() {
		trainWith := func(room int) (*Trainer, []float32) {
			options, on := smallOptions(kind, 5), *graphDevice()
			on.Room, options.Batch, options.Device = room, 7, &on
			_, trainer := newTrainer(t, kind, set, options, Alone{}, nil)
			fill := trainer.batches.task.Fill
			trainer.batches.task.Fill = func(d kinds.Draw, input, target kinds.Sample) error {
				reads++
				return fill(d, input, target)
			}
			reads = 0
			takeSteps(t, trainer, 10)
			return trainer, stateOf(t, trainer).Weights
		}
		trainer, want := trainWith(0)
		needed := trainer.Samples() * trainer.batches.sampleBytes()
		for room, fits := range map[int]bool{needed - 1: false, needed: true, 100 * needed: true} {
			stays := fits && !trainer.batches.task.Fresh
			if _, got := trainWith(room); stays != (reads == 0) || !(gap(got, want) < tolerance()) {
				t.Errorf("%s with room for %d of %d bytes: %d reads, and weights differ by %.2g", kind, room, needed, reads,
					gap(got, want))
			}
		}
	}
}

// Nine goroutines with their own cases, and batches that are seldom full.
func TestOperatorsThatShareADeviceMatchTheCPU(t *testing.T) {
	set, data := simulate(t, 4, 6)
	for _, kind := range kinds.All() {
		model := train(t, kind, set, 2)
		run := func(o *kinds.Operator, i int) []float32 {
			got := statistics.Trajectory{}
			if c := smallCase(t, 4+float64(i)/4, 0); !kind.NeedsEddies() {
				got = o.Predict(c).Mean
			} else {
				var err error
				got, err = kind.Replay(c, o.Advancer(c), data.logs[0][i%keptRealizations])
				check(t, err)
			}
			check(t, o.Err())
			u := make([]float32, len(got.Fields[0]))
			for j, value := range got.Fields[0] {
				u[j] = float32(value)
			}
			return u
		}
		var group sync.WaitGroup
		for i, o := range model.NewOperators(9, graphDevice()) {
			group.Go(func() {
				if gap := fno.RelativeGap(run(o, i), run(model.NewOperator(), i)); !(gap < tolerance()) {
					t.Errorf("%s, operator %d: u differs by %.2g", kind, i, gap)
				}
			})
		}
		group.Wait()
	}
}

// rollsOnly is a device that takes no single steps.
type rollsOnly struct {
	lostPredictor
	fno.Roller
}

// The cases differ in a parameter that the network gets as a channel of its own.
func TestRolloutStaysOnTheDevice(t *testing.T) {
	set, _ := simulate(t, 4, 6)
	set.Cases[0].Parameters["z"], set.Cases[1].Parameters["z"] = 20, 80
	model := train(t, Mean, set, 2)
	onDevice := model.OperatorOn(rollsOnly{Roller: fno.NewPool(graphDevice(), model.Network, model.Weights, 1)})
	for _, c := range set.Cases {
		errors := score.Realization(c.Plan, onDevice.Rollout(c), model.NewOperator().Rollout(c))
		check(t, onDevice.Err())
		below(t, "u", errors["u"], tolerance())
	}
}

type lostPredictor struct{}

func (lostPredictor) Predict(_, _ []float32) error { return errLost }

func TestFailedDeviceGivesNoPrediction(t *testing.T) {
	set, _ := simulate(t, 4)
	o := train(t, Statistics, set, 1).OperatorOn(lostPredictor{})
	if u := o.Predict(set.Cases[0]).Mean.At(1, 0); !errors.Is(o.Err(), errLost) || !math.IsNaN(slices.Max(u)) {
		t.Errorf("got the error %v, and values up to %g", o.Err(), slices.Max(u))
	}
}
