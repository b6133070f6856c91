package kinds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"eddyline/internal/scatter"
	"eddyline/solver/statistics"
	"eddyline/surrogate/score"
)

// This file measures a trained model's [Uncertainty].

// misses is how far a prediction is from one case's data in one field and stage. Each is a mean
// square, over the square of the error's shape, times the count.
type misses struct {
	mean, noise, rms float64
	lasting          float64 // of the mean, once averaged over the stage's snapshots
	count            float64
}

// survey gathers the misses of some cases.
type survey struct {
	misses        [][stages][]misses // by field, stage and case
	missed, sizes map[string]float64 // sums of squares, by quantity
}

// Calibrate measures a trained model's Uncertainty, if its kind has one.
func (m *Model) Calibrate(set TrainingSet) error {
	if !m.Spec().KnowsItsError {
		return nil
	}
	learnt := len(set.Cases) - set.Validation
	m.Uncertainty = nil
	gains, err := m.rmsGains(set, set.Cases[:learnt])
	if err != nil {
		return err
	}
	u := &Uncertainty{Gains: gains, Quantities: map[string]float64{}}
	m.Uncertainty = u
	training, err := m.survey(set, set.Cases[:learnt])
	if err != nil {
		return err
	}
	validation, err := m.survey(set, set.Cases[learnt:])
	if err != nil {
		return err
	}

	first := set.Cases[0].Planned()
	modelsShare := 0.0 // of the misses in u, at the end
	for field := range first.FieldCount() {
		var ofMean, ofRMS [stages]float64
		measured := field // a field whose mean is zero goes by u
		if !first.HasMean(field) {
			measured = 0
		}
		for stage := range stages {
			own, share := m.ownError(training.misses[measured][stage], validation.misses[measured][stage], learnt)
			if measured == field {
				ofMean[stage] = own
			}
			all := slices.Concat(training.misses[field][stage], validation.misses[field][stage])
			ofRMS[stage] = math.Sqrt(share * meanOf(all, func(x misses) float64 { return x.rms }))
			if field == 0 && own > 0 {
				modelsShare = share
			}
		}
		u.Mean, u.RMS = append(u.Mean, fillGaps(ofMean)), append(u.RMS, fillGaps(ofRMS))
	}
	for _, q := range statistics.FromMoments(first.Setup) {
		square := max(training.relativeSquare(q.Name), validation.relativeSquare(q.Name))
		if q.AlongTime() { // an average over time keeps its noise, which is small, in the estimate
			square *= modelsShare
		}
		u.Quantities[q.Name] = math.Sqrt(square)
	}
	return nil
}

// rmsGains brings each field's predicted variance to the ensembles' unbiased one. A model that is far
// from them has not learnt the rms, and a factor would not help.
func (m *Model) rmsGains(set TrainingSet, cases []Case) ([]float64, error) {
	fields := set.Cases[0].Planned().FieldCount()
	actual, predicted := make([]float64, fields), make([]float64, fields)
	err := m.compare(set, cases, func(_ *Operator, _ Case, got, want statistics.Moments) {
		for field := range fields {
			predicted[field] += floats.Dot(got.RMS.Fields[field], got.RMS.Fields[field])
			actual[field] += floats.Dot(want.RMS.Fields[field], want.RMS.Fields[field])
		}
	})
	gains := slices.Repeat([]float64{1}, fields)
	for field := range gains {
		if set.Ensemble > 1 && predicted[field] > 0 {
			unbiased := actual[field] * float64(set.Ensemble) / float64(set.Ensemble-1)
			gains[field] = min(2, max(1, math.Sqrt(unbiased/predicted[field])))
		}
	}
	return gains, err
}

// fillGaps gives a stage without snapshots the error of the next that has some.
func fillGaps(errors [stages]float64) [stages]float64 {
	for stage := stages - 2; stage >= 0; stage-- {
		if errors[stage] == 0 {
			errors[stage] = errors[stage+1]
		}
	}
	return errors
}

func valuesOf(all []misses, value func(misses) float64) []float64 {
	values := make([]float64, len(all))
	for i, x := range all {
		values[i] = value(x) / x.count
	}
	return values
}

func meanOf(all []misses, value func(misses) float64) float64 {
	return floats.Sum(valuesOf(all, value)) / float64(max(1, len(all)))
}

