package statistics

import (
	"fmt"
	"maps"
	"slices"

	"eddyline/solver/model"
)

// statistic is a value of ensemble.gather. Each has a file, which registers it.
type statistic struct {
	name string
	// everySnapshot takes it at all of them, and over any time average. The others are taken at
	// [model.Case.GatherSnapshots].
	everySnapshot bool
	// isAutomatic, if not nil, says which cases have it. Nobody then asks for it.
	isAutomatic func(setup *model.Setup) bool

	values      func(setup *model.Setup) int // the length of its sums for one time
	newAdder    func(setup *model.Setup) adder
	outputs     func(setup *model.Setup) []output
	coordinates func(setup *model.Setup) []Quantity // of its outputs' last axes, or nil
}

// output is one of the quantities that a statistic gives, at one time.
type output struct {
	subject, name string // as in u_skewness, which becomes u_time_skewness over the time average
	axes          []Axis
	unit          Unit
	coordinates   string
	of, error     func(e *Ensemble, p pool) []float64 // the second may be nil
}

var statistics = map[string]statistic{}

func register(s statistic) { statistics[s.name] = s }

// Gatherable lists the names that [model.Gathering] may have.
func Gatherable() []string {
	isAutomatic := func(name string) bool { return statistics[name].isAutomatic != nil }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(statistics)), isAutomatic)
}

// GatheredAtTimes lists those of them that are taken at [model.Case.GatherSnapshots].
func GatheredAtTimes() []string {
	return slices.DeleteFunc(Gatherable(), func(name string) bool { return statistics[name].everySnapshot })
}

// CheckGathering refuses an unknown name.
func CheckGathering(g model.Gathering) error {
	for _, name := range g.Statistics {
		if !slices.Contains(Gatherable(), name) {
			return fmt.Errorf("no statistic is called %q: there are %v", name, Gatherable())
		}
	}
	return nil
}

// wanted lists a case's statistics in one order, however they were given.
func wanted(setup *model.Setup) []statistic {
	var all []statistic
	for _, name := range slices.Sorted(maps.Keys(statistics)) {
		s := statistics[name]
		if slices.Contains(setup.Gathering.Statistics, name) || s.isAutomatic != nil && s.isAutomatic(setup) {
			all = append(all, s)
		}
	}
	return all
}

func (s statistic) snapshots(setup *model.Setup) []int {
	if !s.everySnapshot {
		return setup.GatherSnapshots()
	}
	all := make([]int, setup.Snapshots+1)
	for snapshot := range all {
		all[snapshot] = snapshot
	}
	return all
}

func (s statistic) isAveraged(setup *model.Setup) bool {
	return setup.HasAverages() && (s.everySnapshot || setup.GatherSnapshots() == nil)
}

// gathered lists the quantities of a case's statistics.
func gathered(setup *model.Setup) []Quantity {
	var all []Quantity
	for i, s := range wanted(setup) {
		if s.coordinates != nil {
			for _, q := range s.coordinates(setup) {
				if !slices.ContainsFunc(all, func(other Quantity) bool { return other.Name == q.Name }) {
					all = append(all, q)
				}
			}
		}
		atSnapshots := func(e *Ensemble) []pool { return e.Sums.atSnapshots(i) }
		overTime := func(e *Ensemble) []pool { return e.Sums.overTime(i) }
		for _, o := range s.outputs(setup) {
			switch {
			case s.everySnapshot && s.isAveraged(setup):
				all = append(all, o.quantity("_", atSnapshots, Time), o.quantity("_time_", overTime))
			case s.everySnapshot:
				all = append(all, o.quantity("_", atSnapshots, Time))
			case s.isAveraged(setup):
				all = append(all, o.quantity("_", overTime))
			default:
				all = append(all, o.quantity("_", atSnapshots, GatherTime))
			}
		}
	}
	return all
}

// quantity joins the output's values in several pools, along any first axis.
func (o output) quantity(joint string, pools func(e *Ensemble) []pool, first ...Axis) Quantity {
	inEachPool := func(of func(e *Ensemble, p pool) []float64) func(e *Ensemble) []float64 {
		return func(e *Ensemble) []float64 {
			var values []float64
			for _, p := range pools(e) {
				values = append(values, of(e, p)...)
			}
			return values
		}
	}
	q := Quantity{
		Name: o.subject + joint + o.name, Axes: slices.Concat(first, o.axes), Unit: o.unit,
		Gathered: true, Coordinates: o.coordinates, Of: inEachPool(o.of),
	}
	if o.error != nil {
		q.Error = inEachPool(o.error)
	}
	return q
}

// atSnapshots returns the pools of one of the placed statistics.
func (s *Sums) atSnapshots(statistic int) []pool {
	p := s.layout.placed[statistic]
	pools := make([]pool, len(p.snapshots))
	for i, snapshot := range p.snapshots {
		pools[i].values = p.sections[i].of(s.Values)
		for field := range s.setup.FieldCount() {
			pools[i].powers = append(pools[i].powers, s.powers(snapshot, field))
		}
	}
	return pools
}

// overTime returns its one pool of all samples.
func (s *Sums) overTime(statistic int) []pool {
	all := s.pooled()
	all.values = s.layout.placed[statistic].averaged.of(s.layout.sampled.of(s.Values))
	return []pool{all}
}
