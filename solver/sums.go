package solver

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"eddyline/internal/threads"
	"eddyline/internal/vector"
	"eddyline/solver/internal/kernel"
)

// Tally names a count that is kept over the realizations of an ensemble.
type Tally int

// The tallies.
const (
	Realizations   Tally = iota
	Eddies               // of all realizations
	SmallestEddies       // that cover 6 nodes
	LongEddies           // that cover over half the line
	Overflows            // snapshots of a field with a velocity that the sums cannot hold
	tallies
)

// Sums holds the statistics of an ensemble as integers. Integers add up alike in any order, so
// the result does not depend on how realizations were shared among threads, ranks or restarts.
//
// Each value is rounded once, to an integer q of 32 bits. The sums hold up to 2³¹ realizations.
type Sums struct {
	// Values is Σq, Σ(q² mod 2³²) and Σ⌊q²/2³²⌋ as [snapshot, row, 3, node], with a row for each
	// field and the nodes rounded up to a multiple of 16. Then come any histograms, and the
	// tallies. Ensembles combine by adding Values.
	Values []int64
	// Rounding may be replaced while the sums are empty, to read or to add to stored ones.
	Rounding Rounding

	plan    *Plan
	row     int       // nodes, rounded up
	shifted []float64 // scratch: a row less its offset
}

// SumValues is the length of [Sums.Values].
func (p *Plan) SumValues() int {
	rows := (p.Snapshots + 1) * p.sumRows() * 3
	if p.Diagnostics {
		rows += 2
	}
	return rows*roundUp(p.Points, kernel.Granule) + int(tallies)
}

// NewSums returns the sums of no realizations. It reuses the memory of old, which may be nil.
func (p *Plan) NewSums(old *Sums) *Sums {
	s := &Sums{Rounding: p.Rounding(), plan: p, row: roundUp(p.Points, kernel.Granule)}
	if old != nil && len(old.Values) == p.SumValues() {
		s.Values = old.Values
		clear(s.Values)
	} else {
		s.Values = vector.Aligned[int64](p.SumValues())
	}
	return s
}

func (s *Sums) rows(snapshot, row int) (sum, low, high []int64) {
	all := s.Values[(snapshot*s.plan.sumRows()+row)*3*s.row:]
	return all[:s.row], all[s.row:][:s.row], all[2*s.row:][:s.row]
}

func (s *Sums) tally(t Tally) *int64 { return &s.Values[len(s.Values)-int(tallies-t)] }

// Case is the case that the sums are of.
func (s *Sums) Case() Case { return s.plan.Case }

// Count returns a tally.
func (s *Sums) Count(t Tally) int { return int(*s.tally(t)) }

// Observe adds one snapshot of a realization. It is an [Observer].
func (s *Sums) Observe(snapshot int, line *Line) {
	for field, padded := range line.padded {
		s.add(snapshot, field, padded[kernel.Margin:][:s.row])
	}
	for account, fields := range &line.accounts {
		for field, values := range fields {
			s.add(snapshot, s.plan.accountRow(account, field), values)
		}
	}
}

func (s *Sums) add(snapshot, row int, values []float64) {
	if offset := s.Rounding.Offsets[row]; offset != 0 {
		s.shifted = append(s.shifted[:0], values...)
		values = s.shifted
		floats.AddConst(-offset, values)
	}
	clear(values[s.plan.Points:]) // what kernels leave past the end must not reach the sums
	sum, low, high := s.rows(snapshot, row)
	if !kernel.Accumulate(sum, low, high, values, 1/s.Rounding.Steps[row]) {
		*s.tally(Overflows)++
	}
}

// Finish counts a realization whose snapshots have all been observed.
func (s *Sums) Finish(log []Eddy) {
	if s.plan.Diagnostics {
		s.countEddies(log)
	}
	*s.tally(Realizations)++
	*s.tally(Eddies) += int64(len(log))
	for i := range log {
		if log[i].Size == smallestEddy {
			*s.tally(SmallestEddies)++
		}
		if 2*log[i].Size > s.plan.Points {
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
func (s *Sums) Mean(dst []float64, snapshot, field int) {
	sum, _, _ := s.rows(snapshot, field)
	offset, divisor := s.Rounding.Offsets[field], float64(s.Count(Realizations))/s.Rounding.Steps[field]
	for j := range dst {
		dst[j] = offset + float64(sum[j])/divisor
	}
}

// RMS writes the root mean square about the mean, √(N·Σq² − (Σq)²)/N, to dst. The difference is
// formed exactly, in 128 bits.
func (s *Sums) RMS(dst []float64, snapshot, field int) {
	sum, low, high := s.rows(snapshot, field)
	n := uint64(s.Count(Realizations))
	for j := range dst {
		if low[j]|high[j] == 0 && n > 0 {
			dst[j] = 0
			continue
		}
		squaresLow, carry := bits.Add64(uint64(high[j])<<32, uint64(low[j]), 0)
		top, bottom := bits.Mul64(squaresLow, n)
		top += (uint64(high[j])>>32 + carry) * n
		magnitude := uint64(max(sum[j], -sum[j]))
		meanTop, meanBottom := bits.Mul64(magnitude, magnitude)
		bottom, borrow := bits.Sub64(bottom, meanBottom, 0)
		top -= meanTop + borrow
		dst[j] = math.Sqrt(float64(top)*0x1p64+float64(bottom)) / (float64(n) / s.Rounding.Steps[field])
	}
}
