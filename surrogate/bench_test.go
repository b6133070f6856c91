package surrogate

import (
	"fmt"
	"testing"
	"time"

	"eddyline/internal/threads"
	"eddyline/solver/uniform"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// firstOfTwo is a rank whose partner adds nothing, and takes no time.
type firstOfTwo struct{ Alone }

func (firstOfTwo) Size() int { return 2 }

// BenchmarkScenario2 times the trainer and the operators as the commands use them. A shared step
// is one of two ranks' with that many samples each, without the allreduce.
func BenchmarkScenario2(b *testing.B) {
	set, heldOut, _ := scenario2(b)
	set.Cases = append(set.Cases, set.Cases...)
	for _, batch := range []int{32, 256} {
		for _, way := range []struct {
			name  string
			ranks Ranks
		}{{"step", Alone{}}, {"shared", firstOfTwo{}}} {
			b.Run(fmt.Sprint(way.name, batch), func(b *testing.B) {
				_, trainer := newTrainerOf(b, Mean, articlesShape, set, scenario2Options(batch*way.ranks.Size(), device),
					way.ranks, nil)
				trainer.batches.learnt = 1536 // leaves no smaller batch
				start := time.Now()
				takeSteps(b, trainer, 1)
				first := time.Since(start)
				for takeSteps(b, trainer, 2); b.Loop(); {
					takeSteps(b, trainer, 1)
				}
				b.ReportMetric(first.Seconds(), "first-s")
			})
		}
	}
	b.Run("rollout", func(b *testing.B) {
		model, trainer := newTrainerOf(b, Mean, articlesShape, set, scenario2Options(32, device), Alone{}, nil)
		takeSteps(b, trainer, 3)
		check(b, trainer.Finish())
		o, start := operatorOf(model), time.Now()
		o.Rollout(heldOut)
		first := time.Since(start)
		for b.Loop() {
			o.Rollout(heldOut)
		}
		check(b, o.Err())
		b.ReportMetric(first.Seconds(), "first-s")
	})
}

// BenchmarkSizes times steps as `plan` does, for networks of many shapes.
func BenchmarkSizes(b *testing.B) {
	for _, size := range [][5]int{ // points, width, modes, layers, kernel
		{1001, 64, 32, 4, 1}, {1001, 16, 16, 4, 5}, {251, 32, 16, 2, 1}, {1001, 128, 64, 4, 1},
		{4001, 64, 32, 4, 1}, {1201, 20, 12, 6, 1}, {501, 48, 24, 3, 3}, {10001, 32, 64, 4, 1},
	} {
		n := fno.Network{
			Points: size[0], Inputs: 3, Outputs: 2, Width: size[1], Modes: size[2], Layers: size[3], Kernel: size[4],
		}
		for _, samples := range []int{4, 32, 256} {
			b.Run(fmt.Sprintf("%dx%dx%dx%dx%d/%d", n.Points, n.Width, n.Modes, n.Layers, n.Kernel, samples), func(b *testing.B) {
				alone, err := graphDevice().TimeStep(n, samples, false)
				check(b, err)
				shared, err := graphDevice().TimeStep(n, samples, true)
				check(b, err)
				b.ReportMetric(1e9*alone, "ns/op")
				b.ReportMetric(1e9*shared, "shared-ns")
			})
		}
	}
}

// BenchmarkPredictions times one case of many, or one realization of a kind that needs eddies, on
// as many operators as `predict` would use.
func BenchmarkPredictions(b *testing.B) {
	set, heldOut, _ := scenario2(b)
	for _, kind := range []Kind{Mean, Statistics, Hybrid} {
		shape := articlesShape
		if kind != Mean {
			d := kind.Spec().Defaults
			shape = fno.Network{Width: d.Channels, Modes: d.Modes, Layers: d.Layers, Kernel: d.Kernel}
		}
		model, err := NewModel(kind, shape, set.Cases)
		check(b, err)
		if kind == Statistics {
			_, err = model.Task(set, kinds.Recipe{}) // which gives it its frame
			check(b, err)
		}
		model.Weights = model.Network.InitialWeights(1)
		for i := range model.Weights {
			model.Weights[i] /= 10 // so that nothing runs away
		}
		for _, count := range []int{1, 64} {
			b.Run(fmt.Sprint(kind, count), func(b *testing.B) {
				operators := model.NewOperators(count, device)
				predict := func(thread, _ int) error {
					o := operators[thread]
					if kind.NeedsEddies() {
						heldOut.Record(o.Advancer(heldOut), &uniform.Replay{})
					} else {
						o.Predict(heldOut)
					}
					return o.Err()
				}
				check(b, threads.Each(count, count, predict))
				b.ResetTimer()
				start := time.Now()
				check(b, threads.Each(4*count, count, predict))
				b.ReportMetric(float64(time.Since(start))/float64(4*count), "ns/op")
			})
		}
	}
}
