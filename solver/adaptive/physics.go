package adaptive

import (
	"slices"

	"eddyline/solver/model"
)

// physics is a case as the engine needs it. Densities are over that where the active scalar is 1.
type physics struct {
	*model.Setup
	outline *model.Setup // for scales, which must not depend on the nodes

	exponents   model.Exponents
	active      int     // the field that the properties follow, or −1
	leastActive float64 // below which that counts as having reached zero

	fields  []field
	groups  []group    // the fields that zones step
	stiff   []int      // and those that would make their steps too short
	fastest [2]float64 // of the former's diffusivities, by conductor
	slowest float64    // of the fields' diffusivities

	limits

	isSpatial bool
	isMoving  bool    // the cells' widths change between eddies
	floor     float64 // that no kernel may take a spatial flow's u below
}

type field struct {
	ends        [2]model.End
	diffusivity float64
	conductor   int     // its row of [line.conductances]
	source      float64 // for each unit of volume
	following   float64 // the mean of a source in proportion to u
	account     int     // that its dissipation goes to
}

// The rows of [line.conductances]. The second is there only for an active scalar.
const (
	viscousConductor = iota
	activeConductor
)

func newPhysics(setup *model.Setup) *physics {
	const (
		stiffRatio = 4     // of a diffusivity to the least
		floorShare = 0.005 // of the highest initial u
	)
	outline, _ := setup.Outline() // which has been checked
	p := &physics{
		Setup: setup, outline: outline, exponents: setup.Exponents(),
		active: setup.ActiveField(), slowest: setup.Viscosity,
		isSpatial: setup.IsSpatial(), isMoving: setup.IsSpatial() || setup.ActiveField() >= 0,
		floor: floorShare * slices.Max(outline.Initial()[0]),
	}
	if p.active >= 0 {
		p.leastActive = 1e-3 * slices.Min(outline.Initial()[p.active])
	}
	for i := range setup.FieldCount() {
		p.fields = append(p.fields, newField(setup, i))
		p.slowest = min(p.slowest, setup.Diffusivity(i))
	}
	for i, f := range p.fields {
		if f.diffusivity > stiffRatio*p.slowest {
			p.stiff = append(p.stiff, i)
		} else {
			p.addToGroups(i)
		}
	}
	p.limits = newLimits(setup)
	return p
}

// group is successive fields that one kernel steps together.
type group struct{ first, count int }

func (p *physics) addToGroups(field int) {
	f := &p.fields[field]
	p.fastest[f.conductor] = max(p.fastest[f.conductor], f.diffusivity)
	if field > 0 && field < p.Components && f.source == 0 {
		p.groups[len(p.groups)-1].count++
	} else {
		p.groups = append(p.groups, group{first: field, count: 1})
	}
}

func newField(setup *model.Setup, index int) field {
	described := setup.Field(index)
	f := field{ends: described.Ends, diffusivity: setup.Diffusivity(index), account: index}
	if described.IsVelocity {
		f.account = 0
	}
	if index == setup.ActiveField() {
		f.conductor = activeConductor
	}
	for _, source := range described.Sources {
		if source.FollowsU {
			f.following += source.Rate
		} else {
			f.source += source.Rate
		}
	}
	return f
}

// property stays finite until a scalar that has fallen too far is noticed.
func (p *physics) property(active, exponent float64) float64 {
	return model.Power(max(active, p.leastActive), exponent)
}

// conductivity is over that where the active scalar is 1.
func (p *physics) conductivity(conductor int, active float64) float64 {
	if conductor == activeConductor {
		return p.property(active, p.exponents.Conductivity)
	}
	return p.property(active, p.exponents.Viscosity)
}

// densityOf is that of one of some cells, at the pressure of the start.
func (p *physics) densityOf(c *cells, cell int) float64 {
	if p.active < 0 {
		return 1
	}
	return p.property(c.values[p.active][cell], p.exponents.Density)
}

// massPerVolume is that density or, in a spatial flow, the density times u.
func (p *physics) massPerVolume(c *cells, cell int) float64 {
	if p.isSpatial {
		return p.densityOf(c, cell) * c.values[0][cell]
	}
	return p.densityOf(c, cell)
}
