package kinds

import (
	"math"

	"eddyline/internal/cubic"
	"eddyline/internal/scatter"
	"eddyline/solver/statistics"
)

// The kinds statistics and profiles learn moments on a few points, as a smooth mean needs no more.
// This file has what they share.

// pointsPerMode gives their networks' points.
const pointsPerMode = 4

func coarsePoints(m *Model) int { return max(32, pointsPerMode*m.Network.Modes) }

// rmsUnit brings an rms to about the size of a mean.
const rmsUnit = 0.3

// coarseSamples holds every sample of a task, since each is far smaller than the profiles that it is made of.
type coarseSamples struct {
	points          int
	inputs, targets []float32 // [sample, channel, point]
	inSize, outSize int       // of one sample
	count           int
}

// mostSampleBytes limits them. A long sweep gives fewer of each case's snapshots.
const mostSampleBytes = 200 << 20

// A sampleMaker prepares a case, and returns the function that fills the sample of a snapshot.
type sampleMaker func(c Case, moments statistics.Moments) func(snapshot int, input, target Sample)

// readSamples goes once through the training set. A target has the outputs and then the weights.
func (m *Model) readSamples(set TrainingSet, prepare sampleMaker) (*coarseSamples, error) {
	n, snapshots := m.Network, set.Cases[0].Planned().Snapshots
	s := &coarseSamples{points: n.Points, inSize: n.Inputs * n.Points, outSize: (n.Outputs + 1) * n.Points}
	perCase := min(snapshots, max(1, mostSampleBytes/(4*(s.inSize+s.outSize)*len(set.Cases))))
	s.count = perCase * len(set.Cases)
	s.inputs, s.targets = make([]float32, s.count*s.inSize), make([]float32, s.count*s.outSize)
	chosen := scatter.Indices(snapshots, perCase)
	for i, c := range set.Cases {
		c = c.Planned()
		moments, err := set.moments(c)
		if err != nil {
			return nil, err
		}
		moments.Symmetrize(c.Setup)
		fill := prepare(c, moments)
		for k, index := range chosen {
			input, target := s.at(i*perCase + k)
			fill(1+(index+i)%snapshots, input, target)
		}
	}
	return s, nil
}

func (s *coarseSamples) at(index int) (input, target Sample) {
	input = Sample{Values: s.inputs[index*s.inSize:][:s.inSize], Points: s.points}
	target = Sample{Values: s.targets[index*s.outSize:][:s.outSize], Points: s.points}
	return input, target
}

func (s *coarseSamples) copyTo(index int, input, target Sample) {
	ownInput, ownTarget := s.at(index)
	copy(input.Values, ownInput.Values)
	copy(target.Values, ownTarget.Values)
}

// stencils interpolate from some nodes to each of some places.
func stencils(nodes, places []float64) []cubic.Stencil {
	all := make([]cubic.Stencil, len(places))
	for i, place := range places {
		all[i] = cubic.At(nodes, place)
	}
	return all
}

// interpolate sets dst from values at the stencils' nodes.
func interpolate[T float32 | float64](dst []float64, from []cubic.Stencil, values []T) {
	for j := range from {
		dst[j] = cubic.Of(&from[j], values)
	}
}

// bounds is the values that a mean cannot leave.
type bounds struct{ low, high float64 }

var unbounded = bounds{low: math.Inf(-1), high: math.Inf(1)}

func (b bounds) clamp(profile []float64) {
	for j, value := range profile {
		profile[j] = b.hold(value)
	}
}

// hold is faster than min and max, which must look out for NaN and −0.
func (b bounds) hold(value float64) float64 {
	if value < b.low {
		return b.low
	}
	if value > b.high {
		return b.high
	}
	return value
}

// conserve adds to a mean what its sum is missing. It puts most where the rms is high and the bounds
// are far, so that fluid which eddies have not reached stays as it is. One pass does, unless the
// bounds cut it short.
func (b bounds) conserve(mean, rms []float64, missing func() float64, unit float64) {
	const mostPasses, tolerance = 20, 1e-10
	share := func(j int) float64 {
		turbulence := rms[j] + 1e-4*unit
		if b == unbounded {
			return turbulence
		}
		return turbulence * (mean[j] - b.low) * (b.high - mean[j])
	}
	for range mostPasses {
		amount, total := missing(), 0.0
		if math.Abs(amount) <= tolerance*unit*float64(len(mean)) {
			return
		}
		for j := range mean {
			total += share(j)
		}
		if total <= 0 {
			return
		}
		amount /= total
		for j := range mean {
			mean[j] = b.hold(mean[j] + amount*share(j))
		}
	}
}

func setInitial(moments statistics.Moments, time int, c Case) {
	for field, profile := range c.Initial() {
		copy(moments.Mean.At(time, field), profile)
	}
}
