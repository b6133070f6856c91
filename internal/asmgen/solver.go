package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The plain twins in solver/internal/kernel say what each kernel computes.
func solverKernels() {
	for _, s := range []isa{avx2, avx512} {
		s.diffuse("diffuse", false)
		s.diffuse("diffuseForced", true)
		for fields := 1; fields <= 3; fields++ {
			s.dissipate(fields)
		}
		s.accumulate()
	}
	narrow()
	round()
	addPowers()
	addProducts()
	extents()
	merge()
	raise(2)
	raise(3)
	cellKernels()
}

// shiftedUp gives each of the current nodes its lower neighbour, which memory no longer has.
func (s isa) shiftedUp(previous, current reg.VecVirtual) reg.VecVirtual {
	left := s.vector()
	if s == avx512 {
		VALIGNQ(U8(7), previous, current, left)
	} else {
		VPERM2F128(U8(0x21), current, previous, left)
		VSHUFPD(U8(5), current, left, left)
	}
	return left
}

// diffuse works in place: the old values of the previous vector stay in a register.
func (s isa) diffuse(name string, forced bool) {
	begin(name+s.name, "func(u *float64, n int, r, push float64)")
	u, n := pointer("u"), integer("n")
	r, push, two, previous := s.vector(), s.vector(), s.vector(), s.vector()
	VBROADCASTSD(argument("push"), push)
	VBROADCASTSD(argument("r"), r)
	VBROADCASTSD(ConstData("two"+name+s.name, F64(2)), two)
	VBROADCASTSD(u.Offset(-8), previous)
	current := s.load(u)

	step := func(offset int, previous, current reg.VecVirtual) reg.VecVirtual {
		next := s.load(u.Offset(offset + s.bytes))
		left, right := s.shiftedUp(previous, current), s.vector()
		if s == avx512 {
			VALIGNQ(U8(1), current, next, right)
		} else {
			VMOVUPD(u.Offset(offset+8), right)
		}
		VADDPD(right, left, left)
		VFNMADD231PD(two, current, left)
		VFMADD213PD(current, r, left)
		if forced {
			VADDPD(push, left, left)
		}
		VMOVUPD(left, u.Offset(offset))
		return next
	}
	Label("loop")
	before, at := previous, current
	for offset := 0; offset < 128; offset += s.bytes {
		before, at = at, step(offset, before, at)
	}
	VMOVAPD(before, previous)
	VMOVAPD(at, current)
	advance(128, u)
	countDown(n, 16, "loop")
	end()
}

// dissipate is written out for each number of fields, so that their loss is stored once.
func (s isa) dissipate(fields int) {
	name := fmt.Sprint("dissipate", fields, s.name)
	begin(name, "func(loss, u, v, w *float64, n int, r, push, ofSlopes, ofBends float64)")
	loss, n := pointer("loss"), integer("n")
	r, push, two, ofSlopes, ofBends := s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
	VBROADCASTSD(argument("r"), r)
	VBROADCASTSD(argument("push"), push)
	VBROADCASTSD(argument("ofSlopes"), ofSlopes)
	VBROADCASTSD(argument("ofBends"), ofBends)
	VBROADCASTSD(ConstData("two"+name, F64(2)), two)
	var rows []Mem
	var previous []reg.VecVirtual
	for i, field := range []string{"u", "v", "w"}[:fields] {
		rows, previous = append(rows, pointer(field)), append(previous, s.vector())
		VBROADCASTSD(rows[i].Offset(-8), previous[i])
	}

	Label("loop")
	slopes, bends := s.vector(), s.vector()
	for i, u := range rows {
		current := s.load(u)
		left, right := s.shiftedUp(previous[i], current), s.load(u.Offset(8))
		VMOVAPD(current, previous[i])
		slope, bend := s.apply(VSUBPD, right, left), s.apply(VADDPD, right, left)
		VFNMADD231PD(two, current, bend)
		VFMADD231PD(bend, r, current)
		if i == 0 {
			VADDPD(push, current, current)
			VMULPD(slope, slope, slopes)
			VMULPD(bend, bend, bends)
		} else {
			VFMADD231PD(slope, slope, slopes)
			VFMADD231PD(bend, bend, bends)
		}
		VMOVUPD(current, u)
	}
	VFMADD213PD(loss, ofSlopes, slopes)
	VFMADD231PD(bends, ofBends, slopes)
	VMOVUPD(slopes, loss)
	advance(s.bytes, append(rows, loss)...)
	countDown(n, s.bytes/8, "loop")
	end()
}

