package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// peakKernels writes loops of 12 independent multiply-adds, for bench/peak.
func peakKernels() {
	for _, s := range []isa{avx2, avx512} {
		begin("spin"+s.name, "func(rounds int)")
		rounds, factor := integer("rounds"), s.load(splat(0.5))
		var sums [12]reg.VecVirtual
		for i := range sums {
			sums[i] = s.load(splat(0.5))
		}
		Label("loop")
		for _, sum := range sums {
			VFMADD231PS(factor, factor, sum)
		}
		countDown(rounds, 1, "loop")
		end()
	}
}
