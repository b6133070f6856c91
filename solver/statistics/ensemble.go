package statistics

import "eddyline/solver/model"

// Ensemble is the finished statistics of one case, on its own nodes. Quantities are derived from it.
// It remembers what it has worked out, so only one goroutine may use it.
type Ensemble struct {
	*model.Setup
	Moments
	Sums *Sums // nil in a prediction

	averages   map[average][]float64
	replicates []*Ensemble // of the averages
	spread     spread
	ofHistory  map[string][]float64 // the errors of the quantities that follow from it
	shifted    []float64            // scratch: the mean of u in a replicate of the history
	shapes     map[shapeKey]shapes
}

// Set makes e the ensemble that sums holds, and reuses its memory.
func (e *Ensemble) Set(sums *Sums) {
	*e = Ensemble{Setup: sums.setup, Moments: e.Moments, Sums: sums, shifted: e.shifted}
	e.Moments.Set(sums)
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
