package configs

import (
	"math/big"
	"math/rand/v2"
	"reflect"
)

// haltonAxis spreads one parameter. It keeps its earlier points when their number grows, which
// gonum's Halton sequence does not.
type haltonAxis struct {
	base   int
	digits []int // what each digit is replaced by
}

// plainAxes is the number of axes whose digits are left as they are, as in the first release.
const plainAxes = 6

// haltonAxes takes the primes as bases. With large ones the first points of the plain sequence lie
// on a line, so further axes shuffle their digits. The shuffles must never change.
func haltonAxes(count int) []haltonAxis {
	var axes []haltonAxis
	for base := 2; len(axes) < count; base++ {
		if !big.NewInt(int64(base)).ProbablyPrime(0) { // which is exact for small numbers
			continue
		}
		axis := haltonAxis{base: base, digits: make([]int, base)}
		for digit := range base {
			axis.digits[digit] = digit
		}
		if len(axes) >= plainAxes {
			rest := axis.digits[1:] // 0 stays, as every number has endless leading zeros
			rand.New(rand.NewPCG(uint64(base), 0)).Shuffle(len(rest), reflect.Swapper(rest))
		}
		axes = append(axes, axis)
	}
	return axes
}

// at mirrors the digits of n about the point.
func (a haltonAxis) at(n int) float64 {
	x, unit := 0.0, 1.0
	for ; n > 0; n /= a.base {
		unit /= float64(a.base)
		digit := a.digits[n%a.base]
		x += float64(unit * float64(digit)) // not fused, as in Sweep.at
	}
	return x
}
