package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// products writes a kernel for each shape of register tile. The tallest tile of each width
// fills the registers; the lower ones take the rows that are left over.
func (s isa) products() {
	tallest := map[isa][][2]int{avx2: {{6, 2}, {8, 1}}, avx512: {{6, 4}, {8, 2}, {8, 1}}}[s]
	for _, shape := range tallest {
		for _, rows := range []int{shape[0], 4, 2, 1} {
			s.product(rows, shape[1])
		}
	}
}

// product computes c = start + a·b for tiles of rows × vectors, one below the other. Strides
// are in bytes. A tile one vector wide touches only the columns in mask.
func (s isa) product(rows, vectors int) {
	begin(fmt.Sprintf("product%dx%d%s", rows, vectors, s.name),
		"func(c, start, a, b *float32, cRow, startRow, aRow, aCol, bRow, depth, tiles int, mask *int32)")
	c, start, a := pointer("c"), pointer("start"), pointer("a")
	aRow, aCol, bRow, tiles := integer("aRow"), integer("aCol"), integer("bRow"), integer("tiles")
	load, store := s.access(vectors == 1)

	Label("tile")
	sums := make([]reg.VecVirtual, rows*vectors)
	for i := range sums {
		sums[i] = load(start.Offset(i % vectors * s.bytes))
		if i%vectors == vectors-1 {
			ADDQ(argument("startRow"), start.Base)
		}
	}
	var cursors []Mem // each addresses three rows of a
	for row := range rows {
		if row%3 == 0 {
			cursors = append(cursors, Mem{Base: GP64()})
			MOVQ(a.Base, cursors[row/3].Base)
		}
		ADDQ(aRow, a.Base)
	}
	b, depth := pointer("b"), integer("depth")

	Label("step")
	var bs []reg.VecVirtual
	for v := range vectors {
		bs = append(bs, load(b.Offset(v*s.bytes)))
	}
	for row := range rows {
		at, element := cursors[row/3], s.vector()
		if row%3 > 0 {
			at = at.Idx(aRow, uint8(row%3))
		}
		if s == avx512 && vectors == 1 {
			VFMADD231PS_BCST(at, bs[0], sums[row])
			continue
		}
		VBROADCASTSS(at, element)
		for v := range vectors {
			VFMADD231PS(element, bs[v], sums[row*vectors+v])
		}
	}
	for _, cursor := range cursors {
		ADDQ(aCol, cursor.Base)
	}
	ADDQ(bRow, b.Base)
	countDown(depth, 1, "step")

	for i, sum := range sums {
		store(sum, c.Offset(i%vectors*s.bytes))
		if i%vectors == vectors-1 {
			ADDQ(argument("cRow"), c.Base)
		}
	}
	countDown(tiles, 1, "tile")
	end()
}

// access returns a load and a store, which if masked obey the kernel's mask argument.
func (s isa) access(masked bool) (load func(Mem) reg.VecVirtual, store func(reg.VecVirtual, Mem)) {
	if !masked {
		return s.load, func(v reg.VecVirtual, to Mem) { VMOVUPS(v, to) }
	}
	lanes := s.load(pointer("mask"))
	if s == avx2 {
		return func(from Mem) reg.VecVirtual {
			v := YMM()
			VMASKMOVPS(from, lanes, v)
			return v
		}, func(v reg.VecVirtual, to Mem) { VMASKMOVPS(v, lanes, to) }
	}
	mask := K()
	VPMOVD2M(lanes, mask)
	return func(from Mem) reg.VecVirtual {
		v := ZMM()
		VMOVUPS_Z(from, mask, v)
		return v
	}, func(v reg.VecVirtual, to Mem) { VMOVUPS(v, mask, to) }
}
