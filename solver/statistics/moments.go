package statistics

import (
	"math"

	"eddyline/solver/model"
)

// Trajectory is every field at a series of times.
type Trajectory struct {
	Fields [][]float64 // each [time, node]
	Points int
}

// NewTrajectory returns zeros for so many times.
func NewTrajectory(c model.Case, times int) Trajectory {
	t := Trajectory{Fields: make([][]float64, len(c.Fields())), Points: c.Points}
	for field := range t.Fields {
		t.Fields[field] = make([]float64, times*c.Points)
	}
	return t
}

// At is one field's profile at one of the times.
func (t Trajectory) At(time, field int) []float64 { return t.Fields[field][time*t.Points:][:t.Points] }

// Times is the number of times.
func (t Trajectory) Times() int { return len(t.Fields[0]) / t.Points }

// Observe records one snapshot of a realization.
func (t Trajectory) Observe(snapshot int, line *model.Line) {
	for field, profile := range line.Fields {
		copy(t.At(snapshot, field), profile)
	}
}

// Finite reports whether no value is NaN or infinite.
func (t Trajectory) Finite() bool {
	for _, values := range t.Fields {
		for _, value := range values {
			if !(math.Abs(value) <= math.MaxFloat32) {
				return false
			}
		}
	}
	return true
}

// Moments is the mean and the rms of an ensemble. RMS has no fields where it is not known.
type Moments struct{ Mean, RMS Trajectory }

// NewMoments returns zeros for so many times.
func NewMoments(c model.Case, times int) Moments {
	return Moments{Mean: NewTrajectory(c, times), RMS: NewTrajectory(c, times)}
}

// Set makes m the moments that sums holds. It reuses m's memory if that has the right shape.
func (m *Moments) Set(sums *Sums) {
	c := sums.Case()
	if m.Mean.Points != c.Points || m.Mean.Times() != c.Snapshots+1 || len(m.RMS.Fields) != len(c.Fields()) {
		*m = NewMoments(c, c.Snapshots+1)
	}
	for snapshot := range c.Snapshots + 1 {
		for field := range m.Mean.Fields {
			sums.Mean(m.Mean.At(snapshot, field), snapshot, field)
			sums.RMS(m.RMS.At(snapshot, field), snapshot, field)
		}
	}
}

// Void makes every value NaN, as those of an invalid case are.
func (m Moments) Void() {
	for _, values := range m.Mean.Fields {
		FillNaN(values)
	}
	for _, values := range m.RMS.Fields {
		FillNaN(values)
	}
}

// FillNaN makes every value NaN.
func FillNaN(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}
