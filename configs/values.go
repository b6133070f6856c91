package configs

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// assign checks a value as the TOML library decoded it, and stores it.
func (s setting) assign(value any) (err error) {
	switch target := s.value.(type) {
	case *string:
		text, _ := value.(string)
		if *target = strings.ToLower(text); !slices.Contains(s.rule.choices, *target) {
			return fmt.Errorf("must be one of %s, not %s", strings.Join(s.rule.choices, ", "), describe(value))
		}
	case *bool:
		var ok bool
		if *target, ok = value.(bool); !ok {
			return fmt.Errorf("must be true or false, not %s", describe(value))
		}
	case *Table:
		*target, err = tableOf(value)
	case *columnPicks:
		*target, err = columnPicksOf(value)
	case *columnScales:
		*target, err = columnScalesOf(value)
	case *[]Scalar:
		*target, err = scalarsOf(value)
	case *float64:
		*target, err = s.rule.number(value)
	case *int:
		*target, err = s.rule.count(value)
	case *Sweep:
		*target, err = s.rule.sweep(value)
	case *[]Point:
		*target, err = points(value)
	}
	return err
}

// assignParts stores the entries of an inline table.
func assignParts(parts map[string]setting, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if part, known := parts[name]; !known {
			return fmt.Errorf("which takes %s but not %q", strings.Join(slices.Sorted(maps.Keys(parts)), ", "), name)
		} else if err := part.assign(table[name]); err != nil {
			return fmt.Errorf("whose %s %w", name, err)
		}
	}
	return nil
}

func asNumber(value any) (float64, bool) {
	if integer, ok := value.(int64); ok {
		return float64(integer), true
	}
	x, ok := value.(float64)
	return x + 0, ok // −0 + 0 is 0, which keeps the two from naming different cases
}

func (r rule) number(value any) (float64, error) {
	x, ok := asNumber(value)
	if !ok {
		return 0, fmt.Errorf("must be a number, not %s", describe(value))
	} else if !r.accepts(x) {
		return 0, fmt.Errorf("must be %s, not %s", r.wanted, formatNumber(x))
	}
	return x, nil
}

func (r rule) count(value any) (int, error) {
	x, err := r.number(value)
	if err == nil && x != math.Trunc(x) {
		return 0, fmt.Errorf("must be a whole number, not %s", formatNumber(x))
	}
	return int(x), err
}

// items takes a single value as a list of one.
func items(value any) []any {
	switch list := value.(type) {
	case []any:
		return list
	case []map[string]any:
		var tables []any
		for _, table := range list {
			tables = append(tables, table)
		}
		return tables
	}
	return []any{value}
}

func points(value any) (all []Point, err error) {
	for _, item := range items(value) {
		table, ok := item.(map[string]any)
		if !ok || len(table) == 0 {
			return nil, fmt.Errorf("must list cases as in [{velocity = 10, width = 0.01}], not %s", describe(item))
		}
		point := Point{}
		for name, value := range table {
			i := slices.IndexFunc(sweepable, func(s setting) bool { return s.name() == name })
			if i < 0 {
				return nil, fmt.Errorf("names %q, which is not a parameter that can be swept", name)
			}
			if point[name], err = sweepable[i].rule.number(value); err != nil {
				return nil, fmt.Errorf("has a %s that %w", name, err)
			}
		}
		all = append(all, point)
	}
	return all, nil
}

func describe(value any) string {
	switch value := value.(type) {
	case string:
		return "the text " + strconv.Quote(value)
	case []any, []map[string]any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}
