package solver

import (
	"context"

	"eddyline/solver/model"
)

// A case that goes on from an earlier one computes that one's realization again, to its end. So it
// needs no stored state, and every realization has a start of its own.

// newEarlierPlan gathers nothing, as only its last state is wanted.
func newEarlierPlan(c Case) (*Plan, error) {
	c.Diagnostics, c.Gathering, c.SpinUp = false, model.Gathering{}, 0
	return NewPlan(c)
}

// earlierSteps is the number of steps that come before the case's own.
func (p *Plan) earlierSteps() int {
	if p.earlier == nil {
		return 0
	}
	return p.earlier.AllSteps()
}

// AllSteps is the number of steps of a realization, with those of any earlier cases.
func (p *Plan) AllSteps() int { return p.earlierSteps() + p.TotalSteps() }

// setNodes gives a line the initial state or, unless that is nil, the earlier case's last one. A field
// that the earlier case lacks keeps its own, and so does an end that holds a value.
func (p *Plan) setNodes(line *Line, last *model.State) {
	line.Set(p.Initial())
	if last == nil {
		return
	}
	for field, values := range line.Fields {
		profile, found := last.Profile(p.Field(field).Name)
		if !found {
			continue
		}
		for j, y := range p.Y() {
			values[j] = profile.At(y)
		}
		p.Field(field).Hold(values)
	}
}

// lastStateBefore computes the earlier case's realization of that index, if there is such a case.
func (p *Plan) lastStateBefore(ctx context.Context, index int) *model.State {
	if p.earlier == nil {
		return nil
	}
	runner := p.earlier.NewRunner(p.earlier.Euler())
	runner.NewFlight(p.After.Stream, index, nil).Fly(ctx)
	return runner.engine.Last()
}
