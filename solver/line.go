package solver

import (
	"eddyline/internal/vector"
	"eddyline/solver/internal/kernel"
)

// Line is the state of a realization.
type Line struct {
	// Fields holds each field's value at every node, in the order of [Case.Fields].
	Fields [][]float64

	// padded is the same memory with room for the kernels: a margin, the nodes rounded up to a
	// whole granule, and another margin.
	padded [][]float64
}

// NewLine returns a line of zeros.
func NewLine(fields, points int) *Line {
	line := &Line{}
	for range fields {
		padded := vector.Aligned[float64](roundUp(points, kernel.Granule) + 2*kernel.Margin)
		line.padded = append(line.padded, padded)
		line.Fields = append(line.Fields, padded[kernel.Margin:][:points:points])
	}
	return line
}

// Set copies fields into the line.
func (l *Line) Set(fields [][]float64) {
	for i, field := range fields {
		copy(l.Fields[i], field)
	}
}

// Float32 writes a field to dst in single precision.
func (l *Line) Float32(dst []float32, field int) { kernel.Narrow(dst, l.Fields[field]) }

// flatBeyondEnds returns field i from one node before its first, continued on both sides by
// copies of its end values, so that kernels which run past the ends meet nothing new.
func (l *Line) flatBeyondEnds(i int) []float64 {
	u, n := l.padded[i][kernel.Margin-1:], len(l.Fields[i])
	u[0] = u[1]
	for j := n + 1; j <= roundUp(n, kernel.Block)+1; j++ {
		u[j] = u[n]
	}
	return u
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
