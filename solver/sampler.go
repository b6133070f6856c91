package solver

import (
	"math"
	"math/rand/v2"
)

// Sampler is the eddy source that draws the model's Poisson process exactly, by thinning.
//
// Candidates arrive at the rate of an upper bound (see bounds.go). Each carries a mark, uniform
// between zero and the bound on its √(q² − Z·ν²/ℓ²), and becomes an eddy if the true value
// exceeds the mark.
type Sampler struct {
	stirrer
	plan     *Plan
	bounds   *bounds
	horizon  int
	from, to int // the nodes that eddies may cover

	generator rand.PCG
	random    *rand.Rand
	expiry    int // the first step for which the bounds do not hold
	queue     [batch]candidate
	clocks    [batch]float64 // the times of the queued candidates, in steps
	next      int            // the first of them not yet tried
	log       []Eddy
}

func newSampler(p *Plan, horizon int) *Sampler {
	s := &Sampler{stirrer: newStirrer(p.Case), plan: p, bounds: newBounds(p), horizon: min(horizon, maxHorizon)}
	s.from, s.to = p.stirredNodes()
	s.random = rand.New(&s.generator)
	return s
}

func (s *Sampler) reset(stream Stream, index int) {
	stream.start(&s.generator, index)
	s.expiry, s.log = 0, s.log[:0]
}

// Stir tries every candidate that falls in the step.
func (s *Sampler) Stir(line *Line, step int) int {
	if step >= s.expiry {
		s.expiry = step + s.horizon
		s.bounds.rebuild(line, s.plan.Beta*float64(s.expiry)*s.plan.TimeStep)
		s.draw(float64(step))
	}
	for s.clocks[s.next] < float64(step+1) {
		clock := s.clocks[s.next]
		stirred := s.try(line, &s.queue[s.next], step, clock*s.plan.TimeStep)
		if s.next++; stirred || s.next == batch {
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
	s.bounds.draw(&s.queue, &s.generator)
	meanWait := 1 / s.bounds.rate
	for k := range s.clocks {
		after += s.random.ExpFloat64() * meanWait
		s.clocks[k] = after
	}
}

// try judges a candidate, and applies it if it is an eddy.
func (s *Sampler) try(line *Line, c *candidate, step int, time float64) bool {
	start, size := c.start, c.nodes
	if start < s.from || start+size > s.to {
		return false
	}
	var p projections
	q2 := p.project(line, start, size)
	if q2-c.viscous <= c.mark*c.mark || c.length >= s.plan.Beta*time*math.Sqrt(q2) {
		return false
	}

	eddy := Eddy{Time: time, Step: step, Start: start, Size: size}
	for i := range line.components {
		positive := p[i] > 0
		if p[i]*p[i] <= 1e-18*q2 { // v starts at zero, and a fixed sign would give it a false mean
			positive = s.generator.Uint64()&1 == 0
		}
		if eddy.Signs[i] = -1; positive {
			eddy.Signs[i] = 1
		}
	}
	s.apply(line, &eddy, &p, q2)
	s.log = append(s.log, eddy)
	s.bounds.cover(line, start, start+size-1)
	return true
}
