package configs

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"maps"
	"math"
	"slices"
	"strings"
)

// Parameter is a setting that may differ from case to case.
type Parameter struct {
	Name, Key, Units string
	Swept            bool
}

func onlySweeps(settings []setting) []setting {
	return slices.DeleteFunc(settings, func(s setting) bool {
		_, ok := s.value.(*Sweep)
		return !ok
	})
}

// parameters is the flow's settings that can be swept, from the one that varies slowest.
func (c *Config) parameters() []setting { return onlySweeps(c.settingsIn(DataSections)) }

// sweepable is the parameters of all flows, for their names and rules.
var sweepable = onlySweeps(Default().settings())

func (s setting) sweep() Sweep { return *s.value.(*Sweep) }

// Parameters lists the settings that can be swept.
func (c *Config) Parameters() (all []Parameter) {
	for _, s := range c.parameters() {
		all = append(all, Parameter{s.name(), s.key, s.units, len(s.sweep().List) != 1})
	}
	return all
}

// Swept is the parameters that differ between cases.
func (c *Config) Swept() []Parameter {
	return slices.DeleteFunc(c.Parameters(), func(p Parameter) bool { return !p.Swept })
}

// Listed is the parameters that tables of cases show: the flow's, and any other that is swept.
func (c *Config) Listed() []Parameter {
	return slices.DeleteFunc(c.Parameters(), func(p Parameter) bool { return !p.Swept && !strings.HasPrefix(p.Key, "flow.") })
}

// Describe names a case by its listed parameters, leaving out a fixed viscosity if there are others.
func (c *Config) Describe(point Point) string {
	shown := c.Listed()
	if len(shown) > 1 {
		shown = slices.DeleteFunc(shown, func(p Parameter) bool { return !p.Swept && p.Name == "viscosity" })
	}
	return formatList(shown, func(p Parameter) string { return p.Name + " = " + formatNumber(point[p.Name]) })
}

// caseCount is a float because unchecked sweeps can make it overflow an int.
func (c *Config) caseCount() float64 {
	count := float64(max(1, c.Sweep.Halton))
	for _, s := range c.parameters() {
		count *= float64(s.sweep().length())
	}
	return count
}

// Cases returns every parameter's value in every case: the product of the sweeps, in which the
// Halton sample varies slowest and the last parameter fastest.
func (c *Config) Cases() []Point {
	cases, parameters, sampled := make([]Point, int(c.caseCount())), c.parameters(), map[string]Sweep{}
	for i := range cases {
		point, rest := Point{}, i
		for _, s := range slices.Backward(parameters) {
			if sweep := s.sweep(); sweep.sampled() {
				sampled[s.name()] = sweep
			} else {
				point[s.name()] = sweep.value(rest % sweep.length())
				rest /= sweep.length()
			}
		}
		cases[i] = Halton(rest+1, sampled, point)
	}
	return cases
}

// Corners returns the cases at the ends of every sweep. In corner i, swept parameter k is at its
// highest if bit k of i is set.
func (c *Config) Corners() []Point {
	cases := c.Cases()
	corners := []Point{cases[0]}
	for _, p := range c.Swept() {
		compare := func(a, b Point) int { return cmp.Compare(a[p.Name], b[p.Name]) }
		var doubled []Point
		for _, end := range []Point{slices.MinFunc(cases, compare), slices.MaxFunc(cases, compare)} {
			for _, corner := range corners {
				corner = maps.Clone(corner)
				corner[p.Name] = end[p.Name]
				doubled = append(doubled, corner)
			}
		}
		corners = doubled
	}
	return corners
}

// radicalInverse mirrors the digits of n about the point. It gives the plain Halton sequence:
// gonum's is scrambled, and moves its points when their number grows.
func radicalInverse(n, base int) (x float64) {
	for unit := 1.0; n > 0; n /= base {
		unit /= float64(base)
		x += unit * float64(n%base)
	}
	return x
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

// HeldOut says of each of the config's cases whether it is left out of training. The fraction is
// chosen by a hash of the parameters, so it does not depend on any seed.
func (c *Config) HeldOut(cases []Point) []bool {
	held, order, hashes := make([]bool, len(cases)), make([]int, len(cases)), make([][sha256.Size]byte, len(cases))
	for i, point := range cases {
		held[i] = slices.ContainsFunc(c.Surrogate.HoldOut, func(p Point) bool { return p.selects(point) })
		order[i], hashes[i] = i, sha256.Sum256([]byte(point.String()))
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(hashes[a][:], hashes[b][:]) })
	for _, i := range order[:int(math.Ceil(c.Surrogate.HoldOutFraction*float64(len(cases))-1e-9))] {
		held[i] = true
	}
	return held
}

// Halton returns point n, from 1, of the Halton sequence over ranges. The other parameters are
// those of fixed.
func Halton(n int, ranges map[string]Sweep, fixed Point) Point {
	point, bases := maps.Clone(fixed), []int{2, 3, 5, 7, 11, 13}
	for _, s := range sweepable {
		if sweep, ok := ranges[s.name()]; ok {
			point[s.name()], bases = sweep.at(radicalInverse(n, bases[0])), bases[1:]
		}
	}
	return point
}
