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
	// PlanOf, if not nil, makes the plan of a training case whose Plan is nil. A plan holds a whole
	// line, so a long list of cases is better off without.
	PlanOf func(index int) *solver.Plan
}

// Planned returns the case with its plan.
func (c Case) Planned() Case {
	if c.Plan == nil {
		c.Plan = c.PlanOf(c.Index)
	}
	return c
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
		switch {
		case r.Low == r.High:
			m.Fixed[name] = fmt.Sprint(r.Low)
		case math.IsInf(r.High, 1):
			return nil, fmt.Errorf("a surrogate cannot interpolate %s between %g and inf", name, r.Low)
		default:
			m.Ranges = append(m.Ranges, r)
		}
	}
	first := cases[0].Planned()
	m.Network.Points = first.Points
	m.Network.Inputs, m.Network.Outputs = m.channels(first)
	return m, m.Fits(first)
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
