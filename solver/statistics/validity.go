package statistics

import (
	"math"

	"eddyline/solver/model"
)

// The limits of the tests of an ensemble. Each is on a mean over the realizations, so that more
// of them never fail a sound case. docs/validation.md has the studies behind them.
const (
	mostSmallestEddies = 0.3   // of all eddies
	mostMoved          = 0.02  // of a mean's range, at an open end of the line
	mostLongEddies     = 0.025 // a realization
)

// Unfit applies the tests that judge a whole ensemble. Between two walls the tests before the run
// have said all, apart from failures and overflows.
func (s *Sums) Unfit() model.Fault {
	if len(s.setup.OpenSides()) == 0 {
		return model.FirstFault(s.stopped, s.overflowed)
	}
	return model.FirstFault(s.stopped, s.overflowed, s.eddiesAtGridScale, s.reachedEnds, s.eddiesTooLong)
}

func (s *Sums) overflowed() model.Fault {
	if s.Count(Overflows) == 0 {
		return model.Fault{}
	}
	return model.Faultf(model.Overflowed, "a value passed the most that the statistics can hold, "+
		"which is %g for a velocity", 0x1p31*s.Rounding.Steps[0])
}

func (s *Sums) eddiesAtGridScale() model.Fault {
	share := float64(s.Count(SmallestEddies)) / float64(s.Count(Eddies))
	if s.Count(Eddies) < 100 || share <= mostSmallestEddies {
		return model.Fault{}
	}
	return model.Faultf(model.EddiesAtGridScale, "%.1f%% of the eddies have the smallest size that the grid "+
		"allows, and the limit is %.0f%%; raise grid.points or flow.viscosity", 100*share, 100*mostSmallestEddies)
}

func (s *Sums) reachedEnds() model.Fault {
	for field, name := range s.setup.Fields() {
		moved := s.MovedAtEnds(field)
		if moved > mostMoved {
			return model.Faultf(model.ReachedEnds, "%s reached an end of the line: its mean there moved by %.2g%% "+
				"of its range, and the limit is %.0f%%; %s, or lower time.end",
				name, 100*moved, 100*mostMoved, model.LongerLine)
		}
	}
	return model.Fault{}
}

// MovedAtEnds is how far a field's last mean is from its initial values at an open end, as a share
// of that mean's range. What its sources have added does not count, and neither does an end that
// has a condition of its own.
func (s *Sums) MovedAtEnds(field int) float64 {
	setup, f := s.setup, s.setup.Field(field)
	initial := setup.Initial()[field]
	if !f.IsVelocity && !f.HasWall() && model.Spread(initial) == 0 {
		return 0 // it stays flat
	}
	mean := make([]float64, setup.Points)
	s.Mean(mean, setup.Snapshots, field)
	added, most := f.SourceRate()*(setup.Elapsed()+setup.End), 0.0
	for _, side := range setup.OpenSides() {
		if f.Ends[side].Kind != model.Closed {
			continue
		}
		before, after := model.Margin(initial, side), model.Margin(mean, side)
		moved := 0.0
		for j := range after {
			moved += math.Abs(after[j]-before[j]-added) / float64(len(after))
		}
		most = max(most, moved)
	}

	span := model.Spread(mean)
	if f.IsVelocity { // the range of v or w may be only noise
		s.Mean(mean, setup.Snapshots, 0)
		span = max(span, model.Spread(mean))
	}
	return most / span
}

// eddiesTooLong allows for chance, as one such eddy in a small ensemble says little of their rate.
func (s *Sums) eddiesTooLong() model.Fault {
	long, realizations := float64(s.Count(LongEddies)), float64(s.Count(Realizations))
	allowed := mostLongEddies * realizations
	if long <= allowed+2*math.Sqrt(allowed)+1 {
		return model.Fault{}
	}
	return model.Faultf(model.EddyTooLong, "%.2g eddies a realization are longer than half the line, and the "+
		"limit is %g; %s, or lower time.end", long/realizations, mostLongEddies, model.LongerLine)
}
