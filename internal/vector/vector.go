// Package vector chooses the instruction set that the tuned kernels use.
package vector

import (
	"fmt"
	"slices"

	"golang.org/x/sys/cpu"
)

// Path names one implementation of the kernels.
type Path int

// The paths, from slowest to fastest.
const (
	Plain Path = iota
	AVX2
	AVX512
)

// Active is the path in use. Change it only while no kernel runs.
var Active = slices.Max(Available())

func (p Path) String() string { return [...]string{"plain", "avx2", "avx512"}[p] }

// Available lists the paths that this processor can run.
func Available() []Path {
	paths := []Path{Plain}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		paths = append(paths, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			paths = append(paths, AVX512)
		}
	}
	return paths
}

// Use makes the named path the active one.
func Use(name string) error {
	for _, path := range Available() {
		if path.String() == name {
			Active = path
			return nil
		}
	}
	return fmt.Errorf("no vector path %q on this processor: it has %v", name, Available())
}

// Each calls f once with every available path active, for tests and benchmarks.
func Each(f func(Path)) {
	defer func(before Path) { Active = before }(Active)
	for _, Active = range Available() {
		f(Active)
	}
}

// Aligned returns n zeros that start on a cache line, so that no vector load straddles two.
func Aligned[T float32 | float64 | int64](n int) []T {
	// Go puts allocations whose size is a multiple of 512 bytes on at least a 64-byte boundary,
	// as long as they hold no pointers. Alignment affects speed only.
	return make([]T, (n+127)/128*128)[:n:n]
}

// Clone returns an [Aligned] copy.
func Clone(values []float32) []float32 {
	clone := Aligned[float32](len(values))
	copy(clone, values)
	return clone
}
