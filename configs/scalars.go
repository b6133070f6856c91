package configs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"eddyline/solver/flows"
)

// A scalar's name becomes part of the names of arrays, columns and figures.
var scalarName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,31}$`)

// takenNames is the other names in a run's files, with what they mean there.
var takenNames = map[string]string{
	"u": "a velocity component", "v": "a velocity component", "w": "a velocity component",
	"y": "an axis", "time": "an axis", "case": "an axis", "realization": "an axis",
	"size": "the eddies' size", "index": "an index", "eddies": "the log of eddies",
	"magnitude": "the velocity's magnitude", "dissipation": "a statistic",
	"velocity": "the parameter flow.velocity", "width": "the parameter flow.width",
	"viscosity": "the parameter flow.viscosity",
	"c":         "the parameter eddies.c", "z": "the parameter eddies.z", "beta": "the parameter eddies.beta",
}

// Scalar is an entry of flow.scalars.
type Scalar struct {
	Name    string
	Schmidt Sweep
	Profile string // one of flows.ScalarProfiles, or tableProfile
	Conditions
	// Whichever of these is not set is absent.
	Offset, Gain                     Sweep // the initial profile is Offset + Gain·Profile
	Density, Viscosity, Conductivity Sweep // exponents
}

// isActive reports whether the fluid's properties follow it.
func (s Scalar) isActive() bool {
	return s.Density.isSet() || s.Viscosity.isSet() || s.Conductivity.isSet()
}

// The profiles that the code refers to.
const (
	flowProfile    = "flow"    // the default of a scalar that nothing enters
	uniformProfile = "uniform" // the default of the others
	tableProfile   = "table"
)

// ownParts leaves out the conditions.
func (s *Scalar) ownParts() []setting {
	exponent := between(-10, 10)
	profiles := append(slices.Sorted(maps.Keys(flows.ScalarProfiles)), tableProfile)
	return []setting{
		{key: "schmidt", value: &s.Schmidt, rule: positive},
		{key: "profile", value: &s.Profile, rule: oneOf(profiles...)},
		{key: "initial_offset", value: &s.Offset, rule: anyNumber},
		{key: "initial_gain", value: &s.Gain, rule: anyNumber},
		{key: "density_exponent", value: &s.Density, rule: exponent},
		{key: "viscosity_exponent", value: &s.Viscosity, rule: exponent},
		{key: "conductivity_exponent", value: &s.Conductivity, rule: exponent},
	}
}

func (s *Scalar) parts() []setting { return append(s.ownParts(), s.Conditions.parts()...) }

func (s Scalar) written() inlineTable {
	return append(inlineTable{{"name", s.Name}}, writtenParts(s.parts())...)
}

func scalarsOf(value any) ([]Scalar, error) {
	if len(items(value)) > MaxScalars {
		return nil, fmt.Errorf("has %d scalars, and the limit is %d", len(items(value)), MaxScalars)
	}
	var all []Scalar
	for i, item := range items(value) {
		table, _ := item.(map[string]any)
		name, hasName := table["name"].(string)
		if !hasName {
			return nil, fmt.Errorf(`needs a name for scalar %d, as in [{name = "dye"}]`, i+1)
		}
		if err := checkScalarName(name, all); err != nil {
			return nil, fmt.Errorf("cannot have a scalar named %q: %w", name, err)
		}

		s := Scalar{Name: name, Schmidt: List(1)}
		table = maps.Clone(table)
		delete(table, "name")
		if err := s.assign(table, s.ownParts()...); err != nil {
			return nil, fmt.Errorf("has the scalar %s, %w", s.Name, err)
		}
		if s.Profile == "" && s.isSet() {
			s.Profile = uniformProfile
		}
		s.Profile = cmp.Or(s.Profile, flowProfile)
		all = append(all, s)
	}
	return all, nil
}

// scalarConflicts finds scalars that do not go with the flow or the sweep.
func (c *Config) scalarConflicts() []error {
	var found problems
	startsFromRest := c.FlowKind().Table == flows.MayStartFrom && c.Flow.Table == nil
	for _, s := range c.Flow.Scalars {
		found.check(s.Profile == flowProfile && startsFromRest, `a %s flow starts from rest, so the scalar %s needs `+
			`the profile "step" or "linear", or walls`, c.Flow.Kind, s.Name)
		isListed := slices.Contains(namesOf(c.Listed()), s.Name) || s.Name == "points" && !c.Grid.Points.isSet()
		isTaken := s.Name == "x" && c.IsSpatial() || c.IsAdaptive() && (s.Name == "density" || s.Name == "cells")
		found.check(isTaken, "the scalar %s has the name of an array in this run's files: rename it", s.Name)
		if density, isGiven := c.Parameter(s.Name + "_density_exponent"); isGiven && density.Swept {
			low, high := c.Span(density)
			found.check(low*high <= 0, "a sweep of %s must not reach 0, where there are no Favre statistics", density.Key)
		}
		found.check(isListed, "the scalar %s has the name of a parameter in this run's files: rename it", s.Name)
		if push, isGiven := c.Parameter("u_source"); isGiven && s.SourceShape == followsU {
			low, high := c.Span(push)
			found.check(low*high <= 0, "the source of %s follows u, so flow.u.source must not reach 0", s.Name)
		}
	}
	return found
}

func checkScalarName(name string, earlier []Scalar) error {
	if !scalarName.MatchString(name) {
		return errors.New("a name is a letter from A to Z, and then at most 31 such letters or digits")
	}
	if takenNames[name] != "" {
		return fmt.Errorf("in a run's files that is %s", takenNames[name])
	}
	// A table's headings are matched in any letter case, so case cannot tell two columns apart.
	columns := []string{"y", "u", "v", "w"}
	for _, s := range earlier {
		columns = append(columns, s.Name)
	}
	for _, column := range columns {
		if strings.EqualFold(name, column) {
			return fmt.Errorf("there is already %s, and names must differ in more than their letter case", column)
		}
	}
	return nil
}

// respellingAdvice is for a scalar that an earlier run has in another letter case, as the first
// release stored all names in lower case. It is empty if there is none.
func (c *Config) respellingAdvice(old *Config) string {
	var steps []string
	for _, s := range c.Flow.Scalars {
		i := slices.IndexFunc(old.Flow.Scalars, func(o Scalar) bool { return strings.EqualFold(o.Name, s.Name) })
		if i >= 0 && old.Flow.Scalars[i].Name != s.Name {
			steps = append(steps, fmt.Sprintf("name = %q for %q", old.Flow.Scalars[i].Name, s.Name))
		}
	}
	if steps == nil {
		return ""
	}
	return " (to go on with that run, write " + strings.Join(steps, " and ") + ")"
}
