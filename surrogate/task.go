package surrogate

import (
	"fmt"
	"maps"
	"math"
	"slices"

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
}

// task is what tells one kind's training from another's.
type task struct {
	samples int
	targets int // channels
	loss    fno.Loss
	fill    func(d draw, input, target sample) error
	fresh   bool // a sample depends on more of its draw than the index
	// refresh, if not nil, is called before every refreshPeriod-th step with the model as it stands.
	refresh func(o *Operator)
}

const refreshPeriod = 20

// draw is one sample of one batch. It is the same on any number of ranks.
type draw struct {
	index    int
	epoch    int
	position float64 // in the whole batch, in [0, 1)
	random   uint64
}

// tasks has every kind. The tests of the trainer and of the devices take their kinds from it.
var tasks = map[Kind]func(*Model, TrainingSet, Options) (task, error){
	Realization: (*Model).incrementTask,
	Mean:        (*Model).incrementTask,
	Diffusion:   (*Model).diffusionTask,
	Statistics:  (*Model).statisticsTask,
	Hybrid:      (*Model).hybridTask,
}

// Kinds lists all kinds.
func Kinds() []Kind { return slices.Sorted(maps.Keys(tasks)) }

func (m *Model) task(set TrainingSet, options Options) (task, error) {
	newTask, known := tasks[m.Kind]
	if !known {
		return task{}, fmt.Errorf("there is no surrogate of kind %q", m.Kind)
	}
	return newTask(m, set, options)
}

// locate numbers the states of a set: so many snapshots of so many series of each case.
func (set TrainingSet) locate(index, series, snapshots int) (Case, Address) {
	c := set.Cases[index/snapshots/series].Planned()
	return c, Address{Case: c.Index, Series: index / snapshots % series, Snapshot: index % snapshots}
}

// read fills every field of a state.
func (set TrainingSet) read(fields [][]float64, at Address) error {
	for at.Field = range fields {
		if err := set.Profile(fields[at.Field], at); err != nil {
			return err
		}
	}
	return nil
}

// fitScales sets Velocity and Increment from the task's samples, or an even choice of a few
// thousand. The first fields channels of the inputs and targets must be the states and increments.
func (m *Model) fitScales(t task, fields int) error {
	const most = 4000
	m.Velocity, m.Increment = 1, 1
	n := m.Network
	input, target := make([]float32, n.Inputs*n.Points), make([]float32, t.targets*n.Points)
	count, states, increments := min(t.samples, most), 0.0, 0.0
	for i := range count {
		if err := t.fill(draw{index: i * t.samples / count}, sample{input, n.Points}, sample{target, n.Points}); err != nil {
			return err
		}
		for j := range fields * n.Points {
			states += float64(input[j]) * float64(input[j])
			increments += float64(target[j]) * float64(target[j])
		}
	}
	values := float64(count * fields * n.Points)
	m.Velocity, m.Increment = math.Sqrt(states/values), math.Sqrt(increments/values)
	return nil
}
