// Package surrogate trains neural operators on ODT data, runs them and measures their errors.
// docs/surrogates.md describes each kind.
//
// Every kind is a task (samples and a loss) for the one [Trainer], and a way to run the trained
// network. The package uses no files and no MPI: data and sums across ranks come as interfaces.
package surrogate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"eddyline/solver"
	"eddyline/surrogate/fno"
)

// Kind says what a surrogate learns.
type Kind string

// The kinds. The first three are the article's scenarios 1, 2 and 3.
const (
	Realization Kind = "realization" // a snapshot's increment, from single realizations
	Mean        Kind = "mean"        // a snapshot's increment, from ensemble means
	Diffusion   Kind = "diffusion"   // diffusion over one interval, with eddies applied after it
	Statistics  Kind = "statistics"  // mean and rms profiles directly
	Hybrid      Kind = "hybrid"      // diffusion over any number of steps, with eddies at their own
)

// NeedsEddies reports whether the kind learns diffusion alone, and so makes realizations.
func (k Kind) NeedsEddies() bool { return k == Diffusion || k == Hybrid }

// Case is a case of the solver, with the values of its named parameters.
type Case struct {
	*solver.Plan
	Parameters map[string]float64
	Index      int // in the Data
}

// Range is the span of a parameter over the training cases.
type Range struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// place maps the range onto −1 … 1, by logarithms where it is positive.
func (r Range) place(x float64) float64 {
	if r.Low > 0 {
		return 2*math.Log(x/r.Low)/math.Log(r.High/r.Low) - 1
	}
	return 2*(x-r.Low)/(r.High-r.Low) - 1
}

// condition is a parameter's input to a network: its logarithm about the middle of the range. It
// is not stretched to ±1, so that a network is nearly linear over a narrow range even if it has
// been shown only the two ends.
func (r Range) condition(x float64) float64 {
	if r.Low > 0 {
		return math.Log(x / math.Sqrt(r.Low*r.High))
	}
	return r.place(x) / 2
}

// Model is a surrogate: a network, and all that turns cases into its inputs and back.
type Model struct {
	Kind    Kind        `json:"kind"`
	Network fno.Network `json:"network"`
	// Ranges has each parameter that varied among the training cases, by name.
	Ranges []Range `json:"ranges"`
	// Fixed has each other parameter's value, as text because it may be infinite.
	Fixed map[string]string `json:"fixed"`
	// Velocity and Increment are the rms of the training states and of their increments, in m/s.
	// They are 1 for kinds that scale each sample by itself.
	Velocity  float64 `json:"velocity"`
	Increment float64 `json:"increment"`

	Weights []float32 `json:"-"`
}

// NewModel returns a model without weights for those training cases. Of shape it uses the width,
// modes, layers and kernel.
func NewModel(kind Kind, shape fno.Network, cases []Case) (*Model, error) {
	if len(cases) == 0 {
		return nil, errors.New("no case is left to train on")
	}
	m := &Model{Kind: kind, Network: shape, Fixed: map[string]string{}, Velocity: 1, Increment: 1}
	for _, name := range slices.Sorted(maps.Keys(cases[0].Parameters)) {
		r := Range{name, math.Inf(1), math.Inf(-1)}
		for _, c := range cases {
			r.Low, r.High = min(r.Low, c.Parameters[name]), max(r.High, c.Parameters[name])
		}
		if r.Low < r.High && math.IsInf(r.High, 1) {
			return nil, fmt.Errorf("a surrogate cannot interpolate %s between %g and inf", name, r.Low)
		} else if r.Low < r.High {
			m.Ranges = append(m.Ranges, r)
		} else {
			m.Fixed[name] = fmt.Sprint(r.Low)
		}
	}
	m.Network.Points = cases[0].Points
	m.Network.Inputs, m.Network.Outputs = m.channels(cases[0])
	return m, m.Fits(cases[0])
}

// channels is the number of inputs and of outputs, or zeros for an unknown kind.
func (m *Model) channels(c Case) (inputs, outputs int) {
	switch fields := c.Components; m.Kind {
	case Realization, Mean: // the fields, the time and the conditions → increments
		return fields + 1 + len(m.conditions()), fields
	case Diffusion: // the fields and the interval's length → increments
		return fields + 1, fields
	case Statistics: // the initial u, the time and the conditions → the means that are not zero, and each rms
		return 2 + len(m.conditions()), len(statisticsOutputs(c))
	case Hybrid: // one field's second difference, and the lengths of the advance and of a step → increment
		return 3, 1
	}
	return 0, 0
}

// Fits reports whether the network has the shape that this kind needs for the case.
func (m *Model) Fits(c Case) error {
	if m.Kind != Statistics && len(c.Scalars) > 0 || m.Kind.NeedsEddies() && c.Walls() {
		return fmt.Errorf("a surrogate of kind %s cannot learn this flow or its scalars: use the kind statistics", m.Kind)
	}
	inputs, outputs := m.channels(c)
	if n := m.Network; inputs == 0 || n.Points != c.Points || n.Inputs != inputs || n.Outputs != outputs {
		return fmt.Errorf("the network %+v is not one of kind %q for %d components on %d points", n, m.Kind, c.Components, c.Points)
	}
	return m.Network.Check()
}

// conditions are the parameters that the network gets as channels. A network that sees the
// state can read the flow's own velocity and width from it.
func (m *Model) conditions() []Range {
	return slices.DeleteFunc(slices.Clone(m.Ranges), func(r Range) bool {
		return m.Kind != Statistics && (r.Name == "velocity" || r.Name == "width")
	})
}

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
}

// NewOperator returns an operator for one thread.
func (m *Model) NewOperator() *Operator { return m.operator(fno.NewPredictor(m.Network, m.Weights)) }

func (m *Model) operator(predictor fno.Predictor) *Operator {
	n := m.Network
	return &Operator{m, predictor, sample{make([]float32, n.Inputs*n.Points), n.Points}, sample{make([]float32, n.Outputs*n.Points), n.Points}}
}

func (o *Operator) evaluate() { o.predictor.Predict(o.output.values, o.input.values) }
