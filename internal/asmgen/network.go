package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The plain twins in surrogate/fno/internal/kernel say what each kernel computes.
func networkKernels() {
	for _, s := range []isa{avx2, avx512} {
		s.products()
		s.activation("gelu", s.gelu)
		s.activation("silu", s.silu)
		s.butterfly()
		s.scale()
		s.adam()
	}
	transpose()
}

var splats = map[uint32]Mem{}

// splat is a vector in memory with x in every lane.
func splat(x float32) Mem {
	bits := math.Float32bits(x)
	if _, ok := splats[bits]; !ok {
		splats[bits] = GLOBL(fmt.Sprintf("splat%08x", bits), RODATA|NOPTR)
		for offset := 0; offset < avx512.bytes; offset += 8 {
			DATA(offset, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return splats[bits]
}

// polynomial evaluates coefficients, highest power first, by Horner's rule.
func (s isa) polynomial(x reg.VecVirtual, coefficients ...float32) reg.VecVirtual {
	sum := s.load(splat(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(splat(c), x, sum)
	}
	return sum
}

// exp2 is 2^x to float32 rounding. x is first raised to −60, which keeps denormals away.
func (s isa) exp2(x reg.VecVirtual) reg.VecVirtual {
	const magic = 3 << 22 // adding it leaves the nearest integer in the low bits
	x = s.apply(VMAXPS, x, splat(-60))
	shifted := s.apply(VADDPS, x, splat(magic))
	fraction := s.apply(VSUBPS, x, s.apply(VSUBPS, shifted, splat(magic)))
	power := s.polynomial(fraction, 1.5353362e-4, 1.3398874e-3, 9.6184374e-3, 5.5503325e-2, 0.24022648, 0.69314720, 1)
	VPSLLD(U8(23), shifted, shifted)
	return s.apply(VPADDD, power, shifted)
}

// An activation is x·gate(x). These return the gate, and a function that emits gate′(x).
type gate func(x reg.VecVirtual) (value reg.VecVirtual, derivative func() reg.VecVirtual)

// gelu's gate is the normal distribution Φ, by Abramowitz and Stegun 26.2.17 (error < 7.5e-8).
func (s isa) gelu(x reg.VecVirtual) (reg.VecVirtual, func() reg.VecVirtual) {
	negativeZero := splat(float32(math.Copysign(0, -1)))
	exponent := s.polynomial(s.apply(VMULPS, x, x), -math.Log2E/2, float32(-math.Log2(2*math.Pi)/2))
	density := s.exp2(exponent)
	sign := s.apply(VANDPS, x, negativeZero)
	t := s.apply(VDIVPS, s.load(splat(1)), s.polynomial(s.apply(VXORPS, x, sign), 0.2316419, 1))
	tail := s.polynomial(t, 1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530)
	VFNMADD213PS(splat(0.5), s.apply(VMULPS, t, density), tail) // Φ(|x|) − ½
	return s.apply(VADDPS, s.apply(VXORPS, tail, sign), splat(0.5)), func() reg.VecVirtual { return density }
}

func (s isa) silu(x reg.VecVirtual) (reg.VecVirtual, func() reg.VecVirtual) {
	e := s.exp2(s.apply(VMINPS, s.apply(VMULPS, x, splat(-math.Log2E)), splat(60)))
	sigmoid := s.apply(VDIVPS, s.load(splat(1)), s.apply(VADDPS, e, splat(1)))
	return sigmoid, func() reg.VecVirtual { return s.apply(VMULPS, s.apply(VMULPS, e, sigmoid), sigmoid) }
}

// activation writes the kernel for prediction, and the one for training that also keeps slopes.
func (s isa) activation(name string, g gate) {
	for _, training := range []bool{false, true} {
		variant := ""
		if training {
			variant = "Slope"
		}
		begin(name+variant+s.name, "func(h, slope *float32, n int)")
		h, slope, n := pointer("h"), pointer("slope"), integer("n")
		Label("loop")
		x := s.load(h)
		value, derivative := g(x)
		VMOVUPS(s.apply(VMULPS, x, value), h)
		if training {
			VFMADD231PS(derivative(), x, value)
			VMOVUPS(value, slope)
		}
		advance(s.bytes, h, slope)
		countDown(n, s.bytes/4, "loop")
		end()
	}
}

// butterfly needs rows of at least one vector: a last, partial vector overlaps the one before.
func (s isa) butterfly() {
	begin("butterfly"+s.name, "func(sum, difference, a, b *float32, rows, rowBytes, differenceRow, bRow int)")
	sum, difference, a, b := pointer("sum"), pointer("difference"), pointer("a"), pointer("b")
	rows, rowBytes := integer("rows"), integer("rowBytes")
	last, at := GP64(), GP64()
	LEAQ(Mem{Base: rowBytes, Disp: -s.bytes}, last)
	Label("row")
	XORQ(at, at)
	Label("vector")
	CMPQ(at, last)
	CMOVQGT(last, at)
	x, y := s.load(a.Idx(at, 1)), s.load(b.Idx(at, 1))
	VMOVUPS(s.apply(VADDPS, x, y), sum.Idx(at, 1))
	VMOVUPS(s.apply(VSUBPS, x, y), difference.Idx(at, 1))
	ADDQ(U32(s.bytes), at)
	CMPQ(at, rowBytes)
	JL(LabelRef("vector"))
	ADDQ(rowBytes, sum.Base)
	ADDQ(rowBytes, a.Base)
	ADDQ(argument("differenceRow"), difference.Base)
	ADDQ(argument("bRow"), b.Base)
	countDown(rows, 1, "row")
	end()
}

func (s isa) scale() {
	begin("scale"+s.name, "func(x, by *float32, n int)")
	x, by, n := pointer("x"), pointer("by"), integer("n")
	Label("loop")
	VMOVUPS(s.apply(VMULPS, s.load(x), by), x)
	advance(s.bytes, x, by)
	countDown(n, s.bytes/4, "loop")
	end()
}

func (s isa) adam() {
	begin("adam"+s.name,
		"func(weights, mean, variance, gradient *float32, n int, meanRate, varianceRate, step, floor float32)")
	weights, mean, variance, gradient := pointer("weights"), pointer("mean"), pointer("variance"), pointer("gradient")
	n := integer("n")
	var scalars []reg.VecVirtual
	for i, name := range []string{"meanRate", "varianceRate", "step", "floor"} {
		scalars = append(scalars, s.vector())
		VBROADCASTSS(argument(name), scalars[i])
	}
	follow := func(average Mem, sample, rate reg.VecVirtual) reg.VecVirtual {
		v := s.load(average)
		VFMADD231PS(s.apply(VSUBPS, sample, v), rate, v)
		VMOVUPS(v, average)
		return v
	}
	Label("loop")
	g, w := s.load(gradient), s.load(weights)
	m, v := follow(mean, g, scalars[0]), follow(variance, s.apply(VMULPS, g, g), scalars[1])
	VSQRTPS(v, v)
	VFNMADD231PS(s.apply(VDIVPS, m, s.apply(VADDPS, v, scalars[3])), scalars[2], w)
	VMOVUPS(w, weights)
	advance(s.bytes, weights, mean, variance, gradient)
	countDown(n, s.bytes/4, "loop")
	end()
}

// transpose turns a strip of 8 rows into 8 columns, 4 columns at a time.
func transpose() {
	begin("transposeAVX2", "func(dst, src *float32, dstRow, srcRow, columns int)")
	dst, src := pointer("dst"), pointer("src")
	dstRow, srcRow, columns := integer("dstRow"), integer("srcRow"), integer("columns")
	Label("loop")
	at := Mem{Base: GP64()}
	MOVQ(src.Base, at.Base)
	var rows [4]reg.VecVirtual // row i in the low half, and row i+4 in the high
	for i := range rows {
		rows[i] = YMM()
		VMOVUPS(at, rows[i].AsX())
		VINSERTF128(U8(1), at.Idx(srcRow, 4), rows[i], rows[i])
		ADDQ(srcRow, at.Base)
	}
	for _, interleave := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		upper, lower := avx2.apply(interleave, rows[0], rows[1]), avx2.apply(interleave, rows[2], rows[3])
		for _, pick := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
			VMOVUPS(avx2.apply(pick, upper, lower), dst)
			ADDQ(dstRow, dst.Base)
		}
	}
	advance(16, src)
	countDown(columns, 4, "loop")
	end()
}
