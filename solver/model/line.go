package model

import (
	"slices"

	"eddyline/internal/vector"
	"eddyline/solver/internal/kernel"
)

// Line is the state of a realization at its nodes.
type Line struct {
	// Fields holds each field's value at every node, in the order of [Case.Fields].
	Fields     [][]float64
	Components int // the first so many fields are velocities

	// Padded is the memory of Fields with room for the kernels: a margin, the nodes rounded up to
	// a whole granule, and another margin.
	Padded [][]float64

	// With diagnostics each field has two accounts since the last snapshot. They are kept at every
	// eddy and step, because snapshots alone miss the fresh kinks that dissipate most.
	Carried    [][]float64 // the amount that eddies moved from node j to node j+1
	Dissipated [][]float64 // the loss of its square at node j by diffusion; u's has that of all velocities

	// Only the adaptive engine has these, and each only if the statistics need it.
	Density []float64 // at each node, over the density where the active scalar is 1
	Even    *Line     // the fields at evenly spaced nodes
	Slopes  []float64 // the square of the condition's slope at those
	Tally   *Tally

	Index int // of the realization
	// Sampled is the sums behind the realization's time averages, or nil. They are whole at the last snapshot.
	Sampled []int64
}

// Tally is what the adaptive engine has counted in a realization so far. Its log cannot serve, as
// there may be too many eddies to list.
type Tally struct {
	Eddies, LongEddies int64
	Cells              int64  // summed over the steps
	Failure            Status // if it is not Valid, the line has stopped
	// With diagnostics, the eddies after the spin-up are counted by their class, and by the node at their middle.
	Sizes, Places []int64
}

// NewLine returns a line of zeros whose fields are all velocities.
func NewLine(fields, points int) *Line {
	line := &Line{Components: fields}
	for range fields {
		padded := vector.Aligned[float64](kernel.Granules(points) + 2*kernel.Margin)
		line.Padded = append(line.Padded, padded)
		line.Fields = append(line.Fields, padded[kernel.Margin:][:points:points])
	}
	return line
}

// NewLine returns a line of zeros for the case.
func (s *Setup) NewLine() *Line {
	line := NewLine(len(s.fields), s.Points)
	line.Components = s.Components
	if s.IsAdaptive() {
		s.addAdaptiveParts(line)
	}
	if !s.Diagnostics {
		return line
	}
	for range s.fields {
		line.Carried = append(line.Carried, vector.Aligned[float64](kernel.Granules(s.Points)))
		line.Dissipated = append(line.Dissipated, vector.Aligned[float64](kernel.Granules(s.Points)))
	}
	return line
}

func (s *Setup) addAdaptiveParts(line *Line) {
	line.Tally = &Tally{}
	if s.Diagnostics {
		line.Tally.Sizes, line.Tally.Places = make([]int64, SizeClasses), make([]int64, s.Points)
	}
	if s.DensityVaries() {
		line.Density = make([]float64, s.Points)
	}
	if s.Gathering.Statistics != nil {
		line.Even, line.Slopes = NewLine(len(s.fields), s.Points), make([]float64, s.Points)
	}
}

// Set copies fields into the line.
func (l *Line) Set(fields [][]float64) {
	for i, field := range fields {
		copy(l.Fields[i], field)
	}
}

// Rows lists the values at the nodes of every field, then of every account, and then any others.
func (l *Line) Rows() [][]float64 {
	rows := slices.Concat(l.Fields, l.Carried, l.Dissipated)
	if l.Density != nil {
		rows = append(rows, l.Density)
	}
	if l.Even != nil {
		rows = append(append(rows, l.Even.Fields...), l.Slopes)
	}
	for i := range rows {
		rows[i] = rows[i][:len(l.Fields[0])]
	}
	return rows
}

// ClearAccounts begins a new interval.
func (l *Line) ClearAccounts() {
	for field := range l.Carried {
		clear(l.Carried[field])
		clear(l.Dissipated[field])
	}
}

// Float32 writes a field to dst in single precision.
func (l *Line) Float32(dst []float32, field int) { kernel.Narrow(dst, l.Fields[field]) }
