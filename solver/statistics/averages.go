package statistics

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// averageKind is one of the things that are averaged after the spin-up, for each field.
type averageKind int

const (
	ofMean    averageKind = iota
	ofRMS                 // about the time mean
	ofStorage             // a single number: the rate at which the line's content grows
	ofCarried             // this and the next are the accounts of a line, with diagnostics
	ofDissipated
)

// averageKinds is the number of kinds that a case has.
func averageKinds(setup *model.Setup) averageKind {
	if setup.Diagnostics {
		return ofDissipated + 1
	}
	return ofStorage + 1
}

// average names a time average. Every steady quantity is derived from these, and so gets an error.
type average struct {
	kind  averageKind
	field int
}

// averaged returns a time average, which the caller must not change.
func (e *Ensemble) averaged(a average) []float64 {
	if e.averages == nil {
		e.averages = map[average][]float64{}
	}
	if e.averages[a] == nil {
		e.averages[a] = e.computeAverage(a)
	}
	return e.averages[a]
}

func (e *Ensemble) computeAverage(a average) []float64 {
	if e.Sums == nil || e.Samples() == 1 || a.kind > ofRMS {
		return e.overSnapshots(a, e.FirstAveraged(), e.Snapshots+1)
	}
	values, all := make([]float64, e.Points), e.Sums.pooled()
	if a.kind == ofMean {
		all.powers[a.field].mean(values)
	} else {
		all.powers[a.field].rms(values)
	}
	return values
}

// overSnapshots takes an average over those in [from, to).
func (e *Ensemble) overSnapshots(a average, from, to int) []float64 {
	switch a.kind {
	case ofMean:
		return meanOfRows(e.Mean.Fields[a.field], e.Points, from, to)
	case ofRMS:
		return e.rmsOver(a.field, from, to)
	case ofStorage:
		gain := e.LineMean(e.Mean.At(to-1, a.field)) - e.LineMean(e.Mean.At(from-1, a.field))
		return []float64{gain * e.Depth() / (float64(to-from) * e.Interval())}
	}
	mean, one := make([]float64, e.Points), make([]float64, e.Points)
	for snapshot := from; snapshot < to; snapshot++ {
		e.Sums.Mean(one, snapshot, accountRow(e.Setup, a))
		floats.AddScaled(mean, 1/float64(to-from), one)
	}
	return mean
}

func (e *Ensemble) rmsOver(field, from, to int) []float64 {
	profile, rms := meanOfRows(e.Mean.Fields[field], e.Points, from, to), make([]float64, e.Points)
	for snapshot := from; snapshot < to; snapshot++ {
		means := e.Mean.At(snapshot, field)
		for j, own := range e.RMS.At(snapshot, field) {
			away := means[j] - profile[j]
			rms[j] += (own*own + away*away) / float64(to-from)
		}
	}
	for j, square := range rms {
		rms[j] = math.Sqrt(square)
	}
	return rms
}

func meanOfRows(values []float64, width, from, to int) []float64 {
	mean := make([]float64, width)
	for row := from; row < to; row++ {
		for j, value := range values[row*width:][:width] {
			mean[j] += value / float64(to-from)
		}
	}
	return mean
}

// TimeMean averages values along [time, …] over the snapshots after the spin-up.
func TimeMean(c model.Case, values []float64) []float64 {
	return meanOfRows(values, len(values)/(c.Snapshots+1), c.FirstAveraged(), c.Snapshots+1)
}

// Profile is a field's mean over the realizations and the time after the spin-up.
func (e *Ensemble) Profile(field int) []float64 { return e.copyOf(average{ofMean, field}) }

// Storage is the rate at which the line's content of a field grows after the spin-up.
func (e *Ensemble) Storage(field int) float64 { return e.averaged(average{ofStorage, field})[0] }

func (e *Ensemble) copyOf(a average) []float64 { return append([]float64(nil), e.averaged(a)...) }