func (s isa) accumulate() {
	begin("accumulate"+s.name, "func(sum, low, high *int64, u *float64, n int, scale float64) (magnitudes uint64)")
	sum, low, high, u, n := pointer("sum"), pointer("low"), pointer("high"), pointer("u"), integer("n")
	scale, magic, limb, seen := s.vector(), s.vector(), s.vector(), s.vector()
	VBROADCASTSD(argument("scale"), scale)
	VBROADCASTSD(ConstData("magic"+s.name, F64(3<<51)), magic)
	VBROADCASTSD(ConstData("limb"+s.name, U64(1<<32-1)), limb)
	VXORPD(seen, seen, seen)
	add := func(v reg.VecVirtual, to Mem) {
		VPADDQ(to, v, v)
		VMOVUPD(v, to)
	}

	Label("loop")
	q, square, part := s.load(u), s.vector(), s.vector()
	VFMADD213PD(magic, scale, q)
	VPSUBQ(magic, q, q)
	// Still fluid adds nothing, and skipping it spares the memory traffic.
	if s == avx512 {
		mask := K()
		VPTESTMQ(q, q, mask)
		KORTESTB(mask, mask)
	} else {
		VPTEST(q, q)
	}
	JZ(LabelRef("next"))
	VPADDQ(q, q, part)
	VXORPD(q, part, part)
	VORPD(part, seen, seen)
	VPMULDQ(q, q, square)
	add(q, sum)
	VANDPD(limb, square, part)
	add(part, low)
	VPSRLQ(U8(32), square, square)
	add(square, high)
	Label("next")
	advance(s.bytes, sum, low, high, u)
	countDown(n, s.bytes/8, "loop")

	lanes, all := AllocLocal(s.bytes), GP64()
	VMOVUPD(seen, lanes)
	XORQ(all, all)
	for offset := 0; offset < s.bytes; offset += 8 {
		ORQ(lanes.Offset(offset), all)
	}
	Store(all, ReturnIndex(0))
	end()
}

func narrow() {
	begin("narrowAVX2", "func(dst *float32, u *float64, n int)")
	dst, u, n := pointer("dst"), pointer("u"), integer("n")
	Label("loop")
	for half := range 2 {
		single := XMM()
		VCVTPD2PSY(u.Offset(32*half), single)
		VMOVUPS(single, dst.Offset(16*half))
	}
	advance(32, dst)
	advance(64, u)
	countDown(n, 8, "loop")
	end()
}

// An extent fills one AVX2 vector, so the kernels on extents serve AVX-512 processors as well.
func extents() {
	begin("extentsAVX2", "func(dst *[4]float64, u *float64, blocks int)")
	dst, u, blocks := pointer("dst"), pointer("u"), integer("blocks")
	sign := YMM()
	VBROADCASTSD(ConstData("sign", U64(1<<63)), sign)
	// pairs returns max(a0,a1), max(b0,b1), max(a2,a3), max(b2,b3).
	pairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		even, odd := YMM(), YMM()
		VUNPCKLPD(b, a, even)
		VUNPCKHPD(b, a, odd)
		VMAXPD(odd, even, even)
		return even
	}

	Label("loop")
	a, b := avx2.load(u.Offset(8)), avx2.load(u.Offset(40))
	top, bottom := YMM(), YMM()
	VMAXPD(a, b, top)
	VMINPD(a, b, bottom)
	VXORPD(sign, bottom, bottom)
	a, b = avx2.load(u), avx2.load(u.Offset(32))
	VSUBPD(u.Offset(16), a, a)
	VSUBPD(u.Offset(48), b, b)
	VANDNPD(a, sign, a)
	VANDNPD(b, sign, b)
	VMAXPD(a, b, a)
	values, steps := pairs(top, bottom), pairs(a, a)
	crossed := YMM()
	VPERM2F128(U8(0x21), steps, values, crossed)
	VBLENDPD(U8(0b1100), steps, values, values)
	VMAXPD(crossed, values, values)
	VMAXPD(dst, values, values)
	VMOVUPD(values, dst)
	advance(64, u)
	advance(32, dst)
	countDown(blocks, 1, "loop")
	end()
}

