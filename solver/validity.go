package solver

import (
	"fmt"
	"math"
	"slices"
)

// Status says whether a case's result can be trusted. The numbers are stored in files.
type Status int

// The statuses. docs/model.md gives the tests behind them.
const (
	Valid Status = iota
	Unresolved
	NotFlatAtEnds
	EddiesAtGridScale
	ReachedEnds
	EddyTooLong
	Overflowed
)

// StatusNames is the name of each status, in order.
var StatusNames = []string{
	"valid", "unresolved", "not_flat_at_ends", "eddies_at_grid_scale", "reached_ends", "eddy_too_long", "overflowed",
}

// Fault is the reason why a case is invalid.
type Fault struct {
	Status Status
	Reason string // what was found, and the setting to change
}

func fault(status Status, format string, arguments ...any) Fault {
	return Fault{status, fmt.Sprintf(format, arguments...)}
}

const fewestSpacings = 25

const longerLine = "raise grid.length, and grid.points with it"

// Unfit applies the tests that need no realization. A valid case gives the zero Fault.
func (p *Plan) Unfit() Fault {
	if spacings := p.Flow.Thickness() / p.Spacing(); spacings < fewestSpacings*(1-1e-9) {
		found := fmt.Sprintf("its width spans %.3g spacings and needs %d", spacings, fewestSpacings)
		if channel, ok := p.Flow.(Channel); ok {
			found = fmt.Sprintf("its spacing is %.3g wall units, over the limit of 1.25", p.Spacing()*channel.ReTau)
		}
		return fault(Unresolved, "the grid cannot resolve the flow: %s; raise grid.points to %.0f or more",
			found, math.Ceil(fewestSpacings*p.Length/p.Flow.Thickness()-1e-9)+1)
	} else if p.Walls() {
		return Fault{}
	}
	u := p.initial[0]
	for _, end := range p.ends(u) {
		if spread(end) > 1e-3*spread(u) || spread(u) < 1e-3*p.Flow.Scale() {
			return fault(NotFlatAtEnds, "the line cannot hold the flow: the initial profile is not flat at its ends; "+
				"%s, or make the flow narrower", longerLine)
		}
	}
	return Fault{}
}

// Unfit applies the tests that judge a whole ensemble. A valid one gives the zero Fault.
func (s *Sums) Unfit() Fault {
	if s.Count(Overflows) > 0 {
		return fault(Overflowed, "a value passed the most that the statistics can hold, which is %g for a velocity", 0x1p31/s.scales[0])
	} else if s.plan.Walls() { // the other tests are for free flows
		return Fault{}
	}
	if all, smallest := s.Count(Eddies), s.Count(SmallestEddies); all >= 100 && 10*smallest > 3*all {
		return fault(EddiesAtGridScale, "%.0f%% of the eddies have the smallest size that the grid allows, and the "+
			"limit is 30%%; raise grid.points or flow.viscosity", 100*float64(smallest)/float64(all))
	}
	mean := make([]float64, s.plan.Points)
	s.Mean(mean, s.plan.Snapshots, 0)
	initialEnds := s.plan.ends(s.plan.initial[0])
	for side, end := range s.plan.ends(mean) {
		moved := 0.0
		for j := range end {
			moved += math.Abs(end[j]-initialEnds[side][j]) / float64(len(end))
		}
		if moved > 0.02*spread(mean) {
			return fault(ReachedEnds, "the flow reached an end of the line: the mean there moved by %.2g m/s, over "+
				"2%% of its range; %s, or lower time.end", moved, longerLine)
		}
	}
	if long := s.Count(LongEddies); long > 0 {
		return fault(EddyTooLong, "%d eddies are longer than half the line; %s, or lower time.end", long, longerLine)
	}
	return Fault{}
}

// ends returns the outer 5% of a profile on each side.
func (p *Plan) ends(u []float64) [2][]float64 {
	n := max(2, p.Points/20)
	return [2][]float64{u[:n], u[len(u)-n:]}
}

func spread(u []float64) float64 { return slices.Max(u) - slices.Min(u) }
