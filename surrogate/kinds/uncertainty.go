package kinds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// Uncertainty is what a model has measured of its own errors, after its training.
//
// A model misses its data by its own error and by their sampling noise. The noise of a mean is
// known from the rms, so what is left is the model's. An rms is taken to owe the same share of its
// misses to the model.
type Uncertainty struct {
	// Mean and RMS hold the standard deviation of the error over [errorShape], by field and stage.
	Mean [][stages]float64 `json:"mean"`
	RMS  [][stages]float64 `json:"rms"`
	// Gains undo the bias of each field's rms, which is too low in a small ensemble.
	Gains []float64 `json:"gains"`
	// Quantities holds each one's error over its size.
	Quantities map[string]float64 `json:"quantities"`
}

// stages is the number of stretches of time that have an error of their own.
const stages = 6

// outlook is what the expected error at one time goes by.
type outlook struct {
	stage      int
	difficulty float64 // a factor
}

// stageIndex takes a time's place among those trained on, from −1 to 1.
func stageIndex(place float64) int { return int(min(max(0, (place+1)/2*stages), stages-1)) }

// rmsGain is 1 before the model has been measured.
func (u *Uncertainty) rmsGain(field int) float64 {
	if u == nil {
		return 1
	}
	return u.Gains[field]
}

// errorShape is how a field's error varies along the line at one time. It is largest where the flow
// is most turbulent, and even a laminar mean is off by a share of its range.
func errorShape(dst []float64, c Case, predicted statistics.Moments, time, field int) {
	rms, mean := predicted.RMS.At(time, field), predicted.Mean.At(time, field)
	if field < c.Components {
		mean = predicted.Mean.At(time, 0)
	}
	floor := 0.25*floats.Max(rms) + 0.05*(floats.Max(mean)-floats.Min(mean))
	for j, value := range rms {
		dst[j] = value + floor
	}
}

// ExpectedErrors gives the standard deviation of the error of predicted moments, for a model that has an
// Uncertainty.
func (o *Operator) ExpectedErrors(c Case, times []float64, predicted statistics.Moments) statistics.Moments {
	errors, shape := statistics.NewMoments(c.Case, len(times)), make([]float64, c.Points)
	outlooks := o.Spec().outlook(o, c, times)
	for field := range c.FieldCount() {
		for i, time := range times {
			if time == 0 {
				continue
			}
			stage, difficulty := outlooks[i].stage, outlooks[i].difficulty
			errorShape(shape, c, predicted, i, field)
			floats.ScaleTo(errors.Mean.At(i, field), difficulty*o.Uncertainty.Mean[field][stage], shape)
			floats.ScaleTo(errors.RMS.At(i, field), difficulty*o.Uncertainty.RMS[field][stage], shape)
		}
	}
	return errors
}

// ExpectedError is the same for all values of a quantity that follows from those moments.
func (m *Model) ExpectedError(q statistics.Quantity, values []float64) float64 {
	return m.Uncertainty.Quantities[q.Name] * sizeOf(values)
}

func sizeOf(values []float64) float64 {
	if len(values) == 1 {
		return math.Abs(values[0])
	}
	return model.Spread(values)
}
