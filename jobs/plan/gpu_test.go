package plan

import (
	"math"
	"testing"

	"github.com/gomlx/compute/gobackend"

	"eddyline/surrogate/fno"
)

// A step of 1 ms + 0.1 ms a sample, and 2 ms more if shared. Two GPUs are 70 % efficient where
// 1 + b/10 > 1.4·(3 + b/20), from b = 107; four where 1 + b/10 > 2.8·(3 + b/40), from 247; and
// eight from 527.
func linearStep(samples int, shared bool) float64 {
	seconds := 1e-3 + 1e-4*float64(samples)
	if shared {
		seconds += 2e-3
	}
	return seconds
}

func TestGPUAdvice(t *testing.T) {
	cramped := func(samples int, shared bool) float64 {
		if samples > 8 {
			return math.Inf(1)
		}
		return linearStep(samples, shared)
	}
	for name, c := range map[string]struct {
		epochs, samples, batch int
		bytes                  float64
		step                   stepSeconds
		want                   [4]int // GPUs at that batch; the larger batch and its GPUs; where a second pays
	}{
		"too few steps to spare": {4, 640000, 512, 0, linearStep, [4]int{4, 512, 4, 512}},
		"over in a moment":       {40, 800, 400, 0, linearStep, [4]int{1, 400, 1, 400}},
		"steps for batch 256":    {20, 64000, 32, 0, linearStep, [4]int{1, 256, 4, 128}},
		"steps for any batch":    {900, 64000, 1, 0, linearStep, [4]int{1, 8, 1, 128}},
		"a large batch already":  {20, 64000, 600, 0, linearStep, [4]int{8, 600, 8, 600}},
		"a huge gradient":        {20, 64000, 32, 1e9, linearStep, [4]int{1, 128, 1, 0}},
		"fewer samples":          {9000, 20, 32, 0, linearStep, [4]int{1, 20, 1, 0}},
		"room for 8 samples":     {1, 800, 32, 0, cramped, [4]int{4, 32, 4, 32}},
	} {
		a := adviseGPUs(c.epochs, c.samples, c.batch, c.bytes, c.step)
		if got := [4]int{a.Configured.GPUs, a.Larger.Batch, a.Larger.GPUs, a.SecondFrom}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestStepsAreMeasuredAndAFailedOneTakesForEver(t *testing.T) {
	n := fno.Network{Points: 32, Inputs: 1, Outputs: 1, Width: 4, Modes: 2, Layers: 1, Kernel: 1}
	lost, err := gobackend.New("no_probe")
	if err != nil {
		t.Fatal(err)
	}
	lost.Finalize()
	for _, shared := range []bool{false, true} {
		if seconds := measuredStep(fno.GraphCPU(), n)(3, shared); !(seconds > 0) || math.IsInf(seconds, 1) {
			t.Errorf("a step takes %g s", seconds)
		}
		if seconds := measuredStep(&fno.Device{Backend: lost}, n)(3, shared); !math.IsInf(seconds, 1) {
			t.Errorf("a step on a device that is lost takes %g s", seconds)
		}
	}
}
