package configs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Table is a user's initial profiles: columns by their names in lower case, with y rising. A
// config is written with the numbers in it, so that a run does not depend on the file.
type Table map[string][]float64

func (t Table) String() string {
	return "{" + formatList(slices.Sorted(maps.Keys(t)), func(name string) string { return name + " = [" + formatList(t[name], formatNumber) + "]" }) + "}"
}

// tableOf takes the name of a CSV file, or the columns themselves.
func tableOf(value any) (Table, error) {
	if path, ok := value.(string); ok {
		text, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		t, err := parseTable(text)
		if err != nil {
			return nil, fmt.Errorf("is %s, %w", path, err)
		}
		return t, nil
	}
	columns, _ := value.(map[string]any)
	t, allowed := Table{}, between(-1e15, 1e15)
	for name, column := range columns {
		for _, item := range items(column) {
			x, err := allowed.number(item)
			if err != nil {
				return nil, fmt.Errorf("has a %s that %w", name, err)
			}
			t[strings.ToLower(name)] = append(t[strings.ToLower(name)], x)
		}
	}
	if err := t.order(); err != nil {
		return nil, fmt.Errorf("is a table %w", err)
	}
	return t, nil
}

// order checks the table's shape, and makes y rise.
func (t Table) order() error {
	y := t["y"]
	if len(y) < 2 || len(y) > MaxTableRows || t["u"] == nil {
		return fmt.Errorf("which needs the columns y and u, and 2 to %d rows", MaxTableRows)
	}
	falling := y[0] > y[1]
	for name, column := range t {
		if len(column) != len(y) || !scalarName.MatchString(name) {
			return fmt.Errorf("whose column %q is of another length than y, or not named in letters and digits", name)
		} else if falling {
			slices.Reverse(column)
		}
	}
	for i := 1; i < len(y); i++ {
		if y[i] <= y[i-1] {
			return fmt.Errorf("whose y must only rise or only fall, and does not at %g", y[i])
		}
	}
	return nil
}

// tableConflicts finds columns and scalars that do not match.
func (c *Config) tableConflicts() (found []error) {
	t, used := c.Flow.Table, []string{"y", "u", "v", "w"}[:1+c.Flow.Components]
	if c.Flow.Kind == "profile" && t == nil {
		return []error{errors.New("flow.kind profile needs flow.profile, the name of a CSV file")}
	}
	for _, s := range c.Flow.Scalars {
		switch {
		case s.Profile == "table" && t[s.Name] == nil:
			found = append(found, fmt.Errorf("the scalar %s needs a column of numbers of that name in flow.profile", s.Name))
		case s.Profile == "table":
			used = append(used, s.Name)
		case s.Profile == "flow" && c.Flow.Kind == "channel":
			found = append(found, fmt.Errorf(`a channel starts from rest, so the scalar %s needs the profile "step" or "linear"`, s.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if !slices.Contains(used, name) {
			found = append(found, fmt.Errorf(`nothing uses the column %s of flow.profile: w needs flow.components = 3, and a scalar needs profile = "table"`, name))
		}
	}
	if y := t["y"]; y != nil && max(-y[0], y[len(y)-1]) > c.Grid.Length/2*(1+1e-6) {
		found = append(found, fmt.Errorf("flow.profile spans y = %g to %g m, beyond the line's ±%g: raise grid.length", y[0], y[len(y)-1], c.Grid.Length/2))
	}
	return found
}
