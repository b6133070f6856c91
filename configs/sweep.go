package configs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"eddyline/solver/model"
)

// Sweep is the values of a parameter: a list, or a range. The zero Sweep is a parameter that is not set.
type Sweep struct {
	List     []float64
	From, To float64
	Count    int // 0 in a range leaves the values to the Halton sample
	Log      bool
	Whole    bool // a range's values are rounded to whole numbers
}

// automatic is the text that leaves a parameter to the flow.
const automatic = "auto"

// List returns the sweep of those values.
func List(values ...float64) Sweep { return Sweep{List: values} }

func (s Sweep) isRange() bool { return s.From != s.To }
func (s Sweep) isSet() bool   { return s.List != nil || s.isRange() }
func (s Sweep) varies() bool  { return len(s.List) > 1 || s.isRange() }
func (s Sweep) sampled() bool { return s.isRange() && s.Count == 0 }

// at is the value a fraction of the way through a range. It is rounded, so that it stays the same
// case when the range's count grows.
func (s Sweep) at(fraction float64) float64 {
	x := s.From + float64((s.To-s.From)*fraction) // the conversion keeps a build from fusing the two
	if s.Log {
		x = s.From * math.Pow(s.To/s.From, fraction)
	}
	switch {
	case s.Whole:
		return math.Round(x)
	case s.From*s.To < 0 && math.Abs(x) < 1e-12*math.Abs(s.From): // what rounding has left of a zero
		return 0
	}
	return model.AsTyped(x)
}

// length is the number of values that the sweep multiplies the cases by.
func (s Sweep) length() int { return max(1, len(s.List), s.Count) }

func (s Sweep) value(i int) float64 {
	if s.List != nil {
		return s.List[i]
	}
	return s.at(float64(i) / float64(s.Count-1))
}

// ends is the lowest and the highest value.
func (s Sweep) ends() []float64 {
	values := s.List
	if values == nil {
		values = []float64{s.at(0), s.at(1)}
	}
	return []float64{slices.Min(values), slices.Max(values)}
}

func (s Sweep) written() any {
	switch {
	case !s.isSet():
		return automatic
	case len(s.List) == 1:
		return s.List[0]
	case s.List != nil:
		return s.List
	}
	span := inlineTable{{"from", s.From}, {"to", s.To}}
	if s.Count > 0 {
		span = append(span, pair{"count", s.Count})
	}
	if s.Log {
		span = append(span, pair{"scale", "log"})
	}
	return span
}

func (r rule) sweep(value any) (Sweep, error) {
	if table, ok := value.(map[string]any); ok {
		return r.span(table)
	}
	if text, ok := value.(string); ok && slices.Contains(r.choices, strings.ToLower(text)) {
		return Sweep{}, nil
	}
	var list []float64
	seen := map[float64]bool{}
	for _, item := range items(value) {
		x, err := r.number(item)
		if err != nil {
			return Sweep{}, err
		}
		if seen[x] {
			return Sweep{}, fmt.Errorf("lists %s twice", formatNumber(x))
		}
		list = append(list, x)
		seen[x] = true
	}
	if list == nil {
		return Sweep{}, errors.New("must not be an empty list")
	}
	return List(list...), nil
}

func (r rule) span(table map[string]any) (Sweep, error) {
	s, scale := Sweep{Whole: r.whole}, "linear"
	parts := []setting{
		{key: "from", value: &s.From, rule: r},
		{key: "to", value: &s.To, rule: r},
		{key: "count", value: &s.Count, rule: between(2, MaxCases)},
		{key: "scale", value: &scale, rule: oneOf("linear", "log")},
	}
	if err := assignParts(parts, table); err != nil {
		return s, fmt.Errorf("is a range, %w", err)
	}
	s.Log = scale == "log"
	switch {
	case table["from"] == nil || table["to"] == nil || math.IsInf(s.From+s.To, 0):
		return s, errors.New("is a range, which needs a finite from and to")
	case s.From == s.To || !s.Whole && math.Abs(s.To-s.From) <= 1e-4*math.Abs(s.From):
		return s, errors.New("is a range whose from and to are (nearly) equal")
	case s.Log && s.From*s.To <= 0:
		return s, errors.New("is a log range, which cannot reach 0")
	}
	return s, nil
}