// ownError is the model's error in a mean, and its share of the squared misses.
//
// The many training cases give a steady estimate, once the noise that a smooth fit to them takes up
// is added. The few validation cases give a noisy but fair one, and overrule it beyond their standard error.
// If they are many, they alone count.
func (m *Model) ownError(training, validation []misses, learnt int) (own, share float64) {
	const manyCases = 30
	excess := func(x misses) float64 { return x.mean - x.noise }
	all := slices.Concat(training, validation)
	noise := meanOf(all, func(x misses) float64 { return x.noise })
	lasting := meanOf(all, func(x misses) float64 { return x.lasting })
	quadraticTerms := float64((len(m.Ranges) + 1) * (len(m.Ranges) + 2) / 2)
	takenUp := min(noise, lasting) * min(0.5, quadraticTerms/float64(learnt))
	square := meanOf(training, excess) + 2*takenUp
	if len(validation) > 1 {
		fair, deviation := stat.MeanStdDev(valuesOf(validation, excess), nil)
		doubt := deviation / math.Sqrt(float64(len(validation)))
		if len(validation) >= manyCases {
			doubt = 0
		}
		square = min(max(square, fair-doubt), fair+doubt)
	}
	square = max(square, takenUp/2)
	if square <= 0 {
		return 0, 1
	}
	return math.Sqrt(square), square / (square + noise)
}

func (s *survey) relativeSquare(name string) float64 {
	if !(s.sizes[name] > 0) {
		return 0
	}
	return s.missed[name] / s.sizes[name]
}

// compare visits the predicted and the actual moments of as many of some cases as take about a second.
func (m *Model) compare(
	set TrainingSet, cases []Case, visit func(o *Operator, c Case, predicted, actual statistics.Moments),
) error {
	const mostValues, fewestCases, mostCases = 2e7, 16, 200
	first, operator := set.Cases[0].Planned(), m.NewOperator()
	count := mostValues / (first.FieldCount() * first.Points * first.Snapshots)
	for _, i := range scatter.Indices(len(cases), min(mostCases, max(fewestCases, count))) {
		c := cases[i].Planned()
		actual, err := set.moments(c)
		if err != nil {
			return err
		}
		predicted := operator.Predict(c)
		if !predicted.Mean.Finite() {
			return Diverged(c.Flow.String())
		}
		visit(operator, c, predicted, actual)
	}
	return nil
}

func (m *Model) survey(set TrainingSet, cases []Case) (*survey, error) {
	fields := set.Cases[0].Planned().FieldCount()
	s := &survey{misses: make([][stages][]misses, fields), missed: map[string]float64{}, sizes: map[string]float64{}}
	return s, m.compare(set, cases, func(o *Operator, c Case, predicted, actual statistics.Moments) {
		s.addMoments(c, m.Spec().outlook(o, c, c.Times()), predicted, actual, set.Ensemble)
		s.addQuantities(c, predicted, actual)
	})
}

func (s *survey) addMoments(c Case, outlooks []outlook, predicted, actual statistics.Moments, ensemble int) {
	noiseShare := 0.0
	if ensemble > 1 {
		noiseShare = 1 / float64(ensemble-1)
	}
	shape := make([]float64, c.Points)
	for field := range c.FieldCount() {
		var byStage [stages]misses
		totals, counts := make([]float64, stages*c.Points), make([]float64, stages*c.Points) // [stage, y]
		for snapshot := 1; snapshot <= c.Snapshots; snapshot++ {
			mean, rms := predicted.Mean.At(snapshot, field), predicted.RMS.At(snapshot, field)
			actualMean, actualRMS := actual.Mean.At(snapshot, field), actual.RMS.At(snapshot, field)
			errorShape(shape, c, predicted, snapshot, field)
			floats.Scale(outlooks[snapshot].difficulty, shape)
			stage := outlooks[snapshot].stage
			sum, least := &byStage[stage], score.Turbulent*floats.Max(rms)
			for j, unit := range shape {
				if rms[j] >= least && unit > 0 {
					sum.mean += square((mean[j] - actualMean[j]) / unit)
					sum.noise += square(actualRMS[j]/unit) * noiseShare
					sum.rms += square((rms[j] - actualRMS[j]) / unit)
					sum.count++
					totals[stage*c.Points+j] += (mean[j] - actualMean[j]) / unit
					counts[stage*c.Points+j]++
				}
			}
		}
		for i, total := range totals {
			byStage[i/c.Points].lasting += total * total / max(1, counts[i])
		}
		for stage, sum := range byStage {
			if sum.count > 0 {
				s.misses[field][stage] = append(s.misses[field][stage], sum)
			}
		}
	}
}

func (s *survey) addQuantities(c Case, predicted, actual statistics.Moments) {
	for _, q := range statistics.FromMoments(c.Setup) {
		got, want := q.OfMoments(c.Setup, predicted), q.OfMoments(c.Setup, actual)
		missed := square(score.Distance(got, want)) / float64(len(got))
		if missed <= math.MaxFloat64 { // a Nusselt number without a difference is NaN
			s.missed[q.Name] += missed
			s.sizes[q.Name] += square(sizeOf(got))
		}
	}
}

func square(x float64) float64 { return x * x }
