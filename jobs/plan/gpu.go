package plan

import (
	"context"
	"fmt"
	"math"

	"eddyline/surrogate/fno"
)

// GPUAdvice is how to share a training among GPUs.
type GPUAdvice struct {
	MeasuredOn string    // a GPU of this machine, or empty if the speeds are assumed
	Configured GPUChoice // the best at training.batch
	Larger     GPUChoice // the best at any batch that leaves enough steps
	LargerRate float64   // its learning rate, which for Adam follows the root of the batch
	SecondFrom int       // the least batch at which a second GPU pays, or 0 if none of those tried
}

// GPUChoice is one way to train.
type GPUChoice struct {
	Batch, GPUs, Steps int
	Seconds            float64
}

const (
	mostGPUs        = 8
	largestBatch    = 1024
	leastEfficiency = 0.7  // of several GPUs against one, for them to be worth their queue and charge
	leastSteps      = 5000 // that a larger batch must leave: the most that a preset takes
	leastSeconds    = 60   // on one GPU, for any of this to be worth while
	mostGrowth      = 8    // of the batch: the most whose accuracy has been measured
	leastGain       = 1.2  // in speed, for which a larger batch is worth its risk to the accuracy

	allreduceBytesPerSecond = 5e9 // assumed, as a plan has one process
)

// stepSeconds is a step's time on one GPU with so many samples. One that is shared with other
// ranks also brings the gradient to the host and back.
type stepSeconds func(samples int, shared bool) float64

// adviseGPUs plans a training of so many epochs and samples, whose gradient has so many bytes.
func adviseGPUs(epochs, samples, batch int, bytes float64, step stepSeconds) (a GPUAdvice) {
	choice := func(batch, gpus int) GPUChoice {
		// A ring allreduce sends 2(n − 1)/n of the gradient.
		seconds := step((batch+gpus-1)/gpus, gpus > 1) + 2*float64(gpus-1)/float64(gpus)*bytes/allreduceBytesPerSecond
		steps := epochs * ((samples + batch - 1) / batch)
		return GPUChoice{Batch: batch, GPUs: gpus, Steps: steps, Seconds: float64(steps) * seconds}
	}
	best := func(batch int) GPUChoice {
		best, cheapest := choice(batch, 1), math.Inf(1) // in GPU-seconds; one GPU may lack the memory
		for gpus := 1; gpus <= min(mostGPUs, batch); gpus *= 2 {
			c := choice(batch, gpus)
			cost := c.Seconds * float64(gpus)
			cheapest = min(cheapest, cost)
			if cost*leastEfficiency < cheapest {
				best = c
			}
		}
		return best
	}
	batch = min(batch, samples)
	a.Configured = best(batch)
	a.Larger = a.Configured
	for size := batch; size == batch || size <= min(largestBatch, samples); size *= 2 {
		c := best(size)
		if c.GPUs > 1 && a.SecondFrom == 0 {
			a.SecondFrom = size
		}
		if size <= mostGrowth*batch && c.Steps >= leastSteps && c.Seconds*leastGain < a.Larger.Seconds {
			a.Larger = c
		}
	}
	if one := choice(batch, 1); one.Seconds < leastSeconds {
		a.Configured, a.Larger = one, one
	}
	return a
}

// assumedStep is arithmetic for a data-centre GPU. docs/gpus.md has a table of it.
func assumedStep(n fno.Network) stepSeconds {
	const flopsPerSecond, secondsPerLaunch, hostBytesPerSecond = 15e12, 3e-6, 10e9
	w, layers := float64(n.Width), float64(n.Layers)
	flops := float64(n.Points) * w * (layers*(16*float64(n.Modes)+6*w*float64(n.Kernel)) + 9*w)
	return func(samples int, shared bool) float64 {
		seconds := (37+22*layers)*secondsPerLaunch + float64(samples)*flops/flopsPerSecond
		if shared {
			seconds += 2 * 4 * float64(n.Size()) / hostBytesPerSecond
		}
		return seconds
	}
}

// measuredStep times a GPU, once for each size. A size that it has no room for takes for ever.
func measuredStep(gpu *fno.Device, n fno.Network) stepSeconds {
	type size struct {
		samples int
		shared  bool
	}
	known := map[size]float64{}
	return func(samples int, shared bool) float64 {
		s := size{samples, shared}
		if known[s] == 0 {
			seconds, err := gpu.TimeStep(n, samples, shared)
			if err != nil {
				seconds = math.Inf(1)
			}
			known[s] = seconds
		}
		return known[s]
	}
}

func (p *planner) adviseOnGPUs(ctx context.Context, n fno.Network) (*GPUAdvice, error) {
	defer p.Devices.Close() // a scaling study's ranks will need all of the GPU
	gpu, err := p.Devices.ToTime(ctx, n)
	if err != nil {
		return nil, err
	}
	step, measuredOn := assumedStep(n), ""
	if gpu != nil {
		step, measuredOn = measuredStep(gpu, n), gpu.String()
	}
	settings := p.config.Training
	advice := adviseGPUs(settings.Epochs, p.Samples, settings.Batch, 4*float64(n.Size()), step)
	if math.IsInf(advice.Configured.Seconds, 1) {
		return nil, fmt.Errorf("a step fails on %s even if shared among %d: it may lack the memory for training.batch",
			measuredOn, mostGPUs)
	}
	growth := float64(advice.Larger.Batch) / float64(advice.Configured.Batch)
	advice.MeasuredOn, advice.LargerRate = measuredOn, settings.LearningRate*math.Sqrt(growth)
	return &advice, nil
}
