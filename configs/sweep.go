package configs

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// Sweep is the values of a parameter: a list, or a range.
type Sweep struct {
	List     []float64
	From, To float64
	Count    int // 0 in a range leaves the values to the Halton sample
	Log      bool
}

// List returns the sweep of those values.
func List(values ...float64) Sweep { return Sweep{List: values} }

func (s Sweep) sampled() bool { return s.List == nil && s.Count == 0 }

// at is the value a fraction of the way through a range. It is rounded, so that it stays the same
// case when the range's count grows.
func (s Sweep) at(fraction float64) float64 {
	x := s.From + float64((s.To-s.From)*fraction) // the conversion keeps a build from fusing the two
	if s.Log {
		x = s.From * math.Pow(s.To/s.From, fraction)
	}
	return AsTyped(x)
}

// AsTyped rounds a computed number to 12 digits, which gives the one that a user would type.
func AsTyped(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return rounded
}

// length is the number of values that the sweep multiplies the cases by.
func (s Sweep) length() int { return max(1, len(s.List), s.Count) }

func (s Sweep) value(i int) float64 {
	if s.List != nil {
		return s.List[i]
	}
	return s.at(float64(i) / float64(s.Count-1))
}

func (s Sweep) String() string {
	if len(s.List) == 1 {
		return formatNumber(s.List[0])
	} else if s.List != nil {
		return "[" + formatList(s.List, formatNumber) + "]"
	}
	text := fmt.Sprintf("{from = %s, to = %s", formatNumber(s.From), formatNumber(s.To))
	if s.Count > 0 {
		text += fmt.Sprintf(", count = %d", s.Count)
	}
	if s.Log {
		text += `, scale = "log"`
	}
	return text + "}"
}

func (r rule) sweep(value any) (Sweep, error) {
	if table, ok := value.(map[string]any); ok {
		return r.span(table)
	}
	var list []float64
	seen := map[float64]bool{}
	for _, item := range items(value) {
		x, err := r.number(item)
		if err != nil {
			return Sweep{}, err
		} else if seen[x] {
			return Sweep{}, fmt.Errorf("lists %s twice", formatNumber(x))
		}
		list, seen[x] = append(list, x), true
	}
	if list == nil {
		return Sweep{}, errors.New("must not be an empty list")
	}
	return List(list...), nil
}

func (r rule) span(table map[string]any) (s Sweep, err error) {
	scale := "linear"
	parts := map[string]setting{
		"from": {value: &s.From, rule: r}, "to": {value: &s.To, rule: r},
		"count": {value: &s.Count, rule: between(2, MaxCases)}, "scale": {value: &scale, rule: oneOf("linear", "log")},
	}
	if err := assignParts(parts, table); err != nil {
		return s, fmt.Errorf("is a range, %w", err)
	}
	s.Log = scale == "log"
	switch {
	case table["from"] == nil || table["to"] == nil || math.IsInf(s.From+s.To, 0):
		return s, errors.New("is a range, which needs a finite from and to")
	case math.Abs(s.To-s.From) <= 1e-4*math.Abs(s.From):
		return s, errors.New("is a range whose from and to are (nearly) equal")
	case s.Log && s.From*s.To == 0:
		return s, errors.New("is a log range, which cannot reach 0")
	}
	return s, nil
}
