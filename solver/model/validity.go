package model

import (
	"math"
	"slices"
)

// The limits of the tests before a run. docs/validation.md has the studies behind them.
const (
	FewestSpacings = 25   // across the flow's width
	MostWallUnits  = 1.25 // in one spacing

	mostMisplaced       = 0.05 // of a scalar's amount, by putting its initial profile on the nodes
	mostBatchelorScales = 12   // in one spacing
	mostAtAWall         = 4    // of them, if the scalar passes through a wall
)

// LongerLine is the advice for a line that is too short.
const LongerLine = "raise grid.length, and grid.points with it"

// Unfit applies the tests that need no realization.
func (s *Setup) Unfit() Fault {
	if s.IsAdaptive() {
		return s.unevenEnds()
	}
	return FirstFault(s.unresolvedWalls, s.unresolvedFlow, s.unevenEnds, s.misplacedScalar, s.unresolvedScalar)
}

// OpenSides lists the sides without a wall. There the line stands for fluid that goes on for ever.
func (s *Setup) OpenSides() []int {
	return slices.DeleteFunc([]int{Lower, Upper}, s.HasWall)
}

// Margin returns the outer 5 % of a profile at one side.
func Margin(profile []float64, side int) []float64 {
	nodes := max(2, len(profile)/20)
	if side == Lower {
		return profile[:nodes]
	}
	return profile[len(profile)-nodes:]
}

// resolves reports whether the spacing is at most that.
func (s *Setup) resolves(spacing float64) bool { return s.Spacing() <= spacing*(1+1e-9) }

// pointsFor is the fewest points whose spacing is at most that.
func (s *Setup) pointsFor(spacing float64) float64 { return math.Ceil(s.Length/spacing-1e-9) + 1 }

func (s *Setup) unresolvedWalls() Fault {
	widest := MostWallUnits * s.WallUnit()
	if s.resolves(widest) {
		return Fault{}
	}
	return Faultf(Unresolved, "the grid cannot resolve the flow: its spacing is %.3g wall units, over the limit "+
		"of %g; raise grid.points to %.0f or more", s.Spacing()/s.WallUnit(), MostWallUnits, s.pointsFor(widest))
}

func (s *Setup) unresolvedFlow() Fault {
	width := s.Flow.Thickness()
	if s.resolves(width / FewestSpacings) {
		return Fault{}
	}
	return Faultf(Unresolved, "the grid cannot resolve the flow: its width spans %.3g spacings and needs %d; "+
		"raise grid.points to %.0f or more", width/s.Spacing(), FewestSpacings, s.pointsFor(width/FewestSpacings))
}

// unevenEnds judges the velocities. A scalar may slope to an open end, as it drives nothing.
func (s *Setup) unevenEnds() Fault {
	if !s.Walls() && Spread(s.initial[0]) == 0 {
		return Faultf(NotFlatAtEnds, "the line cannot hold the flow: the initial u is the same all along it; "+
			"give flow.profile a u that varies, or %s", LongerLine)
	}
	span := s.Span(0)
	for component, name := range VelocityNames[:s.Components] {
		for _, side := range s.OpenSides() {
			if Spread(Margin(s.initial[component], side)) > 1e-3*span {
				return Faultf(NotFlatAtEnds, "the line cannot hold the flow: the initial %s is not flat at its ends; "+
					"%s, or make the flow narrower", name, LongerLine)
			}
		}
	}
	return Fault{}
}

// misplacedScalar finds a scalar with details that fall between the nodes.
func (s *Setup) misplacedScalar() Fault {
	if len(s.Corners) == 0 {
		return Fault{}
	}
	y := s.Y()
	places := slices.Concat(y, s.Corners)
	slices.Sort(places)
	for _, scalar := range s.Scalars {
		onNodes := Curve{Y: y, Values: Field{Initial: scalar.Initial}.sample(s.Grid())}
		median := slices.Sorted(slices.Values(onNodes.Values))[s.Points/2]

		// Both profiles are straight between any two places.
		misplaced, amount := 0.0, 0.0
		for k, right := range places[1:] {
			middle, width := (places[k]+right)/2, right-places[k]
			misplaced += width * math.Abs(onNodes.At(middle)-scalar.Initial(middle))
			amount += width * math.Abs(scalar.Initial(middle)-median)
		}
		if amount > 0 && misplaced > mostMisplaced*amount {
			return Faultf(Unresolved, "the grid cannot resolve the initial profile of %s: the nodes misplace %.0f%% "+
				"of it, and the limit is %.0f%%; raise grid.points", scalar.Name, 100*misplaced/amount, 100*mostMisplaced)
		}
	}
	return Fault{}
}

// unresolvedScalar finds a scalar whose wrinkles would pile up at the spacing, and swell its
// variance. One that diffuses as fast as the velocity is resolved if that is.
func (s *Setup) unresolvedScalar() Fault {
	for _, scalar := range s.Scalars {
		widest := mostBatchelorScales * s.BatchelorScale(scalar.Schmidt)
		if scalar.HasWall() && s.Walls() {
			widest = mostAtAWall * s.BatchelorScale(scalar.Schmidt)
		}
		if s.C > 0 && scalar.Schmidt > 1 && !s.resolves(widest) {
			return Faultf(Unresolved, "the grid cannot resolve the scalar %s at a Schmidt number of %g; raise "+
				"grid.points to %.0f or more, or lower its schmidt", scalar.Name, scalar.Schmidt, s.pointsFor(widest))
		}
	}
	return Fault{}
}
