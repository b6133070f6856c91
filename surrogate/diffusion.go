package surrogate

import (
	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
)

// The kind Diffusion maps a state to what diffusion alone does to it in one interval.

func (m *Model) diffusionTask(set TrainingSet, options Options) (task, error) {
	first := set.Cases[0].Planned()
	fields, states := first.Components, first.Snapshots+1
	state, later := solver.NewLine(fields, first.Points), solver.NewLine(fields, first.Points)
	curvature := make([]float64, first.Points)

	t := task{samples: len(set.Cases) * set.Realizations * states, targets: 2*fields + 1, loss: physicsLoss(options.ResidualWeight)}
	t.fill = func(d draw, input, target sample) error {
		c, at := set.locate(d.index, set.Realizations, states)
		if err := set.read(state.Fields, at); err != nil {
			return err
		}
		m.setDiffusionInput(input, c, state.Fields)
		later.Set(state.Fields)
		c.Euler().Advance(later, c.Steps)
		for field, profile := range state.Fields {
			floats.Sub(later.Fields[field], profile)
			target.setScaled(field, later.Fields[field], m.Increment)
			secondDifference(curvature, profile)
			target.setScaled(fields+field, curvature, m.Increment/intervalLength(c))
		}
		target.setConstants(2*fields, intervalLength(c))
		return nil
	}
	return t, m.fitScales(t, fields)
}

// intervalLength is ν·Δt/Δy².
func intervalLength(c Case) float64 { return c.Euler().R * float64(c.Steps) }

// secondDifference writes u[j−1] − 2u[j] + u[j+1], with zero flux through the ends.
func secondDifference(dst, u []float64) {
	inflow := 0.0
	for j, right := range u[1:] {
		outflow := right - u[j]
		dst[j], inflow = outflow-inflow, outflow
	}
	dst[len(u)-1] = -inflow
}

func (m *Model) setDiffusionInput(input sample, c Case, state [][]float64) {
	for field, profile := range state {
		input.setScaled(field, profile, m.Velocity)
	}
	input.setConstants(len(state), intervalLength(c))
}

// intervalDiffuser is the advancer that takes a whole interval at a time.
type intervalDiffuser struct {
	*Operator
	c Case
}

func (a intervalDiffuser) Advance(line *solver.Line, _ int) {
	a.setDiffusionInput(a.input, a.c, line.Fields)
	a.addIncrements(line)
}

func (intervalDiffuser) Horizon() int { return 1 }

// lateEddies follows each interval's advance with the eddies of that interval.
type lateEddies struct {
	solver.Advancer
	replay *solver.Replay
	step   int
}

func (a *lateEddies) Advance(line *solver.Line, steps int) {
	a.Advancer.Advance(line, steps)
	a.step += steps
	a.replay.Stir(line, a.step-1)
}

// Advancer returns the learned diffusion of a model that [Kind.NeedsEddies]. That of a Hybrid
// may be given to [solver.Plan.NewRunner], to make new realizations.
func (o *Operator) Advancer(c Case) solver.Advancer {
	if o.Kind == Hybrid {
		return &hybridDiffuser{o, c.Euler().R, c.Flow.Scale(), make([]float64, c.Points)}
	}
	return intervalDiffuser{o, c}
}

// Replay follows an eddy log as a model of that kind does, advancing with the model's
// [Operator.Advancer] or, for comparison, with exact diffusion.
func (k Kind) Replay(c Case, advancer solver.Advancer, log []solver.Eddy) (Trajectory, error) {
	replay, err := c.NewReplay(log)
	if err != nil {
		return Trajectory{}, err
	}
	if k == Diffusion {
		return record(c.Plan, &lateEddies{Advancer: advancer, replay: replay}, &solver.Replay{}), nil
	}
	return record(c.Plan, advancer, replay), nil
}
