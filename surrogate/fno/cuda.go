package fno

import (
	"fmt"
	"math"

	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
	"github.com/gomlx/gomlx/core/graph"
)

// CUDA opens a GPU, in full float32. It loads NVIDIA's driver and cuBLAS, and downloads nothing.
func CUDA(device int) (compute.Backend, error) {
	backend, err := cuda.New(fmt.Sprintf("device=%d,notf32", device))
	if err != nil {
		return nil, err
	}
	return backend, nil
}

// CheckBackend tests that a backend gives the network the same gradient as the CPU does.
func CheckBackend(backend compute.Backend, n Network) error {
	const samples = 2
	batch := Batch{samples, make([]float32, samples*n.Inputs*n.Points), make([]float32, samples*n.Outputs*n.Points)}
	for i := range batch.Inputs {
		batch.Inputs[i] = float32(math.Sin(float64(i) / 7))
	}
	loss := func(output, _ *graph.Node) *graph.Node { return graph.ReduceMean(graph.Square(output), 1, 2) }
	var gradients [2][]float32
	for i, on := range []compute.Backend{nil, backend} {
		gradients[i] = make([]float32, n.Size())
		if _, err := NewEngine(n, loss, NewState(n.InitialWeights(0)), 1, on).Gradient(gradients[i], batch, 1); err != nil {
			return err
		}
	}
	if gap := relativeGap(gradients[1], gradients[0]); !(gap < 1e-4) {
		return fmt.Errorf("its gradient differs from the CPU's by %.2g", gap)
	}
	return nil
}

func relativeGap(got, want []float32) float64 {
	difference, norm := 0.0, 0.0
	for i := range want {
		difference += float64(got[i]-want[i]) * float64(got[i]-want[i])
		norm += float64(want[i]) * float64(want[i])
	}
	return math.Sqrt(difference / norm)
}
