package configs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A scalar's name becomes part of the names of arrays, columns and figures.
var (
	scalarName = regexp.MustCompile(`^[a-z][a-z0-9]{0,31}$`)
	takenNames = strings.Fields("u v w y time case realization size index eddies magnitude dissipation velocity width viscosity c z beta")
)

func (s Scalar) String() string {
	return fmt.Sprintf("{name = %q, schmidt = %s, profile = %q}", s.Name, formatNumber(s.Schmidt), s.Profile)
}

func scalarsOf(value any) (all []Scalar, err error) {
	taken := slices.Clone(takenNames)
	for _, item := range items(value) {
		table, _ := item.(map[string]any)
		name, _ := table["name"].(string)
		s := Scalar{Name: strings.ToLower(name), Profile: "flow", Schmidt: 1}
		if !scalarName.MatchString(s.Name) || slices.Contains(taken, s.Name) {
			return nil, fmt.Errorf("needs for each scalar a name of letters and digits, and none of: %s", strings.Join(taken, ", "))
		}
		parts := map[string]setting{
			"schmidt": {value: &s.Schmidt, rule: positive}, "profile": {value: &s.Profile, rule: oneOf("flow", "step", "linear", "table")},
		}
		table = maps.Clone(table)
		delete(table, "name")
		if err := assignParts(parts, table); err != nil {
			return nil, fmt.Errorf("has the scalar %s, %w", s.Name, err)
		}
		all, taken = append(all, s), append(taken, s.Name)
	}
	if len(all) > MaxScalars {
		return nil, fmt.Errorf("has %d scalars, and the limit is %d", len(all), MaxScalars)
	}
	return all, nil
}
