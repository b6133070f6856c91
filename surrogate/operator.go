package surrogate

import (
	"math"

	"eddyline/surrogate/fno"
)

// sample is the input or the target of one sample, [channel, point].
type sample struct {
	values []float32
	points int
}

func (s sample) channel(i int) []float32 { return s.values[i*s.points:][:s.points] }

// setConstants fills one channel after another, from the given one on.
func (s sample) setConstants(from int, values ...float64) {
	for i, value := range values {
		channel := s.channel(from + i)
		for j := range channel {
			channel[j] = float32(value)
		}
	}
}

// setScaled writes profile/unit to a channel. The far tails become zero, not denormal numbers.
func (s sample) setScaled(i int, profile []float64, unit float64) {
	channel, factor := s.channel(i), 1/unit
	for j, value := range profile {
		if value *= factor; math.Abs(value) < 1e-20 {
			value = 0
		}
		channel[j] = float32(value)
	}
}

// addTo adds unit × a channel to a profile.
func (s sample) addTo(profile []float64, i int, unit float64) {
	for j, value := range s.channel(i) {
		profile[j] += unit * float64(value)
	}
}

func (m *Model) setConditions(input sample, from int, c Case) {
	for i, r := range m.conditions() {
		input.setConstants(from+i, r.condition(c.Parameters[r.Name]))
	}
}

// Operator runs a model. Only one goroutine may use it at a time.
type Operator struct {
	*Model
	predictor     fno.Predictor
	input, output sample
	err           error
}

// NewOperator returns an operator for one thread of the CPU.
func (m *Model) NewOperator() *Operator { return m.operator(fno.NewPredictor(m.Network, m.Weights)) }

// NewOperators returns operators for so many goroutines. Those on a device are evaluated in
// batches, so it takes dozens of them to keep a GPU busy.
func (m *Model) NewOperators(count int, device *fno.Device) []*Operator {
	operators, newOperator := make([]*Operator, count), m.NewOperator
	if device != nil {
		pool := fno.NewPool(device, m.Network, m.Weights, count)
		newOperator = func() *Operator { return m.operator(pool) }
	}
	for i := range operators {
		operators[i] = newOperator()
	}
	return operators
}

func (m *Model) operator(predictor fno.Predictor) *Operator {
	n := m.Network
	return &Operator{
		Model: m, predictor: predictor,
		input: sample{make([]float32, n.Inputs*n.Points), n.Points}, output: sample{make([]float32, n.Outputs*n.Points), n.Points},
	}
}

// Err returns the first failure of the operator's device. From then on the network gives NaN.
func (o *Operator) Err() error { return o.err }

func (o *Operator) evaluate() {
	o.compute(o.output.values, func() error { return o.predictor.Predict(o.output.values, o.input.values) })
}

// compute has work fill outputs. If the device fails, or has failed before, they become NaN.
func (o *Operator) compute(outputs []float32, work func() error) {
	if o.err == nil {
		o.err = work()
	}
	if o.err != nil {
		for i := range outputs {
			outputs[i] = float32(math.NaN())
		}
	}
}
