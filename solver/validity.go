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

const longerLine = "raise grid.length, and grid.points with it"

// Unfit applies the tests that need no realization. A valid case gives the zero Fault.
func (p *Plan) Unfit() Fault {
	const fewestNodes = 25
	if nodes := p.Flow.Thickness() / p.Spacing(); nodes < fewestNodes*(1-1e-9) {
		return fault(Unresolved, "the grid cannot resolve the flow: its width spans %.3g spacings and needs %d; "+
			"raise grid.points to %.0f or more, or raise flow.width",
			nodes, fewestNodes, math.Ceil(fewestNodes*p.Length/p.Flow.Thickness()-1e-9)+1)
	}
	u := p.initial[0]
	for _, end := range p.ends(u) {
		if spread(end) > 1e-3*spread(u) || spread(u) < 1e-3*p.Flow.Scale() {
			return fault(NotFlatAtEnds, "the line cannot hold the flow: the initial profile is not flat at its ends; "+
				"%s, or lower flow.width", longerLine)
		}
	}
	return Fault{}
}

// Unfit applies the tests that judge a whole ensemble. A valid one gives the zero Fault.
func (s *Sums) Unfit() Fault {
	if s.Count(Overflows) > 0 {
		return fault(Overflowed, "a velocity passed %g m/s, the most that the statistics can hold", 0x1p31/s.scale)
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
