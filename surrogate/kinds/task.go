package kinds

import (
	"math"

	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
)

// The series of a case that are not realizations.
const (
	Means = -1 - iota
	RMS
)

// Address names one stored profile.
type Address struct {
	Case     int // a [Case.Index]
	Series   int // the index of a realization, or Means or RMS
	Snapshot int
	Field    int
}

// Data gives the profiles to train on.
type Data interface {
	Profile(dst []float64, at Address) error
}

// TrainingSet is what a model may learn from.
type TrainingSet struct {
	Data
	Cases        []Case
	Realizations int // used of each case, by the kinds that learn from realizations
	// Validation is the number of cases, at the end of Cases, that only choose the best epoch and
	// measure the expected error.
	Validation int
	// Ensemble is the number of realizations behind a case's moments. If it is 0 they are taken as exact.
	Ensemble int
}

// Ensembles is [Data] that can give a case's moments at once, which is faster.
type Ensembles interface {
	Moments(c Case) (statistics.Moments, error)
}

// moments reads those of a case that has its plan. The caller may change them.
func (set TrainingSet) moments(c Case) (statistics.Moments, error) {
	if data, ok := set.Data.(Ensembles); ok {
		return data.Moments(c)
	}
	m := statistics.NewMoments(c.Case, c.Snapshots+1)
	for series, t := range map[int]statistics.Trajectory{Means: m.Mean, RMS: m.RMS} {
		for snapshot := range t.Times() {
			for field := range t.Fields {
				at := Address{Case: c.Index, Series: series, Snapshot: snapshot, Field: field}
				if err := set.Profile(t.At(snapshot, field), at); err != nil {
					return m, err
				}
			}
		}
	}
	return m, nil
}

// Recipe holds the settings of a training that only some kinds use.
type Recipe struct {
	RolloutShare   float64 // of a batch, that starts from the model's own rollout
	ResidualWeight float64 // of the PDE residual in the loss
}

// Task is what tells one kind's training from another's.
type Task struct {
	Samples int // equally many of each case, in the order of the cases
	Targets int // channels
	Loss    fno.Loss
	Fill    func(d Draw, input, target Sample) error
	Fresh   bool // a sample depends on more of its draw than the index
	// Refresh, if not nil, is called every few steps with the model as it stands.
	Refresh func(o *Operator)
}

// Draw is one sample of one batch. It is the same on any number of ranks.
type Draw struct {
	Index    int
	Epoch    int
	Position float64 // in the whole batch, in [0, 1)
	Random   uint64
}

// locate numbers the states of a set: so many snapshots of so many series of each case.
func (set TrainingSet) locate(index, series, snapshots int) (Case, Address) {
	c := set.Cases[index/snapshots/series].Planned()
	return c, Address{Case: c.Index, Series: index / snapshots % series, Snapshot: index % snapshots}
}

// read fills every field of a state.
func (set TrainingSet) read(fields [][]float64, at Address) error {
	for field, profile := range fields {
		at.Field = field
		if err := set.Profile(profile, at); err != nil {
			return err
		}
	}
	return nil
}

// fitScales sets Velocity and Increment from the task's samples, or an even choice of a few
// thousand. The first fields channels of the inputs and targets must be the states and increments.
func (m *Model) fitScales(t Task, fields int) error {
	const most = 4000
	if m.From != "" { // its weights belong to the scales that it has
		return nil
	}
	m.Velocity, m.Increment = 1, 1
	n := m.Network
	input, target := newSample(n.Inputs, n.Points), newSample(t.Targets, n.Points)
	count, states, increments := min(t.Samples, most), 0.0, 0.0
	for i := range count {
		if err := t.Fill(Draw{Index: i * t.Samples / count}, input, target); err != nil {
			return err
		}
		for j := range fields * n.Points {
			states += float64(input.Values[j]) * float64(input.Values[j])
			increments += float64(target.Values[j]) * float64(target.Values[j])
		}
	}
	values := float64(count * fields * n.Points)
	m.Velocity, m.Increment = math.Sqrt(states/values), math.Sqrt(increments/values)
	return nil
}
