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

func newTrajectory(plan *solver.Plan, times int) Trajectory {
	t := Trajectory{make([][]float64, plan.Components), plan.Points}
	for field := range t.Fields {
		t.Fields[field] = make([]float64, times*plan.Points)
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

// NewRecording returns a trajectory and the observer that fills it with a run's snapshots.
func NewRecording(plan *solver.Plan) (Trajectory, solver.Observer) {
	t := newTrajectory(plan, plan.Snapshots+1)
	return t, func(snapshot int, line *solver.Line) {
		for field, profile := range line.Fields {
			copy(t.At(snapshot, field), profile)
		}
	}
}

func record(plan *solver.Plan, advancer solver.Advancer, eddies solver.EddySource) Trajectory {
	t, observe := NewRecording(plan)
	plan.Run(solver.NewLine(plan.Components, plan.Points), advancer, eddies, observe)
	return t
}

// MomentsOf returns the statistics that sums holds.
func MomentsOf(plan *solver.Plan, sums *solver.Sums) Moments {
	m := Moments{newTrajectory(plan, plan.Snapshots+1), newTrajectory(plan, plan.Snapshots+1)}
	for snapshot := range plan.Snapshots + 1 {
		for field := range plan.Components {
			sums.Mean(m.Mean.At(snapshot, field), snapshot, field)
			sums.RMS(m.RMS.At(snapshot, field), snapshot, field)
		}
	}
	return m
}
