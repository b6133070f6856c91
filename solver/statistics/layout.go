package statistics

import (
	"slices"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// layout says where the further sums of a case lie: those beyond the means, the rms and the tallies.
// A part that the case does not call for is empty.
type layout struct {
	setup    *model.Setup
	width    int      // of a row of nodes
	rounding Rounding // of all further sums
	placed   []placed

	histories, averages, sampled, counted section
	sampledAlone                          int // the length of [model.Line.Sampled]
	end                                   int
}

// section is a stretch of the sums.
type section struct{ start, length int }

func (s section) of(values []int64) []int64 { return values[s.start:][:s.length] }

// placed is a gathered statistic, with the places of its sums.
type placed struct {
	statistic
	snapshots []int
	sections  []section // for each of those
	averaged  section   // within the sums of the samples
}

func newLayout(setup *model.Setup) *layout {
	l := &layout{setup: setup, width: kernel.Granules(setup.Points), rounding: NewRounding(setup), end: CoreValues(setup)}
	l.histories = reserve(&l.end, historyGroupValues(setup))
	l.averages = reserve(&l.end, averageGroupValues(setup))
	l.counted = reserve(&l.end, countedValues(setup))
	if setup.HasAverages() {
		l.sampledAlone = sampledHead + setup.FieldCount()*limbs*l.width
	}
	isPooled := setup.HasAverages() && setup.Samples() > 1
	for _, s := range wanted(setup) {
		p := placed{statistic: s, snapshots: s.snapshots(setup)}
		for range p.snapshots {
			p.sections = append(p.sections, reserve(&l.end, s.values(setup)))
		}
		if s.isAveraged(setup) {
			p.averaged, isPooled = reserve(&l.sampledAlone, s.values(setup)), true
		}
		l.placed = append(l.placed, p)
	}
	if isPooled { // or else the snapshots give the time averages
		l.sampled = reserve(&l.end, l.sampledAlone)
	}
	return l
}

func reserve(end *int, length int) section {
	if length == 0 {
		return section{}
	}
	start := kernel.Granules(*end) // so that no vector straddles two cache lines
	*end = start + length
	return section{start: start, length: length}
}

// The sums of the samples begin with two counts. The powers of each field follow, and then the statistics.
const (
	sampleCount = iota
	sampleOverflows
	sampledHead
)

// pool is the samples that a statistic is taken from: one snapshot of all realizations, or all
// samples after the spin-up.
type pool struct {
	powers []powers // of each field
	values []int64  // the statistic's own
}

// pool reads the sums of some samples.
func (l *layout) pool(sampled []int64) pool {
	var p pool
	for field := range l.setup.FieldCount() {
		own := powersIn(sampled[sampledHead:], field, l.width, l.rounding.Offsets[field], l.rounding.Steps[field])
		own.count = int(sampled[sampleCount])
		p.powers = append(p.powers, own)
	}
	return p
}

func (s *Sums) pooled() pool { return s.layout.pool(s.layout.sampled.of(s.Values)) }

func (s *Sums) averageGroups() averageGroups {
	return averageGroups{grouped: s.layout.averages.of(s.Values), layout: s.layout}
}

func (s *Sums) historyGroups() historyGroups {
	return historyGroups{grouped: s.layout.histories.of(s.Values), layout: s.layout}
}

// observeFurther adds a snapshot to the further sums.
func (s *Sums) observeFurther(snapshot int, line *model.Line) {
	l := s.layout
	if l.histories.length > 0 && line.Index < mostGrouped {
		s.historyGroups().observe(snapshot, line)
	}
	if l.averages.length > 0 && line.Index < mostGrouped {
		s.averageGroups().observe(snapshot, line, s.scratch)
	}
	s.frame.show(line)
	for i, p := range l.placed {
		at, isWanted := slices.BinarySearch(p.snapshots, snapshot)
		if isWanted {
			s.frame.addTo(p.sections[at].of(s.Values), i)
		}
	}
	if snapshot == s.setup.Snapshots && line.Tally != nil {
		s.addTally(line.Tally)
	}
	if snapshot == s.setup.Snapshots && l.sampled.length > 0 && line.Sampled != nil {
		addCounts(l.sampled.of(s.Values), line.Sampled)
		*s.tally(Overflows) += line.Sampled[sampleOverflows]
	}
}
