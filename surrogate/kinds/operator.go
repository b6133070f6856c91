package kinds

import (
	"math"

	"eddyline/solver"
	"eddyline/solver/statistics"
	"eddyline/surrogate/fno"
)

func (m *Model) setConditions(input Sample, from int, c Case) {
	for i, r := range m.conditions() {
		input.setConstants(from+i, r.condition(c.Parameters[r.Name]))
	}
}

// Operator runs a model. Only one goroutine may use it at a time.
type Operator struct {
	*Model
	predictor     fno.Predictor
	input, output Sample
	err           error
}

// NewOperator returns an operator for one thread of the CPU.
func (m *Model) NewOperator() *Operator { return m.OperatorOn(fno.NewPredictor(m.Network, m.Weights)) }

// NewOperators returns operators for so many goroutines. Those on a device are evaluated in
// batches, so it takes dozens of them to keep a GPU busy.
func (m *Model) NewOperators(count int, device *fno.Device) []*Operator {
	operators, newOperator := make([]*Operator, count), m.NewOperator
	if device != nil {
		pool := fno.NewPool(device, m.Network, m.Weights, count)
		newOperator = func() *Operator { return m.OperatorOn(pool) }
	}
	for i := range operators {
		operators[i] = newOperator()
	}
	return operators
}

// OperatorOn returns an operator that evaluates the network with a given predictor.
func (m *Model) OperatorOn(predictor fno.Predictor) *Operator {
	n := m.Network
	return &Operator{
		Model: m, predictor: predictor,
		input: newSample(n.Inputs, n.Points), output: newSample(n.Outputs, n.Points),
	}
}

// Predict gives the ensemble statistics at the case's snapshots, by a model that needs no eddies.
func (o *Operator) Predict(c Case) statistics.Moments { return o.PredictAt(c, c.Times()) }

// PredictAt is Predict at any times, in s, for a kind that has [Spec.AnyTime].
func (o *Operator) PredictAt(c Case, times []float64) statistics.Moments {
	return o.Spec().predict(o, c, times)
}

// Advancer returns the learned diffusion of a model that [Kind.NeedsEddies]. If it has
// [Spec.MakesEddies], that may be given to [solver.Plan.NewRunner].
func (o *Operator) Advancer(c Case) solver.Advancer { return o.Kind.Spec().advancer(o, c) }

// Err returns the first failure of the operator's device. From then on the network gives NaN.
func (o *Operator) Err() error { return o.err }

func (o *Operator) evaluate() {
	o.compute(o.output.Values, func() error { return o.predictor.Predict(o.output.Values, o.input.Values) })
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
