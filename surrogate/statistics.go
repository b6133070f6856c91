package surrogate

import "slices"

// The kind Statistics maps the initial profile, a time and the parameters straight to the fields'
// mean and rms profiles.

// output is one channel of that map.
type output struct {
	series, field int
	unit          float64
	symmetric     bool // about y = 0
}

// statisticsOutputs lists the means that are not zero by symmetry, and then every rms.
func statisticsOutputs(c Case) (outputs []output) {
	const rmsUnit = 0.2 // brings an rms to the size of a mean
	initial := c.Initial()
	flowIsSymmetric := !slices.ContainsFunc(initial[:c.Components], isLopsided)
	for _, series := range []int{Means, RMS} {
		for field := range initial {
			o := output{series, field, c.Scale(field), flowIsSymmetric && !isLopsided(initial[field])}
			if series == RMS {
				o.unit *= rmsUnit
			}
			if series == RMS || c.HasMean(field) {
				outputs = append(outputs, o)
			}
		}
	}
	return outputs
}

func isLopsided(profile []float64) bool {
	for j := range len(profile) / 2 {
		if profile[j] != profile[len(profile)-1-j] {
			return true
		}
	}
	return false
}

// symmetrize averages a symmetric statistic with its mirror image, which halves the variance of
// its sampling noise.
func (o output) symmetrize(profile []float64) {
	for j, k := 0, len(profile)-1; j < k && o.symmetric; j, k = j+1, k-1 {
		profile[j] = (profile[j] + profile[k]) / 2
		profile[k] = profile[j]
	}
}

func (m *Model) statisticsTask(set TrainingSet, _ Options) (task, error) {
	first := set.Cases[0].Planned()
	profile := make([]float64, first.Points)

	t := task{samples: len(set.Cases) * first.Snapshots, targets: m.Network.Outputs, loss: relativeLoss(0.05)}
	t.fill = func(d draw, input, target sample) error {
		c, at := set.locate(d.index, 1, first.Snapshots)
		at.Snapshot++
		m.setStatisticsInput(input, c, float64(at.Snapshot)*c.Interval())
		for channel, o := range statisticsOutputs(c) {
			at.Series, at.Field = o.series, o.field
			if err := set.Profile(profile, at); err != nil {
				return err
			}
			o.symmetrize(profile)
			target.setScaled(channel, profile, o.unit)
		}
		return nil
	}
	return t, nil
}

func (m *Model) setStatisticsInput(input sample, c Case, time float64) {
	input.setScaled(0, c.Initial()[0], c.Flow.Scale())
	input.setConstants(1, Range{Low: c.Interval() / 2, High: c.End}.place(time))
	m.setConditions(input, 2, c)
}

// Statistics evaluates a model of kind Statistics at any times, in s.
func (o *Operator) Statistics(c Case, times []float64) Moments {
	moments, outputs := NewMoments(c.Case, len(times)), statisticsOutputs(c)
	for i, time := range times {
		if time == 0 {
			for field, profile := range c.Initial() {
				copy(moments.Mean.At(i, field), profile)
			}
			continue
		}
		o.setStatisticsInput(o.input, c, time)
		o.evaluate()
		for channel, output := range outputs {
			profile := moments.Mean.At(i, output.field)
			if output.series == RMS {
				profile = moments.RMS.At(i, output.field)
			}
			o.output.addTo(profile, channel, output.unit)
			output.symmetrize(profile)
			for j := 0; j < len(profile) && output.series == RMS; j++ {
				profile[j] = max(profile[j], 0)
			}
		}
	}
	return moments
}

// Predict gives the ensemble statistics at the case's snapshots, by a model that needs no eddies.
// Only the kind Statistics has an rms.
func (o *Operator) Predict(c Case) Moments {
	if o.Kind == Statistics {
		return o.Statistics(c, c.Times())
	}
	return Moments{Mean: o.Rollout(c)}
}
