package configs

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Table is a user's initial profiles in SI: the columns y, u, v and w, and those of scalars by
// their names, with y rising. A config is written with the numbers in it, so that a run does not
// depend on the file.
type Table map[string][]float64

const howToUseColumns = `w needs flow.components = 3, and a scalar needs profile = "table"`

func (t Table) String() string {
	column := func(name string) string { return name + " = [" + formatList(t[name], formatNumber) + "]" }
	return "{" + formatList(slices.Sorted(maps.Keys(t)), column) + "}"
}

// tableOf takes columns that are written in a config.
func tableOf(value any) (Table, error) {
	columns, _ := value.(map[string]any)
	t, allowed := Table{}, between(-1e15, 1e15)
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		key := strings.ToLower(name)
		if t[key] != nil {
			return nil, fmt.Errorf("has the column %s twice", key)
		}
		for _, item := range items(columns[name]) {
			x, err := allowed.number(item)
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
		if s.Profile == "table" {
			names = append(names, s.Name)
		}
	}
	return names
}

// tableConflicts finds columns and scalars that do not match.
func (c *Config) tableConflicts() (found []error) {
	t := c.Flow.Table
	if c.Flow.Kind == "profile" && t == nil {
		return []error{errors.New("flow.kind profile needs flow.profile, the name of a table's file")}
	}
	for _, s := range c.Flow.Scalars {
		switch {
		case s.Profile == "table" && t[s.Name] == nil:
			found = append(found,
				fmt.Errorf("the scalar %s needs a column of numbers of that name in flow.profile", s.Name))
		case s.Profile == "flow" && c.Flow.Kind == "channel":
			found = append(found,
				fmt.Errorf(`a channel starts from rest, so the scalar %s needs the profile "step" or "linear"`, s.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if !slices.Contains(c.profileColumns(), name) {
			found = append(found, fmt.Errorf("nothing uses the column %s of flow.profile: %s", name, howToUseColumns))
		}
	}
	y := t["y"]
	if y != nil && max(-y[0], y[len(y)-1]) > c.Grid.Length/2*(1+1e-6) {
		found = append(found, fmt.Errorf("flow.profile spans y = %g to %g m, beyond the line's ±%g: raise grid.length",
			y[0], y[len(y)-1], c.Grid.Length/2))
	}
	return found
}
