package kinds

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/solver/uniform"
	"eddyline/surrogate/score"
)

// Diffusion is the article's scenario 3: what diffusion alone does to a state in one interval. The
// interval's recorded eddies are applied after it.
const Diffusion Kind = "diffusion"

func init() {
	defaults := ArticlesDefaults()
	defaults.Realizations, defaults.Epochs, defaults.LearningRate, defaults.ResidualWeight = 10, 20, 4e-3, 0.1
	specs[Diffusion] = Spec{
		Defaults:     defaults,
		Keys:         []string{RealizationsKey, ValidationKey, ResidualKey},
		NeedsOwnGrid: true,
		// The inputs are the fields and the interval's length, and the outputs the fields' increments.
		shape:    func(m *Model, c Case) { m.setShape(c.Points, c.Components+1, c.Components) },
		task:     diffusionTask,
		advancer: func(o *Operator, c Case) solver.Advancer { return intervalDiffuser{Operator: o, c: c} },
		replay: func(c Case, advancer solver.Advancer, eddies solver.EddySource) statistics.Trajectory {
			return c.Record(&lateEddies{Advancer: advancer, replay: eddies}, &uniform.Replay{})
		},
		Trials:      func(x *Examination) []Trial { return replayTrials(x, withAndWithoutSigns) },
		Evaluations: func(s Size) float64 { return 2 * s.Cases * s.Realizations * s.Snapshots },
	}
}

// withAndWithoutSigns adds the article's way to follow a log, which recomputes each eddy's signs.
func withAndWithoutSigns(recorded []solver.Eddy) map[string][]solver.Eddy {
	unsigned := slices.Clone(recorded)
	for i := range unsigned {
		clear(unsigned[i].Signs[:])
	}
	return map[string][]solver.Eddy{"": recorded, score.RecomputedSigns: unsigned}
}

func diffusionTask(m *Model, set TrainingSet, recipe Recipe) (Task, error) {
	first := set.Cases[0].Planned()
	fields, states := first.Components, first.Snapshots+1
	state, later := model.NewLine(fields, first.Points), model.NewLine(fields, first.Points)
	curvature := make([]float64, first.Points)

	t := Task{
		Samples: len(set.Cases) * set.Realizations * states, Targets: 2*fields + 1, Loss: physicsLoss(recipe.ResidualWeight),
	}
	t.Fill = func(d Draw, input, target Sample) error {
		c, at := set.locate(d.Index, set.Realizations, states)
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

func (m *Model) setDiffusionInput(input Sample, c Case, state [][]float64) {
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
	replay solver.EddySource
	step   int
}

func (a *lateEddies) Advance(line *solver.Line, steps int) {
	a.Advancer.Advance(line, steps)
	a.step += steps
	a.replay.Stir(line, a.step-1)
}
