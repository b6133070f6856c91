package uniform

import (
	"math"
	"math/rand/v2"

	"eddyline/solver/model"
)

// SamplerVersion changes whenever the same stream would give other realizations.
const SamplerVersion = 1

// Sampler is the eddy source that draws the model's Poisson process exactly, by thinning.
//
// Candidates arrive at the rate of an upper bound (see bounds.go). Each carries a mark, uniform
// between zero and the bound on its √(q² − Z·ν²/ℓ²), and becomes an eddy if the true value
// exceeds the mark.
type Sampler struct {
	model.Draws

	stirrer
	setup     *model.Setup
	bounds    *bounds
	horizon   int
	from, to  int     // the nodes that eddies may cover
	headStart float64 // of β·t

	random *rand.Rand
	expiry int // the first step for which the bounds do not hold
	queue  [batch]candidate
	clocks [batch]float64 // the times of the queued candidates, in steps
	next   int            // the first of them not yet tried
}

// NewSampler returns a sampler for a line whose advancer has that horizon.
func NewSampler(setup *model.Setup, horizon int) *Sampler {
	s := &Sampler{
		stirrer: newStirrer(setup.Case),
		setup:   setup,
		bounds:  newBounds(setup),
		horizon: min(horizon, maxHorizon),
	}
	s.from, s.to = setup.StirredNodes()
	s.headStart = setup.HeadStart()
	s.random = rand.New(&s.Generator)
	return s
}

// Reset begins the realization of a stream with that index.
func (s *Sampler) Reset(stream model.Stream, index int) {
	s.Draws.Reset(stream, index)
	s.expiry = 0
}

// Horizon is the number of steps after which the bounds expire. At each multiple of it the
// sampler's whole state is its Log and its Generator.
func (s *Sampler) Horizon() int { return s.horizon }

// Stir tries every candidate that falls in the step.
func (s *Sampler) Stir(line *model.Line, step int) int {
	if step >= s.expiry {
		s.expiry = step + s.horizon
		s.bounds.rebuild(line, s.headStart+s.setup.Beta*float64(s.expiry)*s.setup.TimeStep)
		s.draw(float64(step))
	}
	for s.clocks[s.next] < float64(step+1) {
		clock := s.clocks[s.next]
		stirred := s.try(line, &s.queue[s.next], step, clock*s.setup.TimeStep)
		s.next++
		if stirred || s.next == batch {
			s.draw(clock)
		}
	}
	return int(min(s.clocks[s.next], float64(s.expiry)))
}

// draw fills the queue with the first candidates after a time, in steps. A Poisson process has
// no memory, so those drawn under older bounds are simply dropped.
func (s *Sampler) draw(after float64) {
	s.next = 0
	if s.bounds.rate == 0 {
		s.clocks[0] = math.Inf(1)
		return
	}
	s.bounds.draw(&s.queue, &s.Generator)
	meanWait := 1 / s.bounds.rate
	for k := range s.clocks {
		after += s.random.ExpFloat64() * meanWait
		s.clocks[k] = after
	}
}

// try judges a candidate, and applies it if it is an eddy.
func (s *Sampler) try(line *model.Line, c *candidate, step int, time float64) bool {
	start, size := c.start, c.nodes
	if start < s.from || start+size > s.to {
		return false
	}
	var p projections
	q2 := p.project(line, start, size)
	if q2-c.Viscous <= c.mark*c.mark || c.Suppressed(q2, s.headStart+s.setup.Beta*time) {
		return false
	}

	eddy := model.Eddy{Time: time, Step: step, Start: start, Size: size}
	for i := range line.Components {
		eddy.Signs[i] = model.Sign(p[i], q2, &s.Generator)
	}
	s.apply(line, &eddy, &p, q2)
	s.Log = append(s.Log, eddy)
	s.bounds.cover(line, start, start+size-1)
	return true
}
