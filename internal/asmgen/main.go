// Asmgen writes the assembly kernels, each for AVX2 and AVX-512 from one description.
// Run it with `make generate`.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set: the suffix of its kernels' names and its vectors.
type isa struct {
	name  string
	bytes int
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

func (s isa) vector() reg.VecVirtual {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

func (s isa) load(from Mem) reg.VecVirtual {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

// apply emits a three-operand instruction into a new register: left ∘ right.
func (s isa) apply(instruction func(...Op), left reg.VecVirtual, right Op) reg.VecVirtual {
	result := s.vector()
	instruction(right, left, result)
	return result
}

// pointer and integer load the kernel's argument of that name.
func pointer(name string) Mem          { return Mem{Base: integer(name)} }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// argument is the place of an argument, for use as a memory operand.
func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// countDown ends a loop: it takes step from count and repeats while some is left.
func countDown(count reg.Register, step int, label string) {
	SUBQ(U32(step), count)
	JG(LabelRef(label))
}

func advance(bytes int, pointers ...Mem) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p.Base)
	}
}

func begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func main() {
	set := flag.String("set", "", "which package's kernels to write: solver, network or peak")
	flag.Parse()
	map[string]func(){"solver": solverKernels, "network": networkKernels, "peak": peakKernels}[*set]()
	Generate()
}
