package kinds

import "math"

// Sample is the input or the target of one sample, [channel, point].
type Sample struct {
	Values []float32
	Points int
}

func newSample(channels, points int) Sample {
	return Sample{Values: make([]float32, channels*points), Points: points}
}

func (s Sample) channel(i int) []float32 { return s.Values[i*s.Points:][:s.Points] }

// setConstants fills one channel after another, from the given one on.
func (s Sample) setConstants(from int, values ...float64) {
	for i, value := range values {
		channel := s.channel(from + i)
		for j := range channel {
			channel[j] = float32(value)
		}
	}
}

// setScaled writes profile/unit to a channel. The far tails become zero, not denormal numbers.
func (s Sample) setScaled(i int, profile []float64, unit float64) {
	channel, factor := s.channel(i), 1/unit
	for j, value := range profile {
		value *= factor
		if math.Abs(value) < 1e-20 {
			value = 0
		}
		channel[j] = float32(value)
	}
}

// addTo adds unit × a channel to a profile.
func (s Sample) addTo(profile []float64, i int, unit float64) {
	for j, value := range s.channel(i) {
		profile[j] += unit * float64(value)
	}
}
