package uniform

import (
	"math"
	"math/bits"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// size is one eddy size, and its slot in its class's alias table (Walker's method).
type size struct {
	model.RateLaw
	nodes int
	keep  uint64 // of 2⁶³: the chance that the slot gives this size
	alias int    // the size that it gives otherwise
}

// class is a run of successive sizes that share one bound.
type class []size

// newClasses splits the sizes from smallest to largest into geometric classes, for cells of
// width nodes. A class may be empty.
func newClasses(s *model.Setup, smallest, largest, width int) (classes [4]class, laws kernel.Classes) {
	nodes := smallest
	for c := range classes {
		left := float64(len(classes) - c)
		limit := float64(nodes) * math.Pow(float64(largest+3)/float64(nodes), 1/left)
		for ; nodes <= largest && (len(classes[c]) == 0 || float64(nodes)+1.5 < limit); nodes += 3 {
			law := s.RateLaw(nodes)
			classes[c] = append(classes[c], size{RateLaw: law, nodes: nodes})
			// p is a sum of differences u[j−1] − u[j+1] with weights ≥ 0 that total (L−3)/27.
			laws.Slope[c], laws.Viscous[c] = float64(nodes-3)/27, law.Viscous
			laws.Rate[c] += law.Weight * float64(width) * s.TimeStep
		}
		classes[c].fillAliases()
	}
	return classes, laws
}

// fillAliases makes draw give each size in proportion to its weight.
func (c class) fillAliases() {
	total := 0.0
	for _, s := range c {
		total += s.Weight
	}
	// Weights fall with size, so slots that are over-full come first. Each under-full slot, from
	// the last, is topped up from the last over-full one, which may become under-full in turn.
	fill := make([]float64, len(c))
	donor := 0
	for i, s := range c {
		c[i].alias = i
		fill[i] = s.Weight / total * float64(len(c))
		if fill[i] > 1 {
			donor = i
		}
	}
	topUp := func(i, from int) {
		c[i].keep, c[i].alias = uint64(fill[i]*(1<<63)), from
		fill[from] -= 1 - fill[i]
	}
	for i, firstShort := len(c)-1, donor+1; i >= firstShort; i-- {
		topUp(i, donor)
		for ; fill[donor] < 1 && donor > 0; donor-- {
			topUp(donor, donor-1)
		}
	}
}

// draw turns 64 random bits into a size.
func (c class) draw(random uint64) *size {
	slot, rest := bits.Mul64(random, uint64(len(c)))
	i := int(slot)
	keeps := int(int64(rest>>1-c[i].keep) >> 63) // all ones or zero, in place of a branch to mispredict
	return &c[i+(c[i].alias-i)&^keeps]
}
