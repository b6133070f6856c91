package kernel

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"eddyline/internal/vector"
)

// sameOnEveryPath compares whole buffers, so that a write outside a kernel's range shows.
func sameOnEveryPath(t *rapid.T, run func() []any) {
	var plain []any
	vector.Each(func(path vector.Path) {
		if got := run(); path == vector.Plain {
			plain = got
		} else if !reflect.DeepEqual(got, plain) {
			t.Fatalf("%v gave %v, plain gave %v", path, got, plain)
		}
	})
}

func values(t *rapid.T, n int) []float64 {
	return rapid.SliceOfN(rapid.Float64Range(-10, 10), n, n).Draw(t, "values")
}

func TestDiffuseAndAccumulate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := Granule * rapid.IntRange(1, 5).Draw(t, "granules")
		start, r := values(t, n+2*Margin), rapid.Float64Range(0, 0.5).Draw(t, "r")
		sameOnEveryPath(t, func() []any {
			u, sums := slices.Clone(start), slices.Repeat([]int64{7}, 3*n+4)
			single := make([]float32, n+2)
			loss, v, w := slices.Clone(start), slices.Clone(start), slices.Clone(start)
			slices.Reverse(v)
			for fields := 1; fields <= 3; fields++ {
				Dissipate(loss[1:][:n], [][]float64{u, v, w}[:fields], r, 0.2)
			}
			Diffuse(u, r, 0)
			Diffuse(u, r, 0.1)
			Narrow(single[1:], u[:n-3])
			return []any{u, v, w, loss, single, sums, Accumulate(sums[1:], sums[n+2:], sums[2*n+3:], u[Margin:][:n], 1<<25)}
		})
	})
}

func TestBoundKernels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells, components := rapid.IntRange(2, 9).Draw(t, "cells"), rapid.IntRange(2, 3).Draw(t, "components")
		stride := cells + Window
		u, low := values(t, 2*components*stride*Block+2), rapid.Float64Range(0, 3).Draw(t, "low")
		classes := Classes{
			Slope: PerClass{0.01, 0.1, 1, 0}, Viscous: PerClass{0.01, 1, 2}, Floor: PerClass{0.02, 1, 9},
			Rate: PerClass{3, 2, 1},
		}
		sameOnEveryPath(t, func() []any {
			fine, coarse := make([]Extent, 2*components*stride+2), make([]Extent, components*stride+2)
			Extents(fine[1:len(fine)-1], u)
			Merge(coarse[1:len(coarse)-1], fine[1:])
			bands, risen := make([]Band, cells), make([]int, cells)
			speeds := slices.Repeat([]PerClass{{low, low, low, low}}, cells+1)
			count := Raise(bands, risen, speeds, coarse[1:len(coarse)-1], stride, 1, cells, &classes)
			return []any{fine, coarse, speeds, bands[:count], risen[:count]}
		})
	})
}

func BenchmarkKernel(b *testing.B) {
	const n = 1008
	u := vector.Aligned[float64](n + 2*Margin)
	vector.Each(func(path vector.Path) {
		b.Run("diffusion/"+path.String(), func(b *testing.B) {
			for b.Loop() {
				Diffuse(u, 0.2, 0)
			}
			b.ReportMetric(2*5*n, "flops") // a float64 operation counts as two of float32
		})
	})
}

func TestProductKernels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := Granule * rapid.IntRange(1, 3).Draw(t, "granules")
		u, v := values(t, n), values(t, n)
		clear(u[:6])
		sameOnEveryPath(t, func() []any {
			a, b := make([]int64, n+2), make([]int64, n+2)
			Round(a[1:][:n], u, 0, 1<<27)
			Round(b[1:][:n], v, -5.5, 1<<27)
			powers, products := slices.Repeat([]int64{7}, PowerLimbs*n+2), slices.Repeat([]int64{7}, ProductLimbs*n+2)
			AddPowers(powers[1:], a[1:][:n])
			AddProducts(products[1:], a[1:][:n], b[1:][:n])
			return []any{a, b, powers, products}
		})
	})
}

func TestExchangeAndWeigh(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, count := rapid.IntRange(1, 20).Draw(t, "cells"), rapid.IntRange(1, 3).Draw(t, "fields")
		isAccounted, isLinear := rapid.Bool().Draw(t, "accounted"), rapid.Bool().Draw(t, "linear")
		var start [7][]float64
		for i := range start {
			start[i] = values(t, n+1+Slack)
		}
		sameOnEveryPath(t, func() []any {
			rows := start
			for i := range rows {
				rows[i] = slices.Clone(rows[i])
			}
			r := Run{
				Fields: [3][]float64(rows[:3]), Count: count, Conductance: rows[3], InverseMass: rows[4], Volume: rows[5],
				Factor: 0.3, Push: 0.1, Lower: [3]float64{1, 2, 3}, Upper: [3]float64{-4, 5, 6},
			}
			w := rows[2]
			if isAccounted {
				r.Lost, w = rows[6], nil
			}
			Exchange(&r, n)
			return []any{rows, Weigh(rows[3][:n], rows[4], rows[5], rows[0], rows[1], w, isLinear)}
		})
	})
}
