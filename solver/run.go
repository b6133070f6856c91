package solver

// Advancer moves a line through time between eddies: [Euler], or a learned operator.
type Advancer interface {
	// Advance moves the line on by that many Euler steps.
	Advance(line *Line, steps int)
	// Horizon is the number of successive steps over which a bound on eddy rates holds. Above 1
	// it promises that values and differences are weighted means of those one node away,
	// apart from the forcing.
	Horizon() int
}

// EddySource stirs a line: a [Sampler] or a [Replay].
type EddySource interface {
	// Stir applies the eddies of one Euler step, and returns the next step that may have some.
	// It is first called for step 0.
	Stir(line *Line, step int) (next int)
}

// Observer is shown the line at each snapshot, from 0. It must not change or keep it.
type Observer func(snapshot int, line *Line)

// TotalSteps is the number of Euler steps to the end time.
func (p *Plan) TotalSteps() int { return p.Steps * p.Snapshots }

// Run takes a line from [Plan.NewLine] from the initial state to the end time.
func (p *Plan) Run(line *Line, advancer Advancer, eddies EddySource, observe Observer) {
	p.begin(line, observe)
	p.runSteps(line, advancer, eddies, observe, 0, p.TotalSteps())
}

func (p *Plan) begin(line *Line, observe Observer) {
	line.Set(p.initial)
	line.clearAccounts()
	observe(0, line)
}

// runSteps takes the steps in [from, to). It is the only time loop.
func (p *Plan) runSteps(line *Line, advancer Advancer, eddies EddySource, observe Observer, from, to int) {
	next := from
	for step := from; step < to; {
		snapshot := step/p.Steps + 1
		for end := min(snapshot*p.Steps, to); step < end; {
			if step == next {
				next = eddies.Stir(line, step)
			}
			steps := min(next, end) - step
			advancer.Advance(line, steps)
			step += steps
		}
		if step == snapshot*p.Steps {
			observe(snapshot, line)
			line.clearAccounts()
		}
	}
}

// Runner makes realizations of one case, one at a time and without allocating.
type Runner struct {
	plan     *Plan
	line     *Line
	advancer Advancer
	sampler  *Sampler
}

// NewRunner returns a runner that advances with advancer: p.Euler() for the solver itself.
func (p *Plan) NewRunner(advancer Advancer) *Runner {
	return &Runner{p, p.NewLine(), advancer, newSampler(p, advancer.Horizon())}
}

// Realize computes the realization of stream with that index. It returns the eddy log, which the
// next call overwrites.
func (r *Runner) Realize(stream Stream, index int, observe Observer) []Eddy {
	r.sampler.reset(stream, index)
	r.plan.Run(r.line, r.advancer, r.sampler, observe)
	return r.sampler.log
}
