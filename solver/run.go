package solver

import (
	"context"

	"eddyline/solver/statistics"
	"eddyline/solver/uniform"
)

// Advancer moves a line through time between eddies: [uniform.Euler], or a learned operator.
type Advancer interface {
	// Advance moves the line on by that many Euler steps.
	Advance(line *Line, steps int)
	// Horizon is the number of successive steps over which a bound on eddy rates holds. Above 1
	// it promises that values and differences are weighted means of those one node away,
	// apart from the sources.
	Horizon() int
}

// EddySource stirs a line: a [uniform.Sampler] or a [uniform.Replay].
type EddySource interface {
	// Stir applies the eddies of one Euler step, and returns the next step that may have some.
	// It is first called for step 0.
	Stir(line *Line, step int) (next int)
}

// Observer is shown the line at each snapshot, from 0. It must not change or keep it.
type Observer func(snapshot int, line *Line)

// Run takes a line from [Plan.NewLine] from the initial state to the end time.
func (p *Plan) Run(line *Line, advancer Advancer, eddies EddySource, observe Observer) {
	p.begin(line, observe)
	p.runSteps(line, advancer, eddies, observe, 0, p.TotalSteps())
}

// Record is Run on a new line, and returns its snapshots.
func (p *Plan) Record(advancer Advancer, eddies EddySource) statistics.Trajectory {
	t := statistics.NewTrajectory(p.Case, p.Snapshots+1)
	p.Run(p.NewLine(), advancer, eddies, t.Observe)
	return t
}

// Replay follows an eddy log with exact diffusion, until the end time or until ctx is cancelled.
func (p *Plan) Replay(ctx context.Context, log []Eddy, observe Observer) error {
	const stride = 64 // steps between two looks at ctx
	replay, err := p.NewReplay(log)
	if err != nil {
		return err
	}
	line, euler := p.NewLine(), p.Euler()
	p.begin(line, observe)
	for step := 0; step < p.TotalSteps() && ctx.Err() == nil; step += stride {
		p.runSteps(line, euler, replay, observe, step, min(step+stride, p.TotalSteps()))
	}
	return ctx.Err()
}

func (p *Plan) begin(line *Line, observe Observer) {
	line.Set(p.Initial())
	line.ClearAccounts()
	observe(0, line)
}

// runSteps takes the steps in [from, to). It is the only time loop.
func (p *Plan) runSteps(line *Line, advancer Advancer, eddies EddySource, observe Observer, from, to int) {
	nextEddy := from
	for step := from; step < to; {
		snapshot := step/p.Steps + 1
		end := min(snapshot*p.Steps, to)
		for step < end {
			if step == nextEddy {
				nextEddy = eddies.Stir(line, step)
			}
			steps := min(nextEddy, end) - step
			advancer.Advance(line, steps)
			step += steps
		}
		if step == snapshot*p.Steps {
			observe(snapshot, line)
			line.ClearAccounts()
		}
	}
}

// Runner makes realizations of one case, one at a time and without allocating.
type Runner struct {
	plan     *Plan
	line     *Line
	advancer Advancer
	sampler  *uniform.Sampler
}

// NewRunner returns a runner that advances with advancer: p.Euler() for the solver itself.
func (p *Plan) NewRunner(advancer Advancer) *Runner {
	sampler := uniform.NewSampler(p.Setup, advancer.Horizon())
	return &Runner{plan: p, line: p.NewLine(), advancer: advancer, sampler: sampler}
}

// Realize computes the realization of stream with that index. It returns the eddy log, which the
// next call overwrites.
func (r *Runner) Realize(stream Stream, index int, observe Observer) []Eddy {
	r.sampler.Reset(stream, index)
	r.plan.Run(r.line, r.advancer, r.sampler, observe)
	return r.sampler.Log
}
