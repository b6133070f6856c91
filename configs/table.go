package configs

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"eddyline/solver/flows"
)

// Table is a user's initial profiles in SI: the columns y, u, v and w, and those of scalars by
// their names, with y rising. A config is written with the numbers in it, so that a run does not
// depend on the file.
type Table map[string][]float64

const howToUseColumns = `w needs flow.components = 3, and a scalar needs profile = "table"`

// tableOf takes columns that are written in a config.
func tableOf(value any) (Table, error) {
	columns, isTable := value.(map[string]any)
	if isTable && len(columns) == 0 {
		return nil, nil
	}
	t := Table{}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		key := strings.ToLower(name)
		if t[key] != nil {
			return nil, fmt.Errorf("has the column %s twice", key)
		}
		for _, item := range items(columns[name]) {
			x, err := anyNumber.number(item)
			if err != nil {
				return nil, fmt.Errorf("has a %s that %w", name, err)
			}
			t[key] = append(t[key], x)
		}
	}
	if err := t.order(); err != nil {
		return nil, fmt.Errorf("is not usable: %w", err)
	}
	return t, nil
}

// spelledAs gives columns that are named in lower case the letter case of those names.
func (t Table) spelledAs(names []string) Table {
	spelled := maps.Clone(t)
	for _, name := range names {
		key := strings.ToLower(name)
		if t[key] != nil {
			delete(spelled, key)
			spelled[name] = t[key]
		}
	}
	return spelled
}

// order checks the table's shape, and makes y rise.
func (t Table) order() error {
	y := t["y"]
	if len(y) < 2 || len(y) > MaxTableRows || t["u"] == nil {
		return fmt.Errorf("a table needs the columns y and u, and 2 to %d rows", MaxTableRows)
	}
	falling := y[0] > y[1]
	for name, column := range t {
		if len(column) != len(y) || !scalarName.MatchString(name) {
			return fmt.Errorf("the column %q is of another length than y, or not named in letters and digits", name)
		}
		if slices.ContainsFunc(column, func(x float64) bool { return math.Abs(x) > 1e15 }) {
			return fmt.Errorf("the column %s has a value beyond ±1e15", name)
		}
		if falling {
			slices.Reverse(column)
		}
	}
	for i := 1; i < len(y); i++ {
		if y[i] <= y[i-1] {
			return fmt.Errorf("y must only rise or only fall, and does not at %g m: "+
				"keep one profile in the table, sorted by y", y[i])
		}
	}
	return nil
}

// profileColumns names the columns that the flow can use.
func (c *Config) profileColumns() []string {
	names := []string{"y", "u", "v", "w"}[:1+c.Flow.Components]
	for _, s := range c.Flow.Scalars {
		if s.Profile == tableProfile {
			names = append(names, s.Name)
		}
	}
	return names
}

// tableConflicts finds columns and scalars that do not match.
func (c *Config) tableConflicts() []error {
	t := c.Flow.Table
	if c.FlowKind().Table == flows.NeedsTable && t == nil {
		return []error{fmt.Errorf("flow.kind %s needs flow.profile, the name of a table's file", c.Flow.Kind)}
	}
	var found problems
	for _, s := range c.Flow.Scalars {
		found.check(s.Profile == tableProfile && t[s.Name] == nil,
			"the scalar %s needs a column of numbers of that name in flow.profile", s.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		found.check(!slices.Contains(c.profileColumns(), name),
			"nothing uses the column %s of flow.profile: %s", name, howToUseColumns)
	}
	if t == nil {
		return found
	}

	y, length, advice := t["y"], c.FlowKind().Defaults.Length, "give y in half-heights, with 0 in the middle"
	if p, isGiven := c.Parameter(lengthKey); isGiven {
		length, _ = c.Span(p)
		advice = "raise grid.length"
	}
	found.check(max(-y[0], y[len(y)-1]) > length/2*(1+1e-6),
		"flow.profile spans y = %g to %g, beyond the line's ±%g: %s", y[0], y[len(y)-1], length/2, advice)
	return found
}
