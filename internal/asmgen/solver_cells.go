package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The adaptive engine's runs are a few dozen cells long, which wider vectors would not repay.
func cellKernels() {
	masks := GLOBL("tailMasks", RODATA|NOPTR)
	for lane := range 16 {
		bits := U64(0)
		if lane < 8 {
			bits = ^bits
		}
		DATA(8*lane, bits)
	}
	for fields := 1; fields <= 3; fields++ {
		exchange(fields, false, masks)
		exchange(fields, true, masks)
	}
	weigh(2, masks)
	weigh(3, masks)
}

// tail gives the place of a mask with as many ones as are left, or all four. One value on is that with one fewer.
func tail(masks Mem, left reg.Register) Mem {
	table, ones := GP64(), GP64()
	LEAQ(masks, table)
	MOVQ(U32(5), ones)
	CMPQ(left, ones)
	CMOVQLT(left, ones)
	NEGQ(ones)
	return Mem{Base: table, Index: ones, Scale: 8, Disp: 64}
}

func broadcast(from Mem) reg.VecVirtual {
	v := YMM()
	VBROADCASTSD(from, v)
	return v
}

// exchange leaves the values past its last cell as they are, by giving them an infinite mass.
func exchange(fields int, accounted bool, masks Mem) {
	name := fmt.Sprint("exchange", fields)
	if accounted {
		name += "Lose"
	}
	begin(name+"AVX2", "func(u, v, w, conductance, inverseMass, volume, lost *float64, n int, "+
		"factor, push float64, lower, upper *[3]float64)")
	s, n, at := avx2, integer("n"), GP64()
	XORQ(at, at)
	row := func(name string) Mem { return Mem{Base: integer(name), Index: at, Scale: 1} }
	conductance, inverseMass, volume, lost := row("conductance"), row("inverseMass"), row("volume"), row("lost")
	lower, upper := pointer("lower"), pointer("upper")
	var rows []Mem
	var flowsBefore, lossesBefore []reg.VecVirtual
	for i, field := range []string{"u", "v", "w"}[:fields] {
		rows, flowsBefore = append(rows, row(field)), append(flowsBefore, broadcast(lower.Offset(8*i)))
		lossesBefore = append(lossesBefore, YMM())
		VXORPD(lossesBefore[i], lossesBefore[i], lossesBefore[i])
	}

	Label("loop")
	mask := tail(masks, n)
	isInner := s.load(mask.Offset(8))
	links := s.apply(VMULPD, broadcast(argument("factor")), conductance.Offset(8))
	VANDPD(isInner, links, links)
	inverse := s.apply(VANDPD, s.load(inverseMass), mask)
	var sum reg.VecVirtual
	if accounted {
		sum = s.load(lost)
	}
	for i, u := range rows {
		values := s.load(u)
		difference := s.apply(VSUBPD, values, u.Offset(8))
		inner, out := s.apply(VMULPD, links, difference), YMM()
		VBLENDVPD(isInner, inner, broadcast(upper.Offset(8*i)), out)
		gain := s.apply(VSUBPD, s.shiftedUp(flowsBefore[i], out), out)
		VMOVAPD(out, flowsBefore[i])
		change := s.apply(VMULPD, gain, inverse)
		if accounted {
			above := s.apply(VMULPD, inner, difference)
			both := s.apply(VADDPD, s.shiftedUp(lossesBefore[i], above), above)
			VMOVAPD(above, lossesBefore[i])
			VADDPD(s.apply(VSUBPD, both, s.apply(VMULPD, gain, change)), sum, sum)
		}
		if i == 0 {
			pushed := s.apply(VMULPD, broadcast(argument("push")), volume)
			VADDPD(s.apply(VMULPD, pushed, inverse), change, change)
		}
		VMOVUPD(s.apply(VADDPD, values, change), u)
	}
	if accounted {
		VMOVUPD(sum, lost)
	}
	ADDQ(U32(32), at)
	countDown(n, 4, "loop")
	end()
}

func weigh(components int, masks Mem) {
	begin(fmt.Sprint("weigh", components, "AVX2"),
		"func(weight, jump, scale, u, v, w *float64, n int, isLinear bool) (total float64)")
	s, n, at, sums := avx2, integer("n"), GP64(), YMM()
	XORQ(at, at)
	VXORPD(sums, sums, sums)
	row := func(name string) Mem { return Mem{Base: integer(name), Index: at, Scale: 1} }
	weights, jumps, scale := row("weight"), row("jump"), row("scale")
	var rows []Mem
	for _, field := range []string{"u", "v", "w"}[:components] {
		rows = append(rows, row(field))
	}

	Label("loop")
	isUsed := s.load(tail(masks, n))
	var jump reg.VecVirtual
	for i, u := range rows {
		difference := s.apply(VSUBPD, s.load(u.Offset(8)), u)
		VMULPD(difference, difference, difference)
		if i == 0 {
			jump = difference
		} else {
			VADDPD(difference, jump, jump)
		}
	}
	VSQRTPD(jump, jump)
	weight, root := s.apply(VMULPD, jump, scale), YMM()
	CMPB(argument("isLinear"), U8(0))
	JNE(LabelRef("weighed"))
	VSQRTPD(jump, root)
	VMULPD(root, weight, weight)
	Label("weighed")
	VADDPD(s.apply(VANDPD, weight, isUsed), sums, sums)
	store := func(values reg.VecVirtual, to Mem) {
		VBLENDVPD(isUsed, values, s.load(to), values)
		VMOVUPD(values, to)
	}
	store(jump, jumps)
	store(weight, weights)
	ADDQ(U32(32), at)
	countDown(n, 4, "loop")

	halves := XMM()
	VEXTRACTF128(U8(1), sums, halves)
	VADDPD(sums.AsX(), halves, halves)
	VHADDPD(halves, halves, halves)
	VZEROUPPER()
	Store(halves, ReturnIndex(0))
	RET()
}
