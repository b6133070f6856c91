package kinds

import "eddyline/solver/statistics"

// This file is the first design of the kind statistics, whose network works on every node. New
// models do not use it. It lets those that are stored predict, and their checkpoints go on.

func firstStatistics() Spec {
	spec := specs[Statistics]
	spec.shape = func(m *Model, c Case) { m.setShape(c.Points, 2+len(m.conditions()), len(firstOutputs(c))) }
	spec.task, spec.predict, spec.fits = firstTask, predictOnEveryNode, nil
	spec.KnowsItsError = false
	return spec
}

// firstOutput is one channel of the network.
type firstOutput struct {
	series, field int
	unit          float64
	symmetric     bool // about y = 0
}

// firstOutputs lists the means that are not zero by symmetry, and then every rms.
func firstOutputs(c Case) (outputs []firstOutput) {
	const rmsUnit = 0.2 // brings an rms to the size of a mean
	for _, series := range []int{Means, RMS} {
		for field := range c.FieldCount() {
			o := firstOutput{series: series, field: field, unit: c.Scale(field), symmetric: c.IsMirrored(field)}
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

// symmetrize averages a symmetric statistic with its mirror image, which halves the variance of
// its sampling noise.
func (o firstOutput) symmetrize(profile []float64) {
	if !o.symmetric {
		return
	}
	for j := range len(profile) / 2 {
		k := len(profile) - 1 - j
		profile[j] = (profile[j] + profile[k]) / 2
		profile[k] = profile[j]
	}
}

func firstTask(m *Model, set TrainingSet, _ Recipe) (Task, error) {
	first := set.Cases[0].Planned()
	profile := make([]float64, first.Points)

	t := Task{Samples: len(set.Cases) * first.Snapshots, Targets: m.Network.Outputs, Loss: RelativeLoss(0.05)}
	t.Fill = func(d Draw, input, target Sample) error {
		c, at := set.locate(d.Index, 1, first.Snapshots)
		at.Snapshot++
		m.setFirstInput(input, c, float64(at.Snapshot)*c.Interval())
		for channel, o := range firstOutputs(c) {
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

// setFirstInput writes the initial u, the time and the conditions.
func (m *Model) setFirstInput(input Sample, c Case, time float64) {
	input.setScaled(0, c.Initial()[0], c.Scale(0))
	input.setConstants(1, placeTime(c, time))
	m.setConditions(input, 2, c)
}

func predictOnEveryNode(o *Operator, c Case, times []float64) statistics.Moments {
	moments, outputs := statistics.NewMoments(c.Case, len(times)), firstOutputs(c)
	for i, time := range times {
		if time == 0 {
			setInitial(moments, i, c)
			continue
		}
		o.setFirstInput(o.input, c, time)
		o.evaluate()
		for channel, output := range outputs {
			profile := moments.Mean.At(i, output.field)
			if output.series == RMS {
				profile = moments.RMS.At(i, output.field)
			}
			o.output.addTo(profile, channel, output.unit)
			output.symmetrize(profile)
			if output.series == RMS {
				for j := range profile {
					profile[j] = max(profile[j], 0)
				}
			}
		}
	}
	return moments
}
