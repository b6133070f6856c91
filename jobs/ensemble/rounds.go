package ensemble

import (
	"slices"
	"time"
)

// span is a range of realizations that are computed together.
type span struct {
	from, to int
	sum      bool // all of them
	keepTo   int  // those below it are kept
}

// kept is the number of the span's realizations that are kept, which are its first.
func (s span) kept() int { return max(0, min(s.to, s.keepTo)-s.from) }

// spans is what is wanted and absent, given the realizations already summed and the gaps among
// the kept. Resuming, growing and repairing are all this one computation.
func spans(summed, wanted int, gaps [][2]int) (all []span) {
	edges := []int{min(summed, wanted), wanted}
	for _, gap := range gaps {
		edges = append(edges, gap[:]...)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, to := range edges[1:] {
		from := edges[i]
		keep := slices.ContainsFunc(gaps, func(gap [2]int) bool { return gap[0] <= from && from < gap[1] })
		last := len(all) - 1
		switch {
		case keep:
			all = append(all, span{from: from, to: to, sum: from >= summed, keepTo: to})
		case from < summed:
		case last >= 0 && all[last].sum: // so that no thread waits while the one kept realization runs
			all[last].to = to
		default:
			all = append(all, span{from: from, to: to, sum: true})
		}
	}
	return all
}

// roundTime is short enough to save the work in the second that mpirun leaves after a TERM.
const roundTime = 300 * time.Millisecond

// pacer cuts spans into rounds of about roundTime, and shares each so that fast and slow ranks
// finish it together. Every rank of a team has one and tells it the same. It computes in
// integers, so that all get the same answers on any mix of processors.
type pacer struct {
	shares  []int64 // of a round, for each rank; they total about wholeShare
	threads []int64 // of each rank
	least   int     // realizations a round: one for each thread of the team
	size    int     // of the next round
	last    []int   // where each rank's part of the last round began, and then its end
}

const wholeShare = 1 << 30

// newPacer starts with shares in proportion to the ranks' threads.
func newPacer(threads []int64) *pacer {
	total := sum(threads)
	p := &pacer{threads: threads, least: int(total)}
	for _, count := range threads {
		p.shares = append(p.shares, wholeShare*count/total)
	}
	return p
}

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

// restart begins a case, whose realizations may cost anything.
func (p *pacer) restart() { p.size, p.last = p.least, nil }

// oneEach reports whether the next round has at most one realization a thread.
func (p *pacer) oneEach() bool { return p.size == p.least }

// next cuts a round from the start of s, and returns a rank's part and the round's end.
func (p *pacer) next(s span, rank int) (own span, end int) {
	shares := p.shares
	if p.oneEach() {
		shares = p.threads
	}
	size, before, total := int64(min(p.size, s.to-s.from)), int64(0), sum(shares)
	p.last = []int{s.from}
	for _, share := range shares {
		before += share
		p.last = append(p.last, s.from+int((size*before+total/2)/total))
	}
	return span{p.last[rank], p.last[rank+1], s.sum, s.keepTo}, s.from + int(size)
}

// learn takes each rank's nanoseconds in the last round.
func (p *pacer) learn(took []int64) {
	if p.last == nil {
		return
	}
	size, longest := int64(p.last[len(took)]-p.last[0]), max(1, slices.Max(took))
	p.size = int(min(64*max(size, int64(p.size)), size*int64(roundTime)/longest, 1<<30))
	p.size = max(1, p.size/p.least) * p.least // as many for each thread, in case they are few and slow

	speeds := make([]int64, len(took)) // realizations in 1000 s
	for rank := range speeds {
		count := int64(p.last[rank+1] - p.last[rank])
		if count == 0 {
			return
		}
		speeds[rank] = 1 + count*1e9/max(1, took[rank]/1000)
	}
	total := sum(speeds)
	// A round of few realizations says little, as they differ in cost: it counts for less.
	trust, unit := min(size/int64(len(took)), 128), 1+total/wholeShare
	for rank, speed := range speeds {
		measured := speed / unit * wholeShare / (1 + total/unit)
		p.shares[rank] += (measured - p.shares[rank]) * trust / 256
	}
}
