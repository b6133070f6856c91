package solver

import (
	"slices"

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

	components int                   // the first so many fields are velocities
	accounts   [accounts][][]float64 // of each field since the last snapshot; nil without diagnostics
}

// NewLine returns a line of zeros, for [Plan.Run].
func (p *Plan) NewLine() *Line {
	line := NewLine(len(p.initial), p.Points)
	line.components = p.Components
	for i := 0; i < len(p.initial) && p.Diagnostics; i++ {
		for account := range accounts {
			line.accounts[account] = append(line.accounts[account], vector.Aligned[float64](roundUp(p.Points, kernel.Granule)))
		}
	}
	return line
}

// NewLine returns a line of zeros whose fields are all velocities.
func NewLine(fields, points int) *Line {
	line := &Line{components: fields}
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

// rows lists the values at the nodes of every field, and then of every account.
func (l *Line) rows() [][]float64 {
	rows := slices.Clone(l.Fields)
	for _, fields := range &l.accounts {
		for _, account := range fields {
			rows = append(rows, account[:len(l.Fields[0])])
		}
	}
	return rows
}

func (l *Line) clearAccounts() {
	for _, fields := range &l.accounts {
		for _, account := range fields {
			clear(account)
		}
	}
}

// Float32 writes a field to dst in single precision.
func (l *Line) Float32(dst []float32, field int) { kernel.Narrow(dst, l.Fields[field]) }

// mirrored returns field i from one node before its first, continued on both sides by its mirror
// image as the ends make it: the same at a closed end, and the opposite beyond a wall.
func (l *Line) mirrored(i int, walls bool) []float64 {
	u, n := l.padded[i][kernel.Margin-1:], len(l.Fields[i])
	below, above := u[1], u[n]
	if walls {
		below, above = -u[2], -u[n-1]
	}
	u[0] = below
	for j := n + 1; j <= roundUp(n, kernel.Block)+1; j++ {
		u[j] = above
	}
	return u
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
