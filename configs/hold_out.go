package configs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

func pointsOf(value any) ([]Point, error) {
	var all []Point
	for _, item := range items(value) {
		table, ok := item.(map[string]any)
		if !ok || len(table) == 0 {
			return nil, fmt.Errorf("must list cases as in [{velocity = 10, width = 0.01}], not %s", describe(item))
		}
		point := Point{}
		for name, given := range table {
			point[name], ok = asNumber(given)
			if !ok {
				return nil, fmt.Errorf("has a %s that must be a number, not %s", name, describe(given))
			}
		}
		all = append(all, point)
	}
	return all, nil
}

// selects reports whether a case has all the values of p.
func (p Point) selects(point Point) bool {
	for name, value := range p {
		if point[name] != value && !(math.Abs(point[name]/value-1) < 1e-9) {
			return false
		}
	}
	return true
}

// checkHoldOut refuses an entry of surrogate.hold_out that selects no case.
func (c *Config) checkHoldOut(held Point) error {
	cases := c.Cases()
	for name := range held {
		if !slices.Contains(cases.names, name) {
			return fmt.Errorf("surrogate.hold_out names %q, which is not a parameter of this flow", name)
		}
	}
	for _, point := range cases.All() {
		if held.selects(point) {
			return nil
		}
	}
	return fmt.Errorf("surrogate.hold_out names %v, which is not a case of the sweep", held)
}

// HeldOut says of each of the config's cases whether it is left out of training. The fraction is
// chosen by a hash of the parameters, so it does not depend on any seed.
func (c *Config) HeldOut() []bool {
	cases := c.Cases()
	held := make([]bool, cases.Len())
	if len(c.Surrogate.HoldOut) > 0 {
		for index, point := range cases.All() {
			held[index] = slices.ContainsFunc(c.Surrogate.HoldOut, func(p Point) bool { return p.selects(point) })
		}
	}
	if c.Surrogate.HoldOutFraction == 0 {
		return held
	}

	defining, order := c.Defining(), make([]hashed, len(held))
	for index, point := range cases.All() {
		hash := sha256.Sum256([]byte(point.Only(defining).String()))
		order[index] = hashed{hash: binary.BigEndian.Uint64(hash[:]), index: index}
	}
	slices.SortFunc(order, func(a, b hashed) int { return cmp.Compare(a.hash, b.hash) })
	count := int(math.Ceil(c.Surrogate.HoldOutFraction*float64(len(held)) - 1e-9))
	for _, entry := range order[:count] {
		held[entry.index] = true
	}
	return held
}
