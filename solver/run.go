package solver

import (
	"context"
	"math"

	"eddyline/solver/model"
	"eddyline/solver/statistics"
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

// Run takes a line from [Plan.NewLine] from the initial state to the end time. The case must not be
// adaptive, nor may that of [Plan.Record] or [Plan.Replay].
func (p *Plan) Run(line *Line, advancer Advancer, eddies EddySource, observe Observer) {
	r := run{plan: p, line: line, advancer: advancer, eddies: eddies}
	p.setNodes(line, nil)
	r.begin(observe)
	r.steps(observe, 0, p.TotalSteps())
}

// Record is Run on a new line, and returns its snapshots.
func (p *Plan) Record(advancer Advancer, eddies EddySource) statistics.Trajectory {
	t := statistics.NewTrajectory(p.Case, p.Snapshots+1)
	p.Run(p.NewLine(), advancer, eddies, t.Observe)
	return t
}

// Replay follows the eddy log of the realization with that index, with exact diffusion, until the end
// time or until ctx is cancelled.
func (p *Plan) Replay(ctx context.Context, index int, log []Eddy, observe Observer) error {
	const stride = 64 // steps between two looks at ctx
	replay, err := p.NewReplay(log)
	if err != nil {
		return err
	}
	last := p.lastStateBefore(ctx, index)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r := run{plan: p, line: p.NewLine(), advancer: p.Euler(), eddies: replay}
	p.setNodes(r.line, last)
	r.begin(observe)
	for step := 0; step < p.TotalSteps() && ctx.Err() == nil; step += stride {
		r.steps(observe, step, min(step+stride, p.TotalSteps()))
	}
	return ctx.Err()
}

// run is a line with all that moves it on.
type run struct {
	plan     *Plan
	line     *Line
	advancer Advancer
	eddies   EddySource
	averager *statistics.Averager // nil if it takes no time averages
}

// begin takes a line that holds the first state.
func (r *run) begin(observe Observer) {
	r.line.ClearAccounts()
	clear(r.line.Sampled)
	observe(0, r.line)
}

// steps takes those in [from, to). It is the only time loop.
func (r *run) steps(observe Observer, from, to int) {
	nextEddy := from
	for step := from; step < to; {
		snapshot := step/r.plan.Steps + 1
		nextSnapshot, nextSample := snapshot*r.plan.Steps, math.MaxInt
		if r.averager != nil {
			nextSample = r.averager.NextSample(step)
		}
		end := min(nextSnapshot, nextSample, to)
		for step < end {
			if step == nextEddy {
				nextEddy = r.eddies.Stir(r.line, step)
			}
			steps := min(nextEddy, end) - step
			r.advancer.Advance(r.line, steps)
			step += steps
		}
		if step == nextSample {
			r.averager.Sample(r.line)
		}
		if step == nextSnapshot {
			observe(snapshot, r.line)
			r.line.ClearAccounts()
		}
	}
}

// Runner makes realizations of one case, one at a time, and reuses its memory.
type Runner struct {
	run
	engine  engine
	draws   *model.Draws
	earlier *Runner // of Case.After
}

func (r *Runner) reset(stream Stream, index int) {
	r.engine.Reset(stream, index)
	r.line.Index = index
}

// Realize computes the realization of stream with that index. It returns the eddy log, which the
// next call overwrites.
func (r *Runner) Realize(stream Stream, index int, observe Observer) []Eddy {
	var last *model.State
	if r.earlier != nil {
		r.earlier.Realize(r.plan.After.Stream, index, func(int, *Line) {})
		last = r.earlier.engine.Last()
	}
	r.reset(stream, index)
	r.engine.Begin(last)
	r.begin(observe)
	r.steps(observe, 0, r.plan.TotalSteps())
	return r.draws.Log
}
