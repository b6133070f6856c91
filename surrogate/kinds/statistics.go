package kinds

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/internal/cubic"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// Statistics maps a time and the parameters of a sweep straight to the fields' mean and rms
// profiles. Its network works on the few nodes and times of a [Frame], and the rest is interpolated.
const Statistics Kind = "statistics"

func init() {
	specs[Statistics] = Spec{
		Defaults: Defaults{
			Channels: 16, Modes: 16, Layers: 4, Kernel: 1,
			Batch: 16, LearningRate: 1e-2, Validation: 0.1, Between: 4,
			// More steps on noisy data would only learn the noise.
			Steps: func(realizations float64) float64 { return min(96_000, 2425*math.Sqrt(math.Sqrt(realizations))) },
		},
		Keys:           []string{ValidationKey, ConvergedKey, CasesKey, BetweenKey},
		LearnsScalars:  true,
		LearnsDriven:   true,
		LearnsAdaptive: true,
		IsInput:        func(string) bool { return true },
		KnowsItsError:  true,
		PredictsRMS:    true,
		AnyTime:        true,
		design:         1,
		// The inputs are the time and the conditions. The outputs are each field's mean and rms.
		shape: func(m *Model, c Case) { m.setShape(coarsePoints(m), 1+len(m.conditions()), 2*c.FieldCount()) },
		fits:  checkSymmetry,
		outlook: func(_ *Operator, c Case, times []float64) []outlook {
			outlooks := make([]outlook, len(times))
			for i, time := range times {
				outlooks[i] = outlook{stage: stageIndex(placeTime(c, time)), difficulty: 1}
			}
			return outlooks
		},
		task:        statisticsTask,
		predict:     predictStatistics,
		Trials:      momentTrials,
		Evaluations: oneRolloutEach,
	}
}

func placeTime(c Case, time float64) float64 {
	return Range{Low: c.Interval() / 2, High: c.End}.Place(time)
}

// checkSymmetry refuses a case that lacks what all training cases had, and the model relies on.
func checkSymmetry(m *Model, c Case) error {
	if m.Frame == nil {
		return nil
	}
	for field, known := range m.Frame.Fields {
		isUniform := c.Span(field) == 0
		lacksParity := known.Parity != model.Uneven && known.Parity != c.Parity(field)
		if !isUniform && (lacksParity || c.HasMean(field) && !known.HasMean) {
			return fmt.Errorf("%s has a symmetry in all training cases that it lacks in this one", c.Field(field).Name)
		}
	}
	return nil
}

func statisticsTask(m *Model, set TrainingSet, _ Recipe) (Task, error) {
	if err := m.fitFrame(set); err != nil {
		return Task{}, err
	}
	samples, err := m.readSamples(set, m.Frame.sampleMaker)
	if err != nil {
		return Task{}, err
	}
	fill := func(d Draw, input, target Sample) error {
		samples.copyTo(d.Index, input, target)
		return nil
	}
	return Task{Samples: samples.count, Targets: m.Network.Outputs + 1, Loss: weightedLoss, Fill: fill}, nil
}

func (f *Frame) sampleMaker(c Case, moments statistics.Moments) func(snapshot int, input, target Sample) {
	view := f.viewOf(c)
	toNodes, weights := stencils(view.places, f.Nodes), f.weights()
	fine, coarse := make([]float64, c.Points), make([]float64, len(f.Nodes))
	return func(snapshot int, input, target Sample) {
		input.setConstants(0, placeTime(c, float64(snapshot)*c.Interval()))
		input.setConstants(1, view.inputs...)
		for field, own := range view.fields {
			if f.Fields[field].HasMean {
				own.scaleMean(fine, moments.Mean.At(snapshot, field))
				interpolate(coarse, toNodes, fine)
				target.setScaled(2*field, coarse, 1)
			}
			own.scaleRMS(fine, moments.RMS.At(snapshot, field))
			interpolate(coarse, toNodes, fine)
			target.setScaled(2*field+1, coarse, 1)
		}
		target.setScaled(2*len(view.fields), weights, 1)
	}
}

// weights counts each node half for itself, and half for the length of line that it stands for.
func (f *Frame) weights() []float64 {
	last := len(f.Nodes) - 1
	weights := make([]float64, last+1)
	for i := range weights {
		length := (f.Nodes[min(i+1, last)] - f.Nodes[max(i-1, 0)]) / 2
		weights[i] = 0.5 + 0.5*length*float64(last)/(f.Nodes[last]-f.Nodes[0])
	}
	return weights
}

