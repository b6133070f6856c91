package configs

import (
	"slices"
	"strings"

	"eddyline/solver/model"
)

// Parameter is a setting that may differ from case to case.
type Parameter struct {
	Name, Key, Units string
	Swept            bool

	ofFlow bool // it is one of the flow's own
	sweep  *Sweep
	rule   rule
}

// Parameters lists all that the config has, from the one that a sweep varies slowest.
func (c *Config) Parameters() []Parameter {
	var all []Parameter
	add := func(name, units string, s setting) {
		p := Parameter{Name: name, Key: s.key, Units: units, sweep: s.value.(*Sweep), rule: s.rule}
		p.Swept = p.sweep.varies() || c.Sweep.Cases.varies(name)
		all = append(all, p)
	}
	addParts := func(key, field string, parts []setting, unitsOf func(part string) string) {
		for _, s := range parts {
			if sweep, ok := s.value.(*Sweep); ok && sweep.isSet() {
				add(field+"_"+s.key, unitsOf(s.key), setting{key: key + "." + s.key, value: sweep, rule: s.rule})
			}
		}
	}

	kind := c.FlowKind()
	for i, s := range c.flowSettings()[1:][:len(kind.Parameters)] {
		add(s.name(), kind.Parameters[i].Units, s)
		all[i].ofFlow = true
	}
	for i, name := range model.VelocityNames {
		addParts("flow."+name, name, c.Flow.Velocities[i].parts(), func(part string) string {
			return c.inSI(conditionUnits(part, true))
		})
	}
	for i := range c.Flow.Scalars {
		scalar := &c.Flow.Scalars[i]
		addParts(scalarsKey+"."+scalar.Name, scalar.Name, scalar.parts(), func(part string) string {
			return c.inSI(conditionUnits(part, false))
		})
	}
	for _, s := range c.runSettings() {
		if _, ok := s.value.(*Sweep); ok {
			units := runUnits[s.key]
			if units == "s" && c.IsSpatial() {
				units = "m"
			}
			add(s.name(), c.inSI(units), s)
		}
	}
	return all
}

var runUnits = map[string]string{lengthKey: "m", startKey: "s", endKey: "s", spinUpKey: "s"}

// IsSpatial reports whether the flow is marched in x, so that its times are distances.
func (c *Config) IsSpatial() bool { return c.FlowKind().Defaults.Traits().IsSpatial }

// inSI is a parameter's unit, or 1 if it or the flow has none.
func (c *Config) inSI(units string) string {
	if units == "" || c.FlowKind().Units != nil {
		return "1"
	}
	return units
}

func (c *Config) parametersWhere(test func(Parameter) bool) []Parameter {
	return slices.DeleteFunc(c.Parameters(), func(p Parameter) bool { return !test(p) })
}

// Swept is the parameters that differ between cases.
func (c *Config) Swept() []Parameter {
	return c.parametersWhere(func(p Parameter) bool { return p.Swept })
}

// Parameter returns the one of that name.
func (c *Config) Parameter(name string) (p Parameter, found bool) {
	return findParameter(c.Parameters(), name)
}

// Sweeps reports whether the parameter of that name differs between cases.
func (c *Config) Sweeps(name string) bool {
	return slices.ContainsFunc(c.Swept(), func(p Parameter) bool { return p.Name == name })
}

// Listed is the parameters that tables of cases show: the flow's own, and any other that is swept.
func (c *Config) Listed() []Parameter {
	return c.parametersWhere(func(p Parameter) bool { return p.Swept || p.ofFlow })
}

// Defining is the parameters that a case is known by to a surrogate, and to the hash that holds
// cases out. Those beyond the first release's count only when swept, so that its models stay as they are.
func (c *Config) Defining() []Parameter {
	return c.parametersWhere(func(p Parameter) bool {
		return p.Swept || p.ofFlow || slices.Contains([]string{"c", "z", "beta"}, p.Name)
	})
}

// Only returns the values of some parameters.
func (p Point) Only(parameters []Parameter) Point {
	some := make(Point, len(parameters))
	for _, parameter := range parameters {
		some[parameter.Name] = p[parameter.Name]
	}
	return some
}

// Describe names a case by its listed parameters, leaving out a fixed viscosity if there are others.
func (c *Config) Describe(point Point) string {
	shown := c.Listed()
	if len(shown) > 1 {
		shown = slices.DeleteFunc(shown, func(p Parameter) bool { return !p.Swept && p.Name == "viscosity" })
	}
	return formatList(shown, func(p Parameter) string { return p.Name + " = " + formatNumber(point[p.Name]) })
}

// Span is the lowest and the highest value of a parameter. A Halton sample stands for its whole range.
func (c *Config) Span(p Parameter) (low, high float64) {
	values := c.Sweep.Cases[p.Name]
	if values == nil {
		values = p.sweep.ends()
	}
	return slices.Min(values), slices.Max(values)
}

// String is the parameter as a config gives it.
func (p Parameter) String() string { return p.Key + " = " + valueText(p.sweep.written()) }

// Sampled reports whether the Halton sample spreads the parameter.
func (p Parameter) Sampled() bool { return p.sweep.sampled() }

// Automatic reports whether the flow chooses the parameter for each case.
func (p Parameter) Automatic() bool { return !p.sweep.isSet() }

// findParameter goes by a name or a key. The letter case counts only if it tells two apart.
func findParameter(parameters []Parameter, name string) (Parameter, bool) {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, p := range parameters {
			if equal(p.Name, name) || equal(p.Key, name) {
				return p, true
			}
		}
	}
	return Parameter{}, false
}

func namesOf(parameters []Parameter) []string {
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.Name
	}
	return names
}
