package surrogate

import (
	"math"

	"eddyline/solver"
)

// Trajectory is every field at a series of times.
type Trajectory struct {
	Fields [][]float64 // each [time, node]
	Points int
}

// NewTrajectory returns zeros for so many times.
func NewTrajectory(c solver.Case, times int) Trajectory {
	t := Trajectory{make([][]float64, len(c.Fields())), c.Points}
	for field := range t.Fields {
		t.Fields[field] = make([]float64, times*c.Points)
	}
	return t
}

// At is one field's profile at one of the times.
func (t Trajectory) At(time, field int) []float64 { return t.Fields[field][time*t.Points:][:t.Points] }

// Times is the number of times.
func (t Trajectory) Times() int { return len(t.Fields[0]) / t.Points }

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

// Moments is the statistics of an ensemble. RMS has no fields where it is not known.
type Moments struct{ Mean, RMS Trajectory }

// NewMoments returns zeros for so many times.
func NewMoments(c solver.Case, times int) Moments {
	return Moments{NewTrajectory(c, times), NewTrajectory(c, times)}
}

// Set makes m the statistics that sums holds. It reuses m's memory, if it has any.
func (m *Moments) Set(sums *solver.Sums) {
	c := sums.Case()
	if m.Mean.Fields == nil {
		*m = NewMoments(c, c.Snapshots+1)
	}
	for snapshot := range c.Snapshots + 1 {
		for field := range m.Mean.Fields {
			sums.Mean(m.Mean.At(snapshot, field), snapshot, field)
			sums.RMS(m.RMS.At(snapshot, field), snapshot, field)
		}
	}
}

// NewRecording returns a trajectory and the observer that fills it with a run's snapshots.
func NewRecording(plan *solver.Plan) (Trajectory, solver.Observer) {
	t := NewTrajectory(plan.Case, plan.Snapshots+1)
	return t, func(snapshot int, line *solver.Line) {
		for field, profile := range line.Fields {
			copy(t.At(snapshot, field), profile)
		}
	}
}

func record(plan *solver.Plan, advancer solver.Advancer, eddies solver.EddySource) Trajectory {
	t, observe := NewRecording(plan)
	plan.Run(plan.NewLine(), advancer, eddies, observe)
	return t
}