// forecast is a case's moments in the making.
type forecast struct {
	*Operator
	c         Case
	view      caseView
	fromNodes []cubic.Stencil
}

func predictStatistics(o *Operator, c Case, times []float64) statistics.Moments {
	f := forecast{Operator: o, c: c, view: o.Frame.viewOf(c)}
	f.fromNodes = stencils(o.Frame.Nodes, f.view.places)
	knots, moments := o.Frame.Times, statistics.NewMoments(c.Case, len(times))
	// A time needs four knots at most. They are evaluated when first needed, and held in that order.
	atKnots := statistics.NewMoments(c.Case, min(len(knots), 4*len(times)))
	var held []int
	for i, time := range times {
		switch {
		case time == 0:
			setInitial(moments, i, c)
		case time < knots[0] || time > knots[len(knots)-1]:
			f.evaluateAt(moments, i, time)
		default:
			stencil := cubic.At(knots, time)
			for n, knot := range stencil.Nodes {
				if !slices.Contains(held, knot) {
					f.evaluateAt(atKnots, len(held), knots[knot])
					held = append(held, knot)
				}
				stencil.Nodes[n] = slices.Index(held, knot)
			}
			f.between(moments, i, atKnots, stencil)
		}
	}
	return moments
}

// evaluateAt sets the moments with one index to the network's at a time, and holds them to what is known.
func (f *forecast) evaluateAt(moments statistics.Moments, index int, time float64) {
	f.input.setConstants(0, placeTime(f.c, time))
	f.input.setConstants(1, f.view.inputs...)
	f.evaluate()
	for field, own := range f.view.fields {
		mean, rms := moments.Mean.At(index, field), moments.RMS.At(index, field)
		parity := f.Frame.Fields[field].Parity
		f.onLine(rms, 2*field+1, parity*parity)
		floats.Mul(rms, own.gain)
		floats.Scale(rmsUnit*f.Uncertainty.rmsGain(field), rms)
		positive.clamp(rms)
		if !f.Frame.Fields[field].HasMean {
			continue
		}
		f.onLine(mean, 2*field, parity)
		floats.Mul(mean, own.gain)
		floats.Add(mean, own.base)
		own.clamp(mean)
		if !f.Frame.Unbudgeted {
			missing := func() float64 { return own.missing(f.c, mean, f.c.Initial()[field], time) }
			own.conserve(mean, rms, missing, own.unit)
		}
	}
}

var positive = bounds{high: unbounded.high}

// onLine interpolates an output to the case's nodes. With a parity, the lower half mirrors the upper.
func (f *forecast) onLine(profile []float64, channel int, parity model.Parity) {
	if parity == model.Uneven {
		interpolate(profile, f.fromNodes, f.output.channel(channel))
		return
	}
	middle := len(profile) / 2
	interpolate(profile[middle:], f.fromNodes[middle:], f.output.channel(channel))
	if parity == model.Odd && len(profile)%2 == 1 {
		profile[middle] = 0
	}
	for j := range middle {
		profile[j] = float64(parity) * profile[len(profile)-1-j]
	}
}

// between interpolates in time. That keeps the budgets, which are linear in it.
func (f *forecast) between(moments statistics.Moments, index int, atKnots statistics.Moments, s cubic.Stencil) {
	for field, own := range f.view.fields {
		parity := f.Frame.Fields[field].Parity
		blend(moments.RMS.At(index, field), atKnots.RMS.Fields[field], s, positive, parity != model.Uneven)
		if f.Frame.Fields[field].HasMean {
			blend(moments.Mean.At(index, field), atKnots.Mean.Fields[field], s, own.bounds, parity == model.Even)
		}
	}
}

// blend sets a profile from four of the rows of values, [time, y]. Most of a prediction's time goes here.
func blend(profile, values []float64, s cubic.Stencil, within bounds, isEven bool) {
	points, computed := len(profile), profile
	if isEven {
		computed = profile[:(points+1)/2]
	}
	row := func(i int) []float64 { return values[s.Nodes[i]*points:][:len(computed)] }
	a, b, c, d := row(0), row(1), row(2), row(3)
	// Differences from one row keep a value that never changes, such as a wall's, exact.
	wb, wc, wd := s.Weights[1], s.Weights[2], s.Weights[3]
	for j := range computed {
		computed[j] = within.hold(a[j] + wb*(b[j]-a[j]) + wc*(c[j]-a[j]) + wd*(d[j]-a[j]))
	}
	mirrored := profile[len(computed):]
	copy(mirrored, computed)
	slices.Reverse(mirrored)
}
