package solver

import (
	"errors"
	"math"

	"eddyline/solver/adaptive"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/solver/uniform"
)

// engine is what a runner needs of either, beyond an advancer and an eddy source.
type engine interface {
	Reset(stream Stream, index int)
	// Begin starts from the initial state or, unless that is nil, from the last one of an earlier case.
	Begin(last *model.State)
	Last() *model.State
	// Stride is the number of steps between two places where a realization can pause.
	Stride() int
	// AppendState adds what the engine holds at such a place, beyond its draws and the line.
	AppendState(numbers []float64) []float64
	Restore(step int, numbers []float64) error
}

// NewRunner returns a runner that advances with advancer: p.Euler() for the solver itself. An adaptive
// case has no use for one, as its engine advances and stirs the line at once.
func (p *Plan) NewRunner(advancer Advancer) *Runner {
	line := p.NewLine()
	r := &Runner{run: run{plan: p, line: line}}
	if p.IsAdaptive() {
		cells := adaptive.NewEngine(p.Setup, line)
		r.engine, r.draws, r.advancer, r.eddies = cells, &cells.Draws, cells, noEddies{}
	} else {
		sampler := uniform.NewSampler(p.Setup, advancer.Horizon())
		r.engine, r.draws, r.advancer, r.eddies = onNodes{sampler, p, line}, &sampler.Draws, advancer, sampler
	}
	r.averager = statistics.NewAverager(p.Setup, line)
	if p.earlier != nil {
		r.earlier = p.earlier.NewRunner(p.earlier.Euler())
	}
	return r
}

type noEddies struct{}

func (noEddies) Stir(*Line, int) int { return math.MaxInt }

// onNodes is the uniform engine, whose whole state is the line.
type onNodes struct {
	*uniform.Sampler
	plan *Plan
	line *Line
}

func (n onNodes) Begin(last *model.State) { n.plan.setNodes(n.line, last) }

func (n onNodes) Last() *model.State {
	y := n.plan.Y()
	return &model.State{Names: n.plan.Fields(), Y: y, Faces: model.FacesAround(y), Fields: n.line.Fields, Pressure: 1}
}

// Stride ends where the sampler's bounds expire, as it then keeps nothing but its generator.
func (n onNodes) Stride() int { return 8 * n.Horizon() }

func (onNodes) AppendState(numbers []float64) []float64 { return numbers }

func (onNodes) Restore(_ int, numbers []float64) error {
	if len(numbers) > 0 {
		return errOtherCase
	}
	return nil
}

var errOtherCase = errors.New("it is not a state of this case")
