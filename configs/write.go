package configs

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// formatNumber writes a TOML number that reads back exactly.
func formatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x, 'g', -1, 64)), "+")
}

func formatList[T any](values []T, format func(T) string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = format(value)
	}
	return strings.Join(texts, ", ")
}

func (p Point) String() string {
	return "{" + formatList(slices.Sorted(maps.Keys(p)), func(name string) string { return name + " = " + formatNumber(p[name]) }) + "}"
}

// text is the setting's value in TOML.
func (s setting) text() string {
	switch value := s.value.(type) {
	case *string:
		return strconv.Quote(*value)
	case *float64:
		return formatNumber(*value)
	case *bool:
		return strconv.FormatBool(*value)
	case *Table:
		return value.String()
	case *[]Scalar:
		return "[" + formatList(*value, Scalar.String) + "]"
	case *int:
		return strconv.Itoa(*value)
	case *Sweep:
		return value.String()
	case *[]Point:
		return "[" + formatList(*value, Point.String) + "]"
	}
	panic("setting " + s.key + " has no known type")
}

// TOML writes the settings of some sections, with their meanings as comments if annotated.
func (c *Config) TOML(sections []string, annotated bool) string {
	var text strings.Builder
	section := ""
	for _, s := range c.settingsIn(sections) {
		if s.section() != section {
			section = s.section()
			fmt.Fprintf(&text, "\n[%s]\n", section)
		}
		line := s.name() + " = " + s.text()
		if annotated {
			line = fmt.Sprintf("%-32s # %s", line, s.meaning)
		}
		text.WriteString(line + "\n")
	}
	return strings.TrimPrefix(text.String(), "\n")
}
