package uniform

import (
	"math"
	"math/rand/v2"
)

// candidate is an eddy that happens if its true speed is above mark.
type candidate struct {
	start int
	*size
	mark float64
}

// batch is the number of candidates drawn together, so that their searches overlap.
const batch = 4

// draw picks candidates in proportion to the bounds, which must not all be zero. They may lie
// partly off the line.
func (b *bounds) draw(dst *[batch]candidate, generator *rand.PCG) {
	var xs [batch]float64 // uniform over the total rate
	for k := range xs {
		xs[k] = float64(int64(generator.Uint64()>>11)) * 0x1p-53 * b.rate
	}

	// Four binary searches at once, for the band that each x falls in.
	var i0, i1, i2, i3 int
	for n := len(b.starts); n > 1; n -= n >> 1 {
		half := n >> 1
		upper := b.starts[half:]
		i0 += half & notBelow(xs[0], upper[i0])
		i1 += half & notBelow(xs[1], upper[i1])
		i2 += half & notBelow(xs[2], upper[i2])
		i3 += half & notBelow(xs[3], upper[i3])
	}

	for k, i := range [batch]int{i0, i1, i2, i3} {
		x, band, place := xs[k], &b.bands[i], b.places[i]
		// The class is the number of its band's later classes that begin at or below x.
		c := -(notBelow(x, band.Rate[1]) + notBelow(x, band.Rate[2]) + notBelow(x, band.Rate[3])) & 3
		l := &b.levels[place.level]
		random := generator.Uint64() // its low bits give the start, and its high bits the size
		dst[k].start = int(place.firstStart) + int(random)&(l.width-1)
		dst[k].size = l.classes[c].draw(random)
		dst[k].mark = band.Low[c] + (x-band.Rate[c])/l.laws.Rate[c]
	}
}

// notBelow is −1 (all ones) if x ≥ y and zero otherwise, for x, y ≥ 0. Searches use it in place of
// a branch, which would be mispredicted half the time.
func notBelow(x, y float64) int {
	return ^int(int64(math.Float64bits(x)-math.Float64bits(y)) >> 63)
}
