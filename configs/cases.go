package configs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"iter"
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

// CaseList is the product of the sweeps, in which the Halton sample varies slowest and the last
// parameter fastest. It computes a case when asked, so it takes no room however long it is.
type CaseList struct {
	names   []string // of the parameters that are not sampled
	sweeps  []Sweep
	sampled map[string]Sweep
	count   int
}

// Cases lists the config's cases.
func (c *Config) Cases() CaseList {
	list := CaseList{sampled: map[string]Sweep{}, count: int(c.caseCount())}
	for _, s := range c.parameters() {
		if sweep := s.sweep(); sweep.sampled() {
			list.sampled[s.name()] = sweep
		} else {
			list.names, list.sweeps = append(list.names, s.name()), append(list.sweeps, sweep)
		}
	}
	return list
}

// Len is the number of cases.
func (l CaseList) Len() int { return l.count }

// At returns every parameter's value in a case.
func (l CaseList) At(index int) Point {
	point, rest := Point{}, index
	for i, sweep := range slices.Backward(l.sweeps) {
		point[l.names[i]] = sweep.value(rest % sweep.length())
		rest /= sweep.length()
	}
	if len(l.sampled) == 0 {
		return point
	}
	return Halton(rest+1, l.sampled, point)
}

// All yields the cases in order.
func (l CaseList) All() iter.Seq2[int, Point] {
	return func(yield func(int, Point) bool) {
		for index := range l.count {
			if !yield(index, l.At(index)) {
				return
			}
		}
	}
}

// ContainsFunc reports whether any case passes a test.
func (l CaseList) ContainsFunc(test func(Point) bool) bool {
	for _, point := range l.All() {
		if test(point) {
			return true
		}
	}
	return false
}

// Sampled returns the range over which the Halton sample spreads a parameter, if it does.
func (l CaseList) Sampled(name string) (low, high float64, ok bool) {
	sweep, ok := l.sampled[name]
	return min(sweep.From, sweep.To), max(sweep.From, sweep.To), ok
}

// Index returns a function that finds a case's index. It takes 16 bytes a case.
func (l CaseList) Index() func(Point) (index int, found bool) {
	type entry struct {
		hash  uint64
		index int
	}
	seed := maphash.MakeSeed()
	entries := make([]entry, l.count)
	for index, point := range l.All() {
		entries[index] = entry{maphash.String(seed, point.String()), index}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.hash, b.hash) })
	return func(point Point) (int, bool) {
		hash := maphash.String(seed, point.String())
		i, found := slices.BinarySearchFunc(entries, hash, func(e entry, hash uint64) int { return cmp.Compare(e.hash, hash) })
		if !found {
			return 0, false
		}
		return entries[i].index, true
	}
}

// Corners returns the cases at the ends of every sweep, and of every range that is sampled. In
// corner i, swept parameter k is at its highest if bit k of i is set.
func (c *Config) Corners() []Point {
	corners := []Point{c.Cases().At(0)}
	for _, s := range c.parameters() {
		sweep := s.sweep()
		values := sweep.List
		if len(values) == 1 {
			continue
		} else if values == nil {
			values = []float64{sweep.at(0), sweep.at(1)}
		}
		var doubled []Point
		for _, end := range []float64{slices.Min(values), slices.Max(values)} {
			for _, corner := range corners {
				corner = maps.Clone(corner)
				corner[s.name()] = end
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
		x += float64(unit * float64(n%base)) // not fused, as in Sweep.at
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
func (c *Config) HeldOut() []bool {
	cases := c.Cases()
	held := make([]bool, cases.Len())
	for index := 0; index < len(held) && len(c.Surrogate.HoldOut) > 0; index++ {
		point := cases.At(index)
		held[index] = slices.ContainsFunc(c.Surrogate.HoldOut, func(p Point) bool { return p.selects(point) })
	}
	if c.Surrogate.HoldOutFraction == 0 {
		return held
	}
	order, hashes := make([]int, len(held)), make([]uint64, len(held))
	for index, point := range cases.All() {
		hash := sha256.Sum256([]byte(point.String()))
		order[index], hashes[index] = index, binary.BigEndian.Uint64(hash[:])
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(hashes[a], hashes[b]) })
	for _, index := range order[:int(math.Ceil(c.Surrogate.HoldOutFraction*float64(len(held))-1e-9))] {
		held[index] = true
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
