package statistics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// A derived number's standard error is its scatter over replicates: copies of the ensemble that
// are each shifted as chance might have shifted it. docs/numerics.md has the method.

// ErrorSuffix ends the name of a quantity's standard error.
const ErrorSuffix = "_error"

// WithErrors lists the errors of the fields' means, and then each of a case's quantities followed by
// its error, if it has one.
func WithErrors(setup *model.Setup) []Quantity {
	var all []Quantity
	for field := range setup.FieldCount() {
		all = append(all, fieldMean(setup, field).errorQuantity())
	}
	for _, q := range Quantities(setup) {
		all = append(all, q)
		if q.Error != nil {
			all = append(all, q.errorQuantity())
		}
	}
	return all
}

func (q Quantity) errorQuantity() Quantity {
	q.Name, q.Of, q.Error = q.Name+ErrorSuffix, q.Error, nil
	return q
}

// errorOfMean is the factor from an rms over the realizations to the error of their mean. One
// realization gives no error.
func (e *Ensemble) errorOfMean() float64 {
	realizations := e.Sums.Count(Realizations)
	if realizations < 2 {
		return math.NaN()
	}
	return 1 / math.Sqrt(float64(realizations-1))
}

// scatter is the standard deviation of some values over so many replicates, or NaN for under two.
func scatter(length, count int, replicate func(i int) []float64) []float64 {
	if count < 2 {
		return slices.Repeat([]float64{math.NaN()}, length)
	}
	mean, squares := replicate(0), make([]float64, length)
	for i := 1; i < count; i++ { // Welford's method
		for j, value := range replicate(i) {
			away := value - mean[j]
			mean[j] += away / float64(i+1)
			squares[j] += away * (value - mean[j])
		}
	}
	for j, square := range squares {
		squares[j] = math.Sqrt(square / float64(count-1))
	}
	return squares
}

// OfAverages gives an error to a quantity that is derived from time averages alone.
func OfAverages(q Quantity) Quantity {
	q.Error = func(e *Ensemble) []float64 {
		if e.replicates == nil {
			e.replicates = e.replicateAverages()
		}
		return scatter(q.Len(e.Case), len(e.replicates), func(i int) []float64 { return q.Of(e.replicates[i]) })
	}
	return q
}

// replicateAverages shifts them as the groups differ. If those are too few in a steady flow, it shifts
// them as stretches of time do.
func (e *Ensemble) replicateAverages() []*Ensemble {
	const fewestGroups, mostStretches = 4, 5
	count, shifts := len(e.Sums.averageGroups().filled()), e.groupShifts
	if count < fewestGroups && e.IsSteady() {
		count = min(mostStretches, e.Snapshots+1-e.FirstAveraged())
		shifts = e.stretchShifts
	}
	replicates := make([]*Ensemble, count)
	for i := range replicates {
		replicates[i] = &Ensemble{Setup: e.Setup, Moments: e.Moments, averages: map[average][]float64{}}
	}
	for kind := averageKind(0); kind < averageKinds(e.Setup) && count > 0; kind++ {
		for field := range e.FieldCount() {
			a := average{kind, field}
			for i, shifted := range shifts(a, count) {
				floats.Add(shifted, e.averaged(a))
				replicates[i].averages[a] = shifted
			}
		}
	}
	return replicates
}

func (e *Ensemble) groupShifts(a average, count int) [][]float64 {
	g, shifts := e.Sums.averageGroups(), make([][]float64, count)
	filled, deviations := g.filled(), make([]float64, count)
	factor := g.unit(a) / math.Sqrt(float64(e.Sums.Count(Realizations)))
	for j := range e.averaged(a) {
		g.deviations(deviations, filled, g.start(a)+j)
		for i, deviation := range deviations {
			shifts[i] = append(shifts[i], factor*deviation)
		}
	}
	return shifts
}

func (e *Ensemble) stretchShifts(a average, count int) [][]float64 {
	first, snapshots := e.FirstAveraged(), e.Snapshots+1-e.FirstAveraged()
	whole, shifts := e.overSnapshots(a, first, first+snapshots), make([][]float64, count)
	for i := range shifts {
		from, to := first+i*snapshots/count, first+(i+1)*snapshots/count
		share := float64(to-from) / float64(snapshots)
		if a.kind == ofStorage { // a difference of two states, whose error falls as 1/t and not as its root
			share *= share
		}
		shifts[i] = e.overSnapshots(a, from, to)
		floats.Sub(shifts[i], whole)
		floats.Scale(math.Sqrt(share), shifts[i])
	}
	return shifts
}

// OfHistory gives an error to a quantity that is derived from the mean of u at the snapshots.
func OfHistory(q Quantity) Quantity {
	q.needsHistories = true
	q.Error = func(e *Ensemble) []float64 {
		if e.ofHistory == nil {
			e.ofHistory = e.historyErrors()
		}
		return slices.Clone(e.ofHistory[q.Name])
	}
	return q
}

// historyErrors serves all such quantities at once, as making a replicate is most of the work.
func (e *Ensemble) historyErrors() map[string][]float64 {
	wanted := slices.DeleteFunc(flowQuantities(e.Setup), func(q Quantity) bool { return !q.needsHistories })
	replicate := &Ensemble{Setup: e.Setup, Moments: e.Moments}
	replicate.Mean.Fields = slices.Clone(e.Mean.Fields)
	e.shifted = append(e.shifted[:0], e.Mean.Fields[0]...)
	replicate.Mean.Fields[0] = e.shifted

	values := make([][][]float64, len(wanted)) // [quantity][replicate]
	for _, noise := range newHistoryNoise(e.Sums.historyGroups()) {
		e.shiftHistory(replicate.Mean, noise)
		replicate.spread.halfWidth = nil
		for i, q := range wanted {
			values[i] = append(values[i], q.Of(replicate))
		}
	}
	errors := map[string][]float64{}
	for i, q := range wanted {
		errors[q.Name] = scatter(q.Len(e.Case), len(values[i]), func(k int) []float64 { return values[i][k] })
	}
	return errors
}

// historyNoise is the groups' deviations as [group][snapshot, probe], with a variance of 1 at each place.
type historyNoise [][]float64

func newHistoryNoise(g historyGroups) historyNoise {
	filled := g.filled()
	noise, deviations := make(historyNoise, len(filled)), make([]float64, len(filled))
	for i := range noise {
		noise[i] = make([]float64, len(g.sums(0)))
	}
	for place := range g.sums(0) {
		g.deviations(deviations, filled, place)
		size := math.Sqrt(floats.Dot(deviations, deviations) / float64(len(filled)-1))
		for i := 0; i < len(filled) && size > 0; i++ {
			noise[i][place] = deviations[i] / size
		}
	}
	return noise
}

// shiftHistory moves the mean of u at each node by its own error, times the noise at the nearest probe.
func (e *Ensemble) shiftHistory(dst Trajectory, noise []float64) {
	count, factor := probes(e.Setup), e.errorOfMean()
	for snapshot := range e.Snapshots + 1 {
		shifted, mean, rms := dst.At(snapshot, 0), e.Mean.At(snapshot, 0), e.RMS.At(snapshot, 0)
		for probe, shift := range noise[snapshot*count:][:count] {
			from := firstProbe(e.Setup) + probe*probeSpacing - probeSpacing/2
			if rms[from+probeSpacing/2] == 0 { // still fluid
				continue
			}
			for j := max(0, from); j < min(e.Points, from+probeSpacing); j++ {
				shifted[j] = mean[j] + shift*factor*rms[j]
			}
		}
	}
}
