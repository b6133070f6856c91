package solver

import "math"

// The limits of the tests of an ensemble. Each is on a mean over the realizations, so that more
// of them never fail a sound case. docs/validation.md has the studies behind them.
const (
	mostSmallestEddies = 0.3   // of all eddies
	mostMoved          = 0.02  // of a mean's range, at an end of the line
	mostLongEddies     = 0.025 // a realization
)

// Unfit applies the tests that judge a whole ensemble. A valid one gives the zero Fault.
func (s *Sums) Unfit() Fault {
	if s.plan.Walls() { // the other tests are for free flows
		return s.overflowed()
	}
	return firstFault(s.overflowed, s.eddiesAtGridScale, s.reachedEnds, s.eddiesTooLong)
}

func (s *Sums) overflowed() Fault {
	if s.Count(Overflows) == 0 {
		return Fault{}
	}
	return fault(Overflowed, "a value passed the most that the statistics can hold, which is %g for a velocity",
		0x1p31*s.Rounding.Steps[0])
}

func (s *Sums) eddiesAtGridScale() Fault {
	share := float64(s.Count(SmallestEddies)) / float64(s.Count(Eddies))
	if s.Count(Eddies) < 100 || share <= mostSmallestEddies {
		return Fault{}
	}
	return fault(EddiesAtGridScale, "%.1f%% of the eddies have the smallest size that the grid allows, and the "+
		"limit is %.0f%%; raise grid.points or flow.viscosity", 100*share, 100*mostSmallestEddies)
}

func (s *Sums) reachedEnds() Fault {
	for field, name := range s.plan.Fields() {
		if moved := s.movedAtEnds(field); moved > mostMoved {
			return fault(ReachedEnds, "%s reached an end of the line: its mean there moved by %.2g%% of its range, and "+
				"the limit is %.0f%%; %s, or lower time.end", name, 100*moved, 100*mostMoved, longerLine)
		}
	}
	return Fault{}
}

// movedAtEnds is how far a field's last mean is from its initial values at an end, as a share of
// that mean's range. The range of u stands for all velocities, whose own may be only noise.
func (s *Sums) movedAtEnds(field int) float64 {
	p := s.plan
	if p.span(field) == 0 {
		return 0
	}
	mean := make([]float64, p.Points)
	s.Mean(mean, p.Snapshots, field)
	most, initialEnds := 0.0, p.ends(p.initial[field])
	for side, end := range p.ends(mean) {
		moved := 0.0
		for j := range end {
			moved += math.Abs(end[j]-initialEnds[side][j]) / float64(len(end))
		}
		most = max(most, moved)
	}
	span := spread(mean)
	if field < p.Components {
		s.Mean(mean, p.Snapshots, 0)
		span = max(span, spread(mean))
	}
	return most / span
}

// eddiesTooLong allows for chance, as one such eddy in a small ensemble says little of their rate.
func (s *Sums) eddiesTooLong() Fault {
	long, realizations := float64(s.Count(LongEddies)), float64(s.Count(Realizations))
	allowed := mostLongEddies * realizations
	if long <= allowed+2*math.Sqrt(allowed)+1 {
		return Fault{}
	}
	return fault(EddyTooLong, "%.2g eddies a realization are longer than half the line, and the limit is %g; "+
		"%s, or lower time.end", long/realizations, mostLongEddies, longerLine)
}
