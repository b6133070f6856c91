package fno

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"eddyline/internal/vector"
)

var article = Network{Points: 1001, Inputs: 3, Outputs: 2, Width: 64, Modes: 32, Layers: 4, Kernel: 1}

// Even and odd padded lengths, widths on and off the vector sizes, and wide bypasses.
var networks = []Network{
	{Points: 131, Inputs: 3, Outputs: 2, Width: 64, Modes: 7, Layers: 2, Kernel: 1},
	{Points: 254, Inputs: 2, Outputs: 1, Width: 16, Modes: 16, Layers: 3, Kernel: 5},
	{Points: 96, Inputs: 4, Outputs: 3, Width: 21, Modes: 48, Layers: 1, Kernel: 3},
	{Points: 20, Inputs: 1, Outputs: 5, Width: 3, Modes: 1, Layers: 4, Kernel: 1},
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(seed uint64, n int) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 1)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func randomBatch(n Network, samples int) Batch {
	return Batch{
		Samples: samples, Inputs: noise(1, samples*n.Inputs*n.Points), Targets: noise(2, samples*n.Outputs*n.Points),
	}
}

// livelyWeights are initial weights with enough added that every term matters.
func livelyWeights(n Network) []float32 {
	weights := n.InitialWeights(1)
	for i, x := range noise(3, len(weights)) {
		weights[i] += x / float32(n.Width)
	}
	return weights
}

func graphEngine(n Network, weights []float32) Engine {
	return NewGraphEngine(GraphCPU(), n, SquaredError, NewState(weights))
}

func fusedEngine(n Network, weights []float32, threads int) Engine {
	return NewFusedEngine(n, SquaredError, NewState(weights), threads)
}

func gradientOf(t testing.TB, engine Engine, dst []float32, batch Batch) float64 {
	loss, err := engine.Gradient(dst, batch, 1/float32(max(1, batch.Samples)))
	check(t, err)
	return loss
}

func trainStep(t testing.TB, engine Engine, batch Batch) {
	_, err := engine.Step(batch, 1/float32(batch.Samples), 1e-3)
	check(t, err)
}