func merge() {
	begin("mergeAVX2", "func(dst, src *[4]float64, n int)")
	dst, src, n := pointer("dst"), pointer("src"), integer("n")
	Label("loop")
	v := avx2.load(src)
	VMAXPD(src.Offset(32), v, v)
	VMOVUPD(v, dst)
	advance(64, src)
	advance(32, dst)
	countDown(n, 1, "loop")
	end()
}

// raise is written out for each number of components, so that no loop over them is left.
func raise(components int) {
	begin(fmt.Sprintf("raise%dAVX2", components), "func(bands *[8]float64, cells *int, speeds, blocks *[4]float64, "+
		"stride, from, to int, classes *[16]float64) (count int)")
	bands, cells, speeds, blocks := pointer("bands"), pointer("cells"), pointer("speeds"), pointer("blocks")
	stride, cell, to, classes := integer("stride"), integer("from"), integer("to"), pointer("classes")
	slope, viscous := avx2.load(classes), avx2.load(classes.Offset(32))
	floor, rate := avx2.load(classes.Offset(64)), avx2.load(classes.Offset(96))
	sixth, count := YMM(), GP64()
	VBROADCASTSD(ConstData(fmt.Sprint("sixth", components), F64(1.0/6)), sixth)
	SHLQ(U8(5), stride)
	XORQ(count, count)

	Label("loop")
	q2 := YMM()
	for i, at := range []Mem{blocks, blocks.Idx(stride, 1), blocks.Idx(stride, 2)}[:components] {
		window, p, other := avx2.load(at), YMM(), YMM()
		for block := 1; block < 4; block++ {
			VMAXPD(at.Offset(32*block), window, window)
		}
		VPERMPD(U8(0b10101010), window, p)
		VMULPD(slope, p, p)
		VHADDPD(window, window, other)
		VBROADCASTSD(other.AsX(), other)
		VMULPD(sixth, other, other)
		VMINPD(other, p, p)
		if i == 0 {
			VMULPD(p, p, q2)
		} else {
			VFMADD231PD(p, p, q2)
		}
	}
	live, speed, bits := YMM(), YMM(), GP32()
	VCMPPD(U8(0x1e), floor, q2, live) // greater than
	VTESTPD(live, live)
	JZ(LabelRef("next"))
	VSUBPD(viscous, q2, speed)
	VANDPD(live, speed, speed)
	VSQRTPD(speed, speed)
	old := avx2.load(speeds)
	VMAXPD(old, speed, speed)
	VMOVUPD(speed, speeds)
	VMOVUPD(old, bands)
	VCMPPD(U8(0x1e), old, speed, live)
	VSUBPD(old, speed, speed)
	VMULPD(rate, speed, speed)
	VMOVUPD(speed, bands.Offset(32))
	MOVQ(cell, cells.Idx(count, 8))
	// Keep the band if any class rose, without a branch that would often be mispredicted.
	VMOVMSKPD(live, bits)
	ADDL(U8(15), bits)
	SHRL(U8(4), bits)
	ADDQ(bits.As64(), count)
	SHLL(U8(6), bits)
	ADDQ(bits.As64(), bands.Base)
	Label("next")
	advance(32, speeds, blocks)
	INCQ(cell)
	CMPQ(cell, to)
	JL(LabelRef("loop"))
	Store(count, ReturnIndex(0))
	end()
}
