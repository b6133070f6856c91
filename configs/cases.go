package configs

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"slices"

	"eddyline/solver/model"
)

// CaseList is the product of the table of cases, the Halton sample and the sweeps, from the slowest
// to the fastest. It computes a case when asked, so it takes no room however long it is.
type CaseList struct {
	config *Config
	names  []string // of all parameters
	fixed  Point    // the values of those that no sweep varies

	listed, sampled []Parameter // those that have a list or a count, and those of the sample
	axes            []haltonAxis
	count           int
	physics         *physics
}

// Cases lists the config's cases.
func (c *Config) Cases() CaseList {
	l := CaseList{config: c, fixed: Point{}, count: int(c.caseCount()), physics: newPhysics(c)}
	for _, p := range c.Parameters() {
		l.names = append(l.names, p.Name)
		switch {
		case p.Sampled():
			l.sampled = append(l.sampled, p)
		case p.sweep.varies():
			l.listed = append(l.listed, p)
		case !p.Automatic():
			l.fixed[p.Name] = p.sweep.List[0]
		}
	}
	l.axes = haltonAxes(len(l.sampled))
	return l
}

// caseCount is a float because unchecked sweeps can make it overflow an int.
func (c *Config) caseCount() float64 {
	count := float64(max(1, c.Sweep.Halton)) * float64(max(1, c.Sweep.Cases.rows()))
	for _, p := range c.Parameters() {
		count *= float64(p.sweep.length())
	}
	return count
}

// Len is the number of cases.
func (l CaseList) Len() int { return l.count }

// At returns every parameter's value in a case.
func (l CaseList) At(index int) Point {
	point, rest := maps.Clone(l.fixed), index
	for _, p := range slices.Backward(l.listed) {
		point[p.Name] = p.sweep.value(rest % p.sweep.length())
		rest /= p.sweep.length()
	}
	samples := max(1, l.config.Sweep.Halton)
	for i, p := range l.sampled {
		point[p.Name] = p.sweep.at(l.axes[i].at(1 + rest%samples))
	}
	return l.withRow(point, rest/samples)
}

// withRow completes a point with a row of the table of cases.
func (l CaseList) withRow(point Point, row int) Point {
	for name, column := range l.config.Sweep.Cases {
		point[name] = column[row]
	}
	return l.withPoints(point)
}

// withPoints lets the flow choose the grid, if the config leaves that to it.
func (l CaseList) withPoints(point Point) Point {
	if !l.config.Grid.Points.isSet() {
		point["points"] = float64(l.physics.kind.Points(point))
	}
	return point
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

// Extremes is the cases that any limit is met at first: each row of the table, at both ends of
// every sweep. If there are many of those, and more than there are cases, it is the cases themselves.
func (l CaseList) Extremes() (count int, at func(index int) Point) {
	const few = 64
	varied := slices.Concat(l.listed, l.sampled)
	rows := max(1, l.config.Sweep.Cases.rows())
	if len(varied) > 20 || rows<<len(varied) > max(few, l.count) {
		return l.count, l.At
	}
	ends := make([][]float64, len(varied))
	for k, p := range varied {
		ends[k] = p.sweep.ends()
	}
	return rows << len(varied), func(index int) Point {
		point := maps.Clone(l.fixed)
		for k, p := range varied {
			point[p.Name] = ends[k][index>>k&1]
		}
		return l.withRow(point, index>>len(varied))
	}
}

// EachExtreme applies a check to each of those cases, and stops at the first error.
func (l CaseList) EachExtreme(check func(Point, model.Case) error) error {
	count, at := l.Extremes()
	for i := range count {
		point := at(i)
		if err := check(point, l.Case(point)); err != nil {
			return err
		}
	}
	return nil
}

// Scattered returns point n, from 1, of the Halton sequence over some ranges. The other parameters
// are those of another case.
func (l CaseList) Scattered(n int, ranges map[string]Sweep, other Point) Point {
	point, axes := maps.Clone(other), haltonAxes(len(ranges))
	for _, p := range l.config.Parameters() {
		if sweep, ok := ranges[p.Name]; ok {
			sweep.Whole = p.rule.whole
			point[p.Name] = sweep.at(axes[0].at(n))
			axes = axes[1:]
		}
	}
	return l.withPoints(point)
}

// hashed is a case's place in the order of the hashes of all cases' values.
type hashed struct {
	hash  uint64
	index int
}

var hashSeed = maphash.MakeSeed()

func (l CaseList) hash(point Point) uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	for _, name := range l.names {
		maphash.WriteComparable(&hash, point[name])
	}
	return hash.Sum64()
}

func (l CaseList) byHash() []hashed {
	entries := make([]hashed, l.count)
	for index, point := range l.All() {
		entries[index] = hashed{hash: l.hash(point), index: index}
	}
	slices.SortFunc(entries, func(a, b hashed) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.index, b.index))
	})
	return entries
}

// Index returns a function that finds a case's index. It takes 16 bytes a case.
func (l CaseList) Index() func(Point) (index int, found bool) {
	entries := l.byHash()
	compare := func(e hashed, hash uint64) int { return cmp.Compare(e.hash, hash) }
	return func(point Point) (int, bool) {
		i, found := slices.BinarySearchFunc(entries, l.hash(point), compare)
		if !found {
			return 0, false
		}
		return entries[i].index, true
	}
}

// repeated returns two cases that are the same, if there are any. Only a table and a range of
// whole numbers can make them.
func (l CaseList) repeated() (first, second int, found bool) {
	isRounded := func(p Parameter) bool { return p.sweep.Whole }
	if l.config.Sweep.Cases == nil && !slices.ContainsFunc(slices.Concat(l.listed, l.sampled), isRounded) {
		return 0, 0, false
	}
	entries := l.byHash()
	for i := 1; i < len(entries); i++ {
		if entries[i].hash == entries[i-1].hash {
			return entries[i-1].index, entries[i].index, true
		}
	}
	return 0, 0, false
}
