package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"eddyline/internal/vector"
)

// closeOnEveryPath gives run the same random buffers on each path, and compares them whole
// afterwards, so that a write outside a kernel's range shows.
func closeOnEveryPath(t *rapid.T, tolerance, amplitude float64, run func(buffer func(n int) []float32)) {
	seed := rapid.Uint64().Draw(t, "seed")
	var plain []float32
	vector.Each(func(path vector.Path) {
		const guard = 17
		random := rand.New(rand.NewPCG(seed, 0))
		var buffers [][]float32
		run(func(n int) []float32 {
			values := make([]float32, n+2*guard)
			for i := range values {
				values[i] = float32(amplitude * (2*random.Float64() - 1))
			}
			buffers = append(buffers, values)
			return values[guard:][:n:n]
		})
		got := slices.Concat(buffers...)
		if path == vector.Plain {
			plain = got
		}
		for i, want := range plain {
			if !(math.Abs(float64(got[i]-want)) <= tolerance*max(1, math.Abs(float64(want)))) {
				t.Fatalf("%v: value %d is %g, and plain gives %g", path, i, got[i], want)
			}
		}
	})
}

func TestProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, n, depth := rapid.IntRange(0, 23).Draw(t, "m"), rapid.IntRange(1, 130).Draw(t, "n"),
			rapid.IntRange(0, 200).Draw(t, "depth")
		transposed, inPlace := rapid.Bool().Draw(t, "transposed"), rapid.Bool().Draw(t, "inPlace")
		closeOnEveryPath(t, 2e-5, 1, func(buffer func(int) []float32) {
			c, start, a := Rows(buffer(m*(n+3)), n+3), Rows(buffer(n), 0), Rows(buffer(m*depth), depth)
			if transposed {
				a = Rows(a.Data, m).T()
			}
			if inPlace {
				start = c
			}
			Product(c, start, a, Rows(buffer(depth*(n+1)), n+1), m, n, depth)
		})
	})
}

func TestActivations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, amplitude := rapid.IntRange(0, 500).Draw(t, "n"),
			rapid.SampledFrom([]float64{0.1, 3, 10, 1000}).Draw(t, "amplitude")
		closeOnEveryPath(t, 5e-7, amplitude, func(buffer func(int) []float32) {
			for _, f := range []Activation{GELU, SiLU} {
				Activate(f, buffer(n), nil)
				Activate(f, buffer(n), buffer(n))
			}
		})
	})
}

func TestRearrangements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, width := rapid.IntRange(1, 20).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "width")
		closeOnEveryPath(t, 0, 1, func(buffer func(int) []float32) {
			n := rows * width
			Butterfly(buffer(n), buffer(n), buffer(n), buffer(n), width, 1, -1)
			Butterfly(buffer(n), buffer(n), buffer(n), buffer(n), width, -1, 1)
			Transpose(buffer(n), buffer(n), rows, width)
			Scale(buffer(n), buffer(n))
		})
	})
}

func TestAdam(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 100).Draw(t, "n")
		closeOnEveryPath(t, 1e-6, 1, func(buffer func(int) []float32) {
			variance := buffer(n)
			Scale(variance, variance)
			Adam(buffer(n), buffer(n), variance, buffer(n), AdamStep{0.1, 0.001, 0.01, 1e-3})
		})
	})
}

func BenchmarkKernel(b *testing.B) {
	const rows, width = 48, 64
	x, y, weights := vector.Aligned[float32](rows*width), vector.Aligned[float32](rows*width),
		vector.Aligned[float32](width*width)
	vector.Each(func(path vector.Path) {
		b.Run("product/"+path.String(), func(b *testing.B) {
			for b.Loop() {
				Product(Rows(y, width), Rows(y, width), Rows(x, width), Rows(weights, width), rows, width, width)
			}
			b.ReportMetric(2*rows*width*width, "flops")
		})
		b.Run("gelu/"+path.String(), func(b *testing.B) {
			for b.Loop() {
				Activate(GELU, x, y)
			}
			b.ReportMetric(37*rows*width, "flops") // as the vector forms compute it
		})
	})
}
