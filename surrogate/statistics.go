package surrogate

// The kind Statistics maps the initial profile, a time and the parameters straight to the mean
// of u and the rms of every field. The other fields' means are zero by symmetry.

// rmsUnit is the unit of the rms outputs, as a fraction of the velocity scale. It brings them to
// the size of the mean.
const rmsUnit = 0.2

func (m *Model) statisticsTask(set TrainingSet) task {
	first := set.Cases[0]
	profile := make([]float64, first.Points)

	t := task{samples: len(set.Cases) * first.Snapshots, targets: m.Network.Outputs, loss: relativeLoss(0.05)}
	t.fill = func(d draw, input, target sample) error {
		c, at := set.locate(d.index, 1, first.Snapshots)
		at.Snapshot++
		m.setStatisticsInput(input, c, float64(at.Snapshot)*c.Interval())
		for channel := range t.targets {
			unit := c.Flow.Scale()
			if at.Series = Means; channel > 0 {
				at.Series, at.Field, unit = RMS, channel-1, rmsUnit*unit
			}
			if err := set.Profile(profile, at); err != nil {
				return err
			}
			mirrorIfSymmetric(profile, c)
			target.setScaled(channel, profile, unit)
		}
		return nil
	}
	return t
}

func (m *Model) setStatisticsInput(input sample, c Case, time float64) {
	input.setScaled(0, c.Initial()[0], c.Flow.Scale())
	input.setConstants(1, Range{Low: c.Interval() / 2, High: c.End}.place(time))
	m.setConditions(input, 2, c)
}

// mirrorIfSymmetric averages a profile with its mirror image, if the flow starts as its own. That
// halves the variance of the sampling noise.
func mirrorIfSymmetric(profile []float64, c Case) {
	u, last := c.Initial()[0], len(profile)-1
	for j := range len(u) / 2 {
		if u[j] != u[last-j] {
			return
		}
	}
	for j := range len(u) / 2 {
		profile[j] = (profile[j] + profile[last-j]) / 2
		profile[last-j] = profile[j]
	}
}

// Statistics evaluates a model of kind Statistics at any times, in s.
func (o *Operator) Statistics(c Case, times []float64) Moments {
	moments := NewMoments(c.Case, len(times))
	for i, time := range times {
		mean := moments.Mean.At(i, 0)
		if time == 0 {
			copy(mean, c.Initial()[0])
			continue
		}
		o.setStatisticsInput(o.input, c, time)
		o.evaluate()
		o.output.addTo(mean, 0, c.Flow.Scale())
		mirrorIfSymmetric(mean, c)
		for field := range c.Components {
			rms := moments.RMS.At(i, field)
			o.output.addTo(rms, 1+field, rmsUnit*c.Flow.Scale())
			mirrorIfSymmetric(rms, c)
			for j := range rms {
				rms[j] = max(rms[j], 0)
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
