package ensemble

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSpansAreExactlyWhatIsAbsent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wanted := rapid.IntRange(1, 30).Draw(t, "wanted")
		summed, lost := rapid.IntRange(0, wanted).Draw(t, "summed"),
			rapid.SliceOfN(rapid.Bool(), wanted, wanted).Draw(t, "lost")
		var gaps [][2]int
		for i, gone := range lost {
			if gone {
				gaps = append(gaps, [2]int{i, i + 1})
			}
		}
		kept, next := make([]bool, wanted), summed
		for _, s := range spans(summed, wanted, gaps) {
			for i := s.from; i < s.to; i++ {
				kept[i] = i-s.from < s.kept()
				if s.sum && i == next {
					next++
				} else if s.sum || !kept[i] {
					t.Fatalf("realization %d is summed out of turn, or made for nothing", i)
				}
			}
		}
		if next != wanted || !slices.Equal(kept, lost) {
			t.Fatalf("the sums end at %d, and %v are kept", next, kept)
		}
	})
}

// The clock here is simulated: one rank is three times as slow as its threads suggest.
func TestSlowAndFastRanksFinishTogether(t *testing.T) {
	costs := []time.Duration{time.Millisecond, 3 * time.Millisecond, time.Millisecond / 2}
	p, elapsed := newPacer([]int64{1, 1, 2}), time.Duration(0)
	const cases, realizations = 10, 10_000
	for range cases {
		p.restart()
		for todo := (span{to: realizations}); todo.from < todo.to; {
			took, from := make([]int64, len(costs)), todo.from
			for rank, cost := range costs {
				own, _ := p.next(todo, rank)
				if own.from != from {
					t.Fatalf("rank %d begins at %d, not %d", rank, own.from, from)
				}
				took[rank], from = int64(own.to-own.from)*int64(cost), own.to
			}
			_, todo.from = p.next(todo, 0)
			if todo.from != from || slices.Max(took) > int64(2*roundTime) {
				t.Fatalf("a round ends at %d, not %d, or takes %v ns", from, todo.from, took)
			}
			p.learn(took)
			elapsed += time.Duration(slices.Max(took))
		}
	}
	if efficiency := cases * realizations / (1000 + 1000.0/3 + 2000) / elapsed.Seconds(); efficiency < 0.96 {
		t.Errorf("the efficiency is %.3f", efficiency)
	}
}