func TestTensorsCoverTheParametersOnce(t *testing.T) {
	if article.Size() != 1_071_778 {
		t.Errorf("the article's network has %d parameters", article.Size())
	}
	for _, n := range networks {
		uses := make([]int, n.Size())
		for _, tensor := range n.Tensors() {
			for _, place := range tensor.Places() {
				uses[place]++
			}
		}
		if slices.Min(uses) != 1 || slices.Max(uses) != 1 {
			t.Errorf("%+v: parameters are used %d to %d times", n, slices.Min(uses), slices.Max(uses))
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	n := Network{Points: 70, Inputs: 2, Outputs: 2, Width: 6, Modes: 5, Layers: 2, Kernel: 3}
	batch, weights := randomBatch(n, 2), livelyWeights(n)
	for name, build := range map[string]func([]float32) Engine{
		"graph": func(w []float32) Engine { return graphEngine(n, w) },
		"fused": func(w []float32) Engine { return fusedEngine(n, w, 1) },
	} {
		gradient, unused := make([]float32, n.Size()), make([]float32, n.Size())
		gradientOf(t, build(weights), gradient, batch)
		for _, tensor := range n.Tensors() {
			// Along a tensor's own gradient, the loss must rise at the rate of that gradient's norm.
			norm := 0.0
			for _, g := range tensor.Gather(gradient) {
				norm = math.Hypot(norm, float64(g))
			}
			lossAt := func(distance float64) float64 {
				moved := slices.Clone(weights)
				for _, place := range tensor.Places() {
					moved[place] += float32(distance/norm) * gradient[place]
				}
				return gradientOf(t, build(moved), unused, batch)
			}
			if slope := (lossAt(0.03) - lossAt(-0.03)) / 0.06; !(math.Abs(slope/norm-1) < 5e-3) {
				t.Errorf("%s, %s: the slope is %g and the gradient's norm %g", name, tensor.Name, slope, norm)
			}
		}
	}
}

func TestFusedEngineMatchesTheGraph(t *testing.T) {
	for _, n := range networks {
		batch := randomBatch(n, 5)
		results := func(engine Engine) map[string][]float32 {
			gradient, output := make([]float32, n.Size()), make([]float32, len(batch.Targets))
			check(t, engine.Predict(output, batch.Inputs))
			all := map[string][]float32{"output": output, "loss": {float32(gradientOf(t, engine, gradient, batch))}}
			for _, tensor := range n.Tensors() {
				all["gradient of "+tensor.Name] = tensor.Gather(gradient)
			}
			check(t, engine.Update(gradient, 1e-3))
			for range 2 {
				trainStep(t, engine, batch)
			}
			state, err := engine.State()
			check(t, err)
			all["weights"], all["variance"] = state.Weights, state.Variance
			return all
		}
		want := results(graphEngine(n, livelyWeights(n)))
		vector.Each(func(path vector.Path) {
			for _, threads := range []int{1, 3, 8} {
				for name, got := range results(fusedEngine(n, livelyWeights(n), threads)) {
					if gap := RelativeGap(got, want[name]); !(gap < 3e-5) {
						t.Errorf("%+v, %v, %d threads: %s differs by %.2g", n, path, threads, name, gap)
					}
				}
			}
		})
	}
}

func TestEmptyBatchHasNoGradient(t *testing.T) {
	n := networks[1]
	for _, engine := range []Engine{graphEngine(n, livelyWeights(n)), fusedEngine(n, livelyWeights(n), 2)} {
		gradient := make([]float32, n.Size())
		gradientOf(t, engine, gradient, randomBatch(n, 2))
		if loss := gradientOf(t, engine, gradient, Batch{}); loss != 0 || slices.Min(gradient) != 0 ||
			slices.Max(gradient) != 0 {
			t.Errorf("%T left a loss or a gradient", engine)
		}
	}
}

func benchmarkEngine(b *testing.B, name string, n Network, engine Engine) {
	batch, output := randomBatch(n, 32), make([]float32, n.Outputs*n.Points)
	// The matrix products alone, with the transforms folded in half.
	w, points := float64(n.Width), float64(n.padded())
	transforms := float64(n.Layers) * (4*points*w*float64(n.Modes) + 8*w*w*float64(n.Modes))
	pointwise := 2 * points * w * (w*float64(n.Layers*n.Kernel) + 1.5*w + float64(n.Outputs))
	b.Run("step/"+name, func(b *testing.B) {
		for trainStep(b, engine, batch); b.Loop(); {
			trainStep(b, engine, batch)
		}
		b.ReportMetric(32*(2*transforms+3*pointwise), "flops")
	})
	b.Run("forward/"+name, func(b *testing.B) {
		for b.Loop() {
			check(b, engine.Predict(output, batch.Inputs[:n.Inputs*n.Points]))
		}
		b.ReportMetric(transforms+pointwise, "flops")
	})
}

// BenchmarkArticle times a training step on 32 samples, and the prediction of one, on GOMAXPROCS
// threads.
func BenchmarkArticle(b *testing.B) {
	vector.Each(func(path vector.Path) {
		benchmarkEngine(b, path.String(), article, fusedEngine(article, article.InitialWeights(1), runtime.GOMAXPROCS(0)))
	})
	benchmarkEngine(b, "graph", article, graphEngine(article, article.InitialWeights(1)))
}

// BenchmarkNetwork is the same for several numbers of points, channels and modes.
func BenchmarkNetwork(b *testing.B) {
	for _, size := range [][3]int{
		{1001, 64, 32}, {1001, 16, 16}, {1001, 20, 12}, {251, 32, 16}, {1001, 128, 64}, {4001, 64, 32},
	} {
		n := article
		n.Points, n.Width, n.Modes = size[0], size[1], size[2]
		benchmarkEngine(b, fmt.Sprintf("%dx%dx%d", size[0], size[1], size[2]), n,
			fusedEngine(n, n.InitialWeights(1), runtime.GOMAXPROCS(0)))
	}
}
