// Package statistics gathers the realizations of an ensemble in integer [Sums], and derives from
// them its [Moments], its further quantities and its validity.
package statistics

import (
	"eddyline/internal/threads"
	"eddyline/internal/vector"
	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// Tally names a count that is kept over the realizations of an ensemble.
type Tally int

// The tallies.
const (
	Realizations   Tally = iota
	Eddies               // of all realizations
	SmallestEddies       // that cover 6 nodes
	LongEddies           // that cover over half the line
	Overflows            // snapshots of a field with a value that the sums cannot hold
	tallies
)

// Sums holds the statistics of an ensemble as integers. Integers add up alike in any order, so
// the result does not depend on how realizations were shared among threads, ranks or restarts.
//
// Each value is rounded once, to an integer q of 32 bits. The sums hold up to 2³¹ realizations.
type Sums struct {
	// Values is Σq, Σ(q² mod 2³²) and Σ⌊q²/2³²⌋ as [snapshot, row, 3, node]. The rows are those of
	// [model.Line.Rows], with the nodes rounded up to a multiple of 16. Then come any histograms,
	// the tallies, and from [CoreValues] on the further sums. Ensembles combine by adding Values.
	Values []int64
	// Rounding may be replaced while the sums are empty, to read or to add to stored ones.
	Rounding Rounding

	setup   *model.Setup
	width   int // of a row
	core    int // the values before the further sums
	layout  *layout
	frame   *frame
	scratch []float64 // a row
}

// rowCount is the number of rows that a snapshot has.
func rowCount(setup *model.Setup) int {
	if setup.Diagnostics {
		return 3 * setup.FieldCount()
	}
	return setup.FieldCount()
}

func carriedRow(setup *model.Setup, field int) int    { return setup.FieldCount() + field }
func dissipatedRow(setup *model.Setup, field int) int { return 2*setup.FieldCount() + field }

func accountRow(setup *model.Setup, a average) int {
	if a.kind == ofCarried {
		return carriedRow(setup, a.field)
	}
	return dissipatedRow(setup, a.field)
}

// SumValues is the length of a case's [Sums.Values].
func SumValues(setup *model.Setup) int { return newLayout(setup).end }

// CoreValues is the length of their first part, which is all that files before format 3 have.
func CoreValues(setup *model.Setup) int {
	rows := (setup.Snapshots + 1) * rowCount(setup) * limbs
	if setup.Diagnostics {
		rows += 2 // the histograms
	}
	return rows*kernel.Granules(setup.Points) + int(tallies)
}

// NewSums returns the sums of no realizations. It reuses the memory of old, which may be nil.
func NewSums(setup *model.Setup, old *Sums) *Sums {
	l := newLayout(setup)
	s := &Sums{Rounding: l.rounding, setup: setup, width: l.width, core: CoreValues(setup), layout: l}
	s.frame, s.scratch = newFrame(l), make([]float64, l.width)
	if old != nil && len(old.Values) == l.end {
		s.Values = old.Values
		clear(s.Values)
	} else {
		s.Values = vector.Aligned[int64](l.end)
	}
	return s
}

func (s *Sums) powers(snapshot, row int) powers {
	p := powersIn(s.Values, snapshot*rowCount(s.setup)+row, s.width, s.Rounding.Offsets[row], s.Rounding.Steps[row])
	p.count = s.Count(Realizations)
	return p
}

func (s *Sums) tally(t Tally) *int64 { return &s.Values[s.core-int(tallies-t)] }

// Case is the case that the sums are of.
func (s *Sums) Case() model.Case { return s.setup.Case }

// Count returns a tally.
func (s *Sums) Count(t Tally) int { return int(*s.tally(t)) }

// MeanEddies is the number of eddies a realization.
func (s *Sums) MeanEddies() float64 { return float64(s.Count(Eddies)) / float64(s.Count(Realizations)) }

// Observe adds one snapshot of a realization.
func (s *Sums) Observe(snapshot int, line *model.Line) {
	for field, padded := range line.Padded {
		s.add(snapshot, field, padded[kernel.Margin:][:s.width])
	}
	for field := range line.Carried {
		s.add(snapshot, carriedRow(s.setup, field), line.Carried[field])
		s.add(snapshot, dissipatedRow(s.setup, field), line.Dissipated[field])
	}
	s.observeFurther(snapshot, line)
}

func (s *Sums) add(snapshot, row int, values []float64) {
	if !s.powers(snapshot, row).add(values, s.setup.Points, s.scratch) {
		*s.tally(Overflows)++
	}
}

// Finish counts a realization whose snapshots have all been observed.
func (s *Sums) Finish(log []model.Eddy) {
	*s.tally(Realizations)++
	if s.setup.IsAdaptive() { // whose eddies the line has counted
		return
	}
	if s.setup.Diagnostics {
		s.countEddies(log)
	}
	*s.tally(Eddies) += int64(len(log))
	for i := range log {
		if log[i].Size == model.SmallestEddy {
			*s.tally(SmallestEddies)++
		}
		if 2*log[i].Size > s.setup.Points {
			*s.tally(LongEddies)++
		}
	}
}

// Absorb moves the realizations of others into s and leaves them empty, on a thread for each.
func (s *Sums) Absorb(others ...*Sums) {
	threads.Split(len(s.Values), 1+len(others), func(_, from, to int) {
		values := s.Values[from:to]
		for _, other := range others {
			for i, value := range other.Values[from:to] {
				if value != 0 { // pages of still fluid are then never written
					values[i] += value
					other.Values[from+i] = 0
				}
			}
		}
	})
}

// Mean writes the ensemble mean of a field at a snapshot to dst.
func (s *Sums) Mean(dst []float64, snapshot, field int) { s.powers(snapshot, field).mean(dst) }

// RMS writes its root mean square about that mean.
func (s *Sums) RMS(dst []float64, snapshot, field int) { s.powers(snapshot, field).rms(dst) }
