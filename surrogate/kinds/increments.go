package kinds

import (
	"errors"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/solver/uniform"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/score"
)

// The kinds Realization and Mean map a snapshot to its increment over the next interval.

const (
	firstRolloutEpoch = 2   // from 0: before it the rollout is too poor to learn from
	rolloutPull       = 0.1 // the share of its distance from the data that a rollout should make up in a step
)

// isNotInTheState is false of the parameters that a network can read from the state itself.
func isNotInTheState(parameter string) bool { return parameter != "velocity" && parameter != "width" }

// incrementShape takes the fields, the time and the conditions, and gives the increments.
func incrementShape(m *Model, c Case) {
	m.setShape(c.Points, c.Components+1+len(m.conditions()), c.Components)
}

// incrementTask trains on pairs of successive snapshots of some series. A share of each batch starts
// from the model's own rollout instead, whose smooth states no realization shows.
func (m *Model) incrementTask(set TrainingSet, series []int, rolloutShare float64) (Task, error) {
	first := set.Cases[0].Planned()
	if rolloutShare > 0 && len(set.Cases) > 1 {
		return Task{}, errors.New("training.rollout_share needs a single training case")
	}
	state := model.NewLine(first.Components, first.Points).Fields
	change := model.NewLine(first.Components, first.Points).Fields
	var rollout statistics.Trajectory

	t := Task{
		Samples: len(set.Cases) * len(series) * first.Snapshots, Targets: first.Components, Loss: fno.SquaredError,
		Fresh: rolloutShare > 0,
	}
	t.Fill = func(d Draw, input, target Sample) error {
		c, at := set.locate(d.Index, len(series), first.Snapshots)
		at.Series = series[at.Series]
		next := at
		next.Snapshot++
		if err := errors.Join(set.read(state, at), set.read(change, next)); err != nil {
			return err
		}
		fromRollout := d.Epoch >= firstRolloutEpoch && d.Position < rolloutShare && isNear(rollout, at.Snapshot, state)
		for field := range state {
			floats.Sub(change[field], state[field])
			if fromRollout {
				own := rollout.At(at.Snapshot, field)
				floats.AddScaled(change[field], rolloutPull, state[field])
				floats.AddScaled(change[field], -rolloutPull, own)
				copy(state[field], own)
			}
			target.setScaled(field, change[field], m.Increment)
		}
		m.setIncrementInput(input, c, state, at.Snapshot)
		return nil
	}
	if rolloutShare > 0 {
		t.Refresh = func(o *Operator) { rollout = o.Rollout(first) }
	}
	return t, m.fitScales(t, first.Components)
}

// isNear is false for a rollout that has run away. One huge gradient from it would swell Adam's
// variance, and stall the rest of the training.
func isNear(rollout statistics.Trajectory, snapshot int, state [][]float64) bool {
	limit := floats.Norm(state[0], 2)
	for field, profile := range state {
		if !(score.Distance(rollout.At(snapshot, field), profile) < limit) {
			return false
		}
	}
	return true
}

func (m *Model) setIncrementInput(input Sample, c Case, state [][]float64, snapshot int) {
	for field, profile := range state {
		input.setScaled(field, profile, m.Velocity)
	}
	m.setIncrementConstants(input, len(state), c, snapshot)
}

// setIncrementConstants writes the time and the conditions, from the given channel on.
func (m *Model) setIncrementConstants(input Sample, from int, c Case, snapshot int) {
	input.setConstants(from, float64(snapshot)/float64(c.Snapshots))
	m.setConditions(input, from+1, c)
}

// incrementer is the advancer that takes a whole interval at a time.
type incrementer struct {
	*Operator
	c        Case
	snapshot int
}

func (a *incrementer) Advance(line *solver.Line, _ int) {
	a.setIncrementInput(a.input, a.c, line.Fields, a.snapshot)
	a.addIncrements(line)
	a.snapshot++
}

func (*incrementer) Horizon() int { return 1 }

// addIncrements evaluates the network, and adds its outputs to the fields.
func (o *Operator) addIncrements(line *solver.Line) {
	o.evaluate()
	for field, profile := range line.Fields {
		o.output.addTo(profile, field, o.Increment)
	}
}

func predictByRollout(o *Operator, c Case, _ []float64) statistics.Moments {
	return statistics.Moments{Mean: o.Rollout(c)}
}

// Rollout runs a model of kind Realization or Mean from the initial profile alone.
func (o *Operator) Rollout(c Case) statistics.Trajectory {
	if device, isDevice := o.predictor.(fno.Roller); isDevice {
		return o.rollOn(device, c)
	}
	return c.Record(&incrementer{Operator: o, c: c}, &uniform.Replay{})
}

// rollOn leaves the steps to a device, and adds up the increments that it returns.
func (o *Operator) rollOn(device fno.Roller, c Case) statistics.Trajectory {
	fields, constants := o.Network.Outputs, o.Network.Inputs-o.Network.Outputs
	rollout := fno.Rollout{
		Initial:   make([]float32, fields*c.Points),
		Constants: make([]float32, c.Snapshots*constants),
		Gain:      float32(o.Increment / o.Velocity),
		Outputs:   make([]float32, c.Snapshots*fields*c.Points),
	}
	for field, profile := range c.Initial() {
		Sample{rollout.Initial, c.Points}.setScaled(field, profile, o.Velocity)
	}
	for snapshot := range c.Snapshots {
		o.setIncrementConstants(Sample{rollout.Constants, 1}, snapshot*constants, c, snapshot)
	}
	o.compute(rollout.Outputs, func() error { return device.Roll(rollout) })

	t, increments := statistics.NewTrajectory(c.Case, c.Snapshots+1), Sample{rollout.Outputs, c.Points}
	for field, profile := range c.Initial() {
		copy(t.At(0, field), profile)
		for snapshot := range c.Snapshots {
			next := t.At(snapshot+1, field)
			copy(next, t.At(snapshot, field))
			increments.addTo(next, snapshot*fields+field, o.Increment)
		}
	}
	return t
}
