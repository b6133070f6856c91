package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// This file has what a case of the adaptive engine needs before it runs. Its nodes only show the
// line, so nothing that changes a realization may depend on them.

// MaxCells is the most cells that a line may have.
const MaxCells = 1_000_000

const outlinePoints = 1001

// IsAdaptive reports whether the case runs on cells of any size.
func (c Case) IsAdaptive() bool { return c.Resolution > 0 }

// NeedsAdaptive reports whether the uniform engine lacks some of the case's physics.
func (c Case) NeedsAdaptive() bool {
	return c.Traits().Geometry != Planar || c.Traits().IsSpatial || c.ActiveField() >= 0
}

// Outline is the case on nodes that are always the same, for its estimates of scales.
func (c Case) Outline() (*Setup, error) {
	return sampleSetup(c.On(Grid{Points: outlinePoints, Length: c.Length}))
}

// HighestSchmidt is that of the field which diffuses most slowly.
func (s *Setup) HighestSchmidt() float64 {
	return slices.MaxFunc(s.fields, func(a, b Field) int { return cmp.Compare(a.Schmidt, b.Schmidt) }).Schmidt
}

// FinestScale is the Batchelor scale of that field.
func (s *Setup) FinestScale() float64 { return s.BatchelorScale(s.HighestSchmidt()) }

// stirring estimates the width of the turbulence, and the Kolmogorov scale in most of it.
func (s *Setup) stirring() (width, kolmogorov float64) {
	const inFreeFlow = 4 // as the fluctuations are only a part of the range
	if s.friction > 0 {
		return s.Length, s.WallUnit() * math.Sqrt(math.Sqrt(max(1, karman*s.Length/2/s.WallUnit())))
	}
	width = min(s.Flow.Thickness(), s.Length)
	return width, min(width, inFreeFlow*s.BatchelorScale(1))
}

// ExpectedCells is a rough estimate of how many the line will have.
func (s *Setup) ExpectedCells() float64 {
	const fewest = 100
	if s.C == 0 {
		return fewest * s.Resolution
	}
	width, kolmogorov := s.stirring()
	if s.friction == 0 {
		width *= 3 // it spreads
	}
	return s.Resolution * (fewest + width/kolmogorov*math.Sqrt(s.HighestSchmidt()))
}

// adaptiveSteps is their number in an interval. A step of this engine holds many of its cells' own.
// It only says how often the whole line is brought to one time, where it can be shown or stored.
func (s *Setup) adaptiveSteps() float64 {
	const kolmogorovTimes = 12
	_, kolmogorov := s.stirring()
	// Finer cells shorten it, since a realization can pause only between two steps.
	step := kolmogorovTimes * kolmogorov * kolmogorov / s.Viscosity / (math.Sqrt(s.HighestSchmidt()) * s.Resolution)
	if s.traits.IsSpatial {
		step *= slices.Max(s.initial[0])
	}
	return max(1, math.Ceil(ToDigits(s.keyedInterval()/step, 3)))
}

// SuitableStretch is the least with which the nodes show the layers at the walls or, without walls,
// the initial profile.
func (c Case) SuitableStretch() float64 {
	const notch, most, wallUnits = 0.25, 8, 0.3
	s, err := c.Outline()
	if err != nil { // which Check reports
		return 0
	}
	node, widest, sign := c.Points/2, c.Flow.Thickness()/FewestSpacings, -1.0
	if s.Walls() {
		node, widest, sign = 0, wallUnits*s.WallUnit()/math.Cbrt(s.HighestSchmidt()), 1
	}
	grid := c.Grid().Even()
	for grid.Gap(node) > widest*(1+1e-9) && math.Abs(grid.Stretch) < most {
		grid.Stretch += sign * notch
	}
	return grid.Stretch
}

func (c Case) checkAdaptive() error {
	if c.C > 0 && c.Z < 1 {
		return errors.New("eddies.z must be 1 or more with the adaptive engine, where nothing else limits the small eddies")
	}
	s, err := c.Outline()
	if err != nil {
		return err
	}
	if err := cmp.Or(s.checkProperties(), s.checkForwards(), s.checkRoundEnds()); err != nil {
		return err
	}
	if cells := s.ExpectedCells(); !(cells <= MaxCells) {
		return fmt.Errorf("the line would need about %.2g cells, and the limit is %d: %s", cells, MaxCells, s.fewerCells())
	}
	if steps := s.adaptiveSteps() * float64(c.Snapshots); !(steps <= MaxSteps) {
		return fmt.Errorf("a realization would take %.3g steps, and the limit is %d: lower time.end", steps, MaxSteps)
	}
	return nil
}

// WhyStopped explains a failure of the engine.
func (s *Setup) WhyStopped(failure Status) string {
	switch failure {
	case TooManyCells:
		return fmt.Sprintf("the line passed the limit of %d cells: %s", MaxCells, s.fewerCells())
	case NotForwards:
		return "u fell to zero: " + moveForwards
	}
	return s.fields[s.ActiveField()].Name + " fell to zero, and the properties are powers of it: " +
		"raise its wall values or its initial_offset, or weaken what cools it"
}

// fewerCells is the advice for a line that has too many.
func (s *Setup) fewerCells() string {
	advice := "lower grid.resolution or the Reynolds number"
	for _, scalar := range s.Scalars {
		if scalar.Schmidt > 1 && scalar.Schmidt == s.HighestSchmidt() {
			advice = "lower grid.resolution, the Reynolds number, or the schmidt of " + scalar.Name
		}
	}
	return advice
}

// moveForwards is the advice for a flow that is marched in x, and stands still or turns back.
const moveForwards = "a flow that is marched in x must move forwards everywhere, so raise flow.co_flow"

func (s *Setup) checkForwards() error {
	const leastShare = 1e-6 // of the highest speed
	if !s.traits.IsSpatial {
		return nil
	}
	if s.Walls() || !s.fields[0].Isolated() {
		return errors.New("a flow that is marched in x cannot have walls, or a source of u")
	}
	if slowest := slices.Min(s.initial[0]); slowest <= leastShare*slices.Max(s.initial[0]) {
		return fmt.Errorf("u starts as low as %.3g: %s", AsTyped(slowest-background*s.scales[0]), moveForwards)
	}
	return nil
}

func (s *Setup) checkRoundEnds() error {
	for _, f := range s.fields {
		if s.Geometry() == Round && f.Ends[Lower] != f.Ends[Upper] {
			return fmt.Errorf("both ends of a round line are on one wall, so the walls or wall_fluxes of %s must be equal",
				f.Name)
		}
	}
	return nil
}
