package solver

import (
	"fmt"
	"math"
)

// Replay is the eddy source that follows a log.
type Replay struct {
	stirrer
	pending []Eddy
}

// NewReplay checks that log could come from the case, and returns a source for one run.
func (p *Plan) NewReplay(log []Eddy) (*Replay, error) {
	step := 0
	from, to := p.stirredNodes()
	for i, eddy := range log {
		fits := eddy.Start >= from && eddy.Size >= smallestEddy && eddy.Size%3 == 0 && eddy.Size <= to-eddy.Start
		if !fits || eddy.Step < step || eddy.Step >= p.TotalSteps() {
			return nil, fmt.Errorf("eddy %d of the log is out of order or off the line: %+v", i, eddy)
		}
		step = eddy.Step
	}
	return &Replay{newStirrer(p.Case), log}, nil
}

// Stir applies the logged eddies up to and including that step.
func (r *Replay) Stir(line *Line, step int) int {
	for ; len(r.pending) > 0; r.pending = r.pending[1:] {
		eddy := &r.pending[0]
		if eddy.Step > step {
			return eddy.Step
		}
		var p projections
		q2 := p.project(line, eddy.Start, eddy.Size)
		r.apply(line, eddy, &p, q2)
	}
	return math.MaxInt
}

// Run follows the log with exact diffusion, for as long as goOn, which is asked every few steps,
// says yes.
func (r *Replay) Run(p *Plan, observe Observer, goOn func() bool) {
	const stride = 64
	line, euler := p.NewLine(), p.Euler()
	p.begin(line, observe)
	for step := 0; step < p.TotalSteps() && goOn(); step += stride {
		p.runSteps(line, euler, r, observe, step, min(step+stride, p.TotalSteps()))
	}
}
