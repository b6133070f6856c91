package configs

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"eddyline/solver/flows"
	"eddyline/solver/model"
)

// physics is what all of a config's cases share. A long table is read once, when first needed.
type physics struct {
	kind  flows.Kind
	table func() *model.Table // nil without flow.profile
	// digests names each scalar's column, if it has one.
	digests   func() map[string]string
	gathering model.Gathering

	earlier      *CaseList // those of flow.after, or nil
	earlierSwept []string
}

func newPhysics(c *Config) *physics {
	t := c.Flow.Table
	table := func() *model.Table {
		if t == nil {
			return nil
		}
		flow := model.NewTable([...]model.Curve{t.curve("u"), t.curve("v"), t.curve("w")})
		return &flow
	}
	digests := func() map[string]string {
		all := map[string]string{}
		for _, s := range c.Flow.Scalars {
			if s.Profile == tableProfile {
				all[s.Name] = t.curve(s.Name).Digest()
			}
		}
		return all
	}
	p := &physics{kind: c.FlowKind(), table: sync.OnceValue(table), digests: sync.OnceValue(digests)}
	p.gathering = c.Gathering()
	if c.Flow.After != nil {
		earlier := c.Flow.After.Cases()
		p.earlier, p.earlierSwept = &earlier, namesOf(c.Flow.After.Swept())
	}
	return p
}

func (t Table) curve(name string) model.Curve { return model.Curve{Y: t["y"], Values: t[name]} }

// Case is the solver's case at a point.
func (l CaseList) Case(point Point) model.Case {
	config, grid := l.config, l.evenGridAt(point)
	c := model.Case{
		Components: config.Flow.Components, Corners: config.Flow.Table["y"],
		Points: grid.Points, Length: grid.Length, Resolution: point["resolution"],
		End: point["end"], SpinUp: point["spin_up"], Snapshots: config.Time.Snapshots,
		DiffusionNumber: point["diffusion_number"],
		C:               point["c"], Z: point["z"], Beta: point["beta"],
		Alpha: point["alpha"], MaxSize: point["max_size"],
		Age: point["start"], Extends: config.Time.Stream, After: l.earlierAt(point),
		Diagnostics: config.Ensemble.Diagnostics, Gathering: l.physics.gathering,
	}
	input := flows.Input{Values: point, Table: l.physics.table()}
	for i, name := range model.VelocityNames {
		input.Velocities[i] = config.Flow.Velocities[i].at(name, point)
	}
	l.physics.kind.Build(&c, input)
	for _, scalar := range config.Flow.Scalars {
		c.Scalars = append(c.Scalars, l.scalarAt(scalar, c, point))
	}
	if c.IsAdaptive() {
		c.Stretch = c.SuitableStretch()
	}
	return c
}

// Stream is that of the case at a point. Scalars' names enter it in lower case, which is all that
// sampler 1 knew at first.
func (l CaseList) Stream(point Point) model.Stream {
	c := l.Case(point)
	for i := range c.Scalars {
		c.Scalars[i].Name = strings.ToLower(c.Scalars[i].Name)
	}
	return c.Stream(int64(point["seed"]))
}

func (l CaseList) scalarAt(given Scalar, c model.Case, point Point) model.Scalar {
	s := model.Scalar{Name: given.Name, Schmidt: point[given.Name+"_schmidt"], Conditions: given.at(given.Name, point)}
	traits := c.Traits()
	for side, end := range s.Ends {
		// A wall's node stands for half a cell, so both walls must be told that they are walls.
		if s.HasWall() && end.Kind == model.Closed && traits.Velocities[0].Ends[side].Kind != model.Closed {
			s.Ends[side] = model.Flux(0)
		}
	}
	if given.Profile == tableProfile {
		s.Initial = l.config.Flow.Table.curve(given.Name).At
	} else {
		s.Initial = flows.ScalarProfiles[given.Profile](c, s.Conditions)
	}
	// The first release keyed the streams of its scalars on their computed values.
	isReleased := c.IsOfFirstRelease() && s.Isolated() && given.Profile != uniformProfile
	if !isReleased {
		s.Shape = given.Profile + l.physics.digests()[given.Name]
	}
	value := func(key string) float64 { return point[given.Name+"_"+key] }
	s.Exponents = model.Exponents{
		Density: value("density_exponent"), Viscosity: value("viscosity_exponent"),
		Conductivity: value("conductivity_exponent"),
	}
	offset, gain, profile := value("initial_offset"), 1.0, s.Initial
	if given.Gain.isSet() {
		gain = value("initial_gain")
	}
	if offset != 0 || gain != 1 {
		s.Initial = func(y float64) float64 { return offset + float64(gain*profile(y)) }
		s.Shape = fmt.Sprint(offset, " + ", gain, " × ", given.Profile, l.physics.digests()[given.Name])
	}
	return s
}

// GridAt is the grid that the case at a point has its statistics on.
func (l CaseList) GridAt(point Point) model.Grid {
	if l.config.IsAdaptive() {
		return l.Case(point).Grid()
	}
	return l.evenGridAt(point)
}

func (l CaseList) evenGridAt(point Point) model.Grid {
	grid := model.Grid{Points: int(point["points"]), Length: point["length"]}
	if l.physics.kind.Units != nil {
		grid.Length = l.physics.kind.Defaults.Length
	}
	return grid
}

// Grid is that of the dataset: the longest of the cases' lines, at the finest of their spacings
// and with the strongest of their stretches. It also reports whether all cases compute on that very grid.
func (l CaseList) Grid() (grid model.Grid, shared bool) {
	if kind := l.physics.kind; kind.FilePoints > 0 {
		return model.Grid{Points: kind.FilePoints, Length: kind.Defaults.Length}, false
	}
	count, at := l.Extremes()
	first := l.GridAt(at(0))
	length, spacing, stretch := first.Length, first.Spacing(), first.Stretch
	shared = true
	for i := range count {
		own := l.GridAt(at(i))
		length, spacing = max(length, own.Length), min(spacing, own.Spacing())
		if math.Abs(own.Stretch) > math.Abs(stretch) {
			stretch = own.Stretch
		}
		shared = shared && own == first
	}
	if shared {
		return first, true
	}
	const tooMany = 1 << 31 // which the checks refuse
	spacings := min(tooMany, math.Ceil(length/spacing-1e-6))
	return model.Grid{Points: int(spacings) + 1, Length: length, Stretch: stretch}, false
}
