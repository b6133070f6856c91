package statistics

import (
	"math"

	"eddyline/solver/model"
)

// Ensemble is the finished statistics of one case, on its own nodes. Quantities are derived from it.
type Ensemble struct {
	*model.Setup
	Moments
	Sums *Sums
}

// Set makes e the ensemble that sums holds, and reuses its memory.
func (e *Ensemble) Set(sums *Sums) {
	e.Setup, e.Sums = sums.setup, sums
	e.Moments.Set(sums)
}

// firstAveraged is the first snapshot after the spin-up.
func firstAveraged(c model.Case) int { return min(int(c.SpinUp/c.Interval()+1e-9)+1, c.Snapshots) }

// TimeMean averages values along [time, …] over the snapshots after the spin-up.
func TimeMean(c model.Case, values []float64) []float64 {
	first := firstAveraged(c)
	count := float64(c.Snapshots + 1 - first)
	mean := make([]float64, len(values)/(c.Snapshots+1))
	for snapshot := first; snapshot <= c.Snapshots; snapshot++ {
		for j, value := range values[snapshot*len(mean):][:len(mean)] {
			mean[j] += value / count
		}
	}
	return mean
}

// Profile is a field's mean over the realizations and the snapshots after the spin-up.
func (e *Ensemble) Profile(field int) []float64 { return TimeMean(e.Case, e.Mean.Fields[field]) }

// profileRMS is the rms about that mean.
func (e *Ensemble) profileRMS(field int) []float64 {
	profile := e.Profile(field)
	squares := e.variance(field)
	for snapshot := range e.Snapshots + 1 {
		for j, mean := range e.Mean.At(snapshot, field) {
			away := mean - profile[j]
			squares[snapshot*e.Points+j] += away * away
		}
	}
	rms := TimeMean(e.Case, squares)
	for j, square := range rms {
		rms[j] = math.Sqrt(square)
	}
	return rms
}

// variance is along [time, y].
func (e *Ensemble) variance(field int) []float64 {
	variance := make([]float64, len(e.RMS.Fields[field]))
	for i, rms := range e.RMS.Fields[field] {
		variance[i] = rms * rms
	}
	return variance
}

// OverTime gathers a number at every snapshot.
func (e *Ensemble) OverTime(number func(snapshot int) float64) []float64 {
	values := make([]float64, e.Snapshots+1)
	for snapshot := range values {
		values[snapshot] = number(snapshot)
	}
	return values
}

// LineMean is the mean of a profile along the line, by the trapezoidal rule.
func LineMean(profile []float64) float64 {
	last := len(profile) - 1
	sum := (profile[0] + profile[last]) / 2
	for _, value := range profile[1:last] {
		sum += value
	}
	return sum / float64(last)
}
