package solver

import (
	"fmt"
	"math"
	"slices"
)

// The limits of the tests before a run. docs/validation.md has the studies behind them.
const (
	fewestSpacings      = 25   // across the flow's width
	mostMisplaced       = 0.05 // of a scalar's amount, by putting its initial profile on the nodes
	mostBatchelorScales = 12   // in one spacing
)

// Unfit applies the tests that need no realization. A valid case gives the zero Fault.
func (p *Plan) Unfit() Fault {
	return firstFault(p.unresolvedFlow, p.unevenEnds, p.misplacedScalar, p.unresolvedScalar)
}

func (p *Plan) unresolvedFlow() Fault {
	spacings := p.Flow.Thickness() / p.Spacing()
	if spacings >= fewestSpacings*(1-1e-9) {
		return Fault{}
	}
	found := fmt.Sprintf("its width spans %.3g spacings and needs %d", spacings, fewestSpacings)
	if channel, ok := p.Flow.(Channel); ok {
		found = fmt.Sprintf("its spacing is %.3g wall units, over the limit of 1.25", p.Spacing()*channel.ReTau)
	}
	return fault(Unresolved, "the grid cannot resolve the flow: %s; raise grid.points to %.0f or more",
		found, p.pointsFor(p.Flow.Thickness()/fewestSpacings))
}

// unevenEnds judges the velocities of a free flow. A scalar may slope to the ends, as it drives nothing.
func (p *Plan) unevenEnds() Fault {
	if p.Walls() {
		return Fault{}
	}
	if spread(p.initial[0]) == 0 {
		return fault(NotFlatAtEnds, "the line cannot hold the flow: the initial u is the same all along it; "+
			"give flow.profile a u that varies, or %s", longerLine)
	}
	for field, name := range p.Fields()[:p.Components] {
		for _, end := range p.ends(p.initial[field]) {
			if spread(end) > 1e-3*p.span(field) {
				return fault(NotFlatAtEnds, "the line cannot hold the flow: the initial %s is not flat at its ends; "+
					"%s, or make the flow narrower", name, longerLine)
			}
		}
	}
	return Fault{}
}

// misplacedScalar finds a scalar with details that fall between the nodes.
func (p *Plan) misplacedScalar() Fault {
	if len(p.Corners) == 0 {
		return Fault{}
	}
	y := p.Y()
	places := slices.Concat(y, p.Corners)
	slices.Sort(places)
	for i, scalar := range p.Scalars {
		onNodes := Curve{y, p.initial[p.Components+i]}
		median := slices.Sorted(slices.Values(onNodes.Values))[p.Points/2]

		// Both profiles are straight between any two places.
		misplaced, amount := 0.0, 0.0
		for k, right := range places[1:] {
			middle, width := (places[k]+right)/2, right-places[k]
			misplaced += width * math.Abs(onNodes.At(middle)-scalar.Initial(middle))
			amount += width * math.Abs(scalar.Initial(middle)-median)
		}
		if amount > 0 && misplaced > mostMisplaced*amount {
			return fault(Unresolved, "the grid cannot resolve the initial profile of %s: the nodes misplace %.0f%% of it, "+
				"and the limit is %.0f%%; raise grid.points", scalar.Name, 100*misplaced/amount, 100*mostMisplaced)
		}
	}
	return Fault{}
}

// batchelorScale is the size of a scalar's finest wrinkles, to within a factor: η/√Sc. The scale
// η is a wall unit, or D·Re^(−3/4) in a free flow.
func (p *Plan) batchelorScale(schmidt float64) float64 {
	if p.Walls() {
		frictionVelocity := math.Sqrt(p.wallStress())
		return p.Viscosity / frictionVelocity / math.Sqrt(schmidt)
	}
	reynolds := p.span(0) * p.Flow.Thickness() / p.Viscosity
	return p.Flow.Thickness() * math.Pow(reynolds, -0.75) / math.Sqrt(schmidt)
}

// unresolvedScalar finds a scalar whose wrinkles would pile up at the spacing, and swell its
// variance. One that diffuses as fast as the velocity is resolved if that is.
func (p *Plan) unresolvedScalar() Fault {
	for _, scalar := range p.Scalars {
		widest := mostBatchelorScales * p.batchelorScale(scalar.Schmidt)
		if p.C > 0 && scalar.Schmidt > 1 && p.Spacing() > widest*(1+1e-9) {
			return fault(Unresolved, "the grid cannot resolve the scalar %s at a Schmidt number of %g; "+
				"raise grid.points to %.0f or more, or lower its schmidt", scalar.Name, scalar.Schmidt, p.pointsFor(widest))
		}
	}
	return Fault{}
}
