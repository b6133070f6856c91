package configs

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"eddyline/solver/model"

	"github.com/BurntSushi/toml"
)

// formatNumber writes a number for a message. The hash that holds cases out takes it too, so it
// must never change.
func formatNumber(x float64) string {
	if isWhole(x) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x, 'g', -1, 64)), "+")
}

func isWhole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) < 1e15 }

func formatList[T any](values []T, format func(T) string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = format(value)
	}
	return strings.Join(texts, ", ")
}

func (p Point) String() string {
	assignment := func(name string) string { return name + " = " + formatNumber(p[name]) }
	return "{" + formatList(slices.Sorted(maps.Keys(p)), assignment) + "}"
}

// inlineTable keeps its keys in order and on one line, which the TOML library's tables do not.
type inlineTable []pair

type pair struct {
	key   string
	value any
}

func sortedTable[T any](values map[string]T) inlineTable {
	table := inlineTable{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		table = append(table, pair{key, values[key]})
	}
	return table
}

// MarshalTOML implements [toml.Marshaler].
func (t inlineTable) MarshalTOML() ([]byte, error) {
	return []byte("{" + formatList(t, pair.String) + "}"), nil
}

// String is the pair as the TOML library writes it.
func (p pair) String() string {
	text, err := toml.Marshal(map[string]any{p.key: withIntegers(p.value)})
	if err != nil {
		panic(err) // the schema has only types that TOML has
	}
	return strings.TrimSpace(string(text))
}

// withIntegers keeps 10 from being written as 10.0.
func withIntegers(value any) any {
	switch value := value.(type) {
	case float64:
		if isWhole(value) {
			return int64(value)
		}
	case []float64:
		list := make([]any, len(value))
		for i, x := range value {
			list[i] = withIntegers(x)
		}
		return list
	}
	return value
}

// written is the setting's value, in the types that the TOML library takes.
func (s setting) written() any {
	switch value := s.value.(type) {
	case *string:
		return *value
	case *Sweep:
		return value.written()
	case *[]string:
		return append([]string{}, *value...)
	case *[]float64:
		return append([]float64{}, *value...)
	case *model.Timeline:
		return writtenTimeline(*value)
	case *Precision:
		return value.written()
	case **Config:
		return writtenEarlier(*value)
	case *[]Measurement:
		list := []any{}
		for _, m := range *value {
			list = append(list, m.written())
		}
		return list
	case *Table:
		return sortedTable(*value)
	case *CaseTable:
		return value.written()
	case *Conditions:
		return writtenParts(value.parts())
	case *[]Scalar:
		list := []any{}
		for _, scalar := range *value {
			list = append(list, scalar.written())
		}
		return list
	case *[]Point:
		list := []any{}
		for _, point := range *value {
			list = append(list, sortedTable(point))
		}
		return list
	case *float64:
		return *value
	}
	return s.value
}

// text is the setting's value in TOML.
func (s setting) text() string { return valueText(s.written()) }

func valueText(value any) string { return strings.TrimPrefix(pair{"x", value}.String(), "x = ") }

// TOML writes the settings of some sections.
func (c *Config) TOML(sections []string) string {
	return write(slices.DeleteFunc(c.storedIn(sections), c.isImplied), func(line string, _ setting) string { return line })
}

// AnnotatedTOML writes every setting, with its meaning as a comment.
func (c *Config) AnnotatedTOML() string {
	return write(c.storedIn(AllSections), func(line string, s setting) string {
		if _, isSweep := s.value.(*Sweep); isSweep && c.Sweep.Cases[s.name()] != nil {
			s.meaning = "sweep.cases replaces it"
		}
		return fmt.Sprintf("%-32s # %s", line, s.meaning)
	})
}

func write(settings []setting, finish func(line string, s setting) string) string {
	var text strings.Builder
	section := ""
	for _, s := range settings {
		if s.section() != section {
			section = s.section()
			fmt.Fprintf(&text, "\n[%s]\n", section)
		}
		text.WriteString(finish(pair{s.name(), s.written()}.String(), s) + "\n")
	}
	return strings.TrimPrefix(text.String(), "\n")
}
