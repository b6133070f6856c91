package kinds

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/surrogate/fno"
)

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
	Name string  `json:"name,omitempty"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Place maps the range onto −1 … 1, by logarithms where it is positive.
func (r Range) Place(x float64) float64 {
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
	return r.Place(x) / 2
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

	// Design counts the changes to how a kind turns cases into samples, from 0.
	Design      int          `json:"design,omitempty"`
	From        string       `json:"from,omitempty"`        // a digest of the weights that its training began with
	Frame       *Frame       `json:"frame,omitempty"`       // of the kind statistics
	Seen        *Seen        `json:"seen,omitempty"`        // of the kind profiles
	Uncertainty *Uncertainty `json:"uncertainty,omitempty"` // of the kinds that know their error

	Weights []float32 `json:"-"`
}

// Spec is that of the model's kind, as it was when the model was made.
func (m *Model) Spec() Spec {
	if m.Kind == Statistics && m.Design == 0 {
		return firstStatistics()
	}
	return m.Kind.Spec()
}

func (m *Model) setShape(points, inputs, outputs int) {
	m.Network.Points, m.Network.Inputs, m.Network.Outputs = points, inputs, outputs
}

// NewModel returns a model without weights for those training cases. Of shape it uses the width,
// modes, layers and kernel.
func NewModel(kind Kind, shape fno.Network, cases []Case) (*Model, error) {
	if len(cases) == 0 {
		return nil, errors.New("no case is left to train on")
	}
	m := &Model{Kind: kind, Network: shape, Fixed: map[string]string{}, Velocity: 1, Increment: 1}
	m.Design = kind.Spec().design
	for _, name := range slices.Sorted(maps.Keys(cases[0].Parameters)) {
		r := Range{Name: name, Low: math.Inf(1), High: math.Inf(-1)}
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
	if kind.Spec().shape == nil {
		return nil, fmt.Errorf("there is no surrogate of kind %q", kind)
	}
	first := cases[0].Planned()
	kind.Spec().shape(m, first)
	return m, m.Fits(first)
}

// CanLearn is the error for a case that the kind cannot learn, or nil.
func (k Kind) CanLearn(c solver.Case) error {
	isDriven := slices.ContainsFunc(c.Physics()[:c.Components], func(f model.Field) bool { return !f.Isolated() })
	switch {
	case c.After != nil:
		return errors.New("a surrogate cannot learn a run with flow.after, whose realizations begin differently")
	case c.IsAdaptive() && !k.Spec().LearnsAdaptive:
		return fmt.Errorf(`surrogate.kind %s works on the nodes of the uniform engine: with grid.kind = "adaptive" `+
			"use the kind statistics", k)
	case len(c.Scalars) > 0 && !k.Spec().LearnsScalars:
		return fmt.Errorf("surrogate.kind %s cannot learn flow.scalars: use the kind statistics", k)
	case isDriven && !k.Spec().LearnsDriven:
		return fmt.Errorf("surrogate.kind %s cannot learn a flow with walls or sources: use the kind statistics", k)
	case k.Spec().AnyProfile:
		return checkOnlyU(c)
	}
	return nil
}

// Fits reports whether the network has the shape that this kind needs for the case.
func (m *Model) Fits(c Case) error {
	if err := m.Kind.CanLearn(c.Case); err != nil {
		return err
	}
	spec, wanted := m.Spec(), *m
	if spec.shape != nil {
		spec.shape(&wanted, c)
	}
	if spec.shape == nil || wanted.Network != m.Network {
		return fmt.Errorf("the network %+v is not one of kind %q for %d components on %d points",
			m.Network, m.Kind, c.Components, c.Points)
	}
	if spec.fits != nil {
		if err := spec.fits(m, c); err != nil {
			return err
		}
	}
	return m.Network.Check()
}

// SharesLayersWith is the error for another model whose kind or hidden layers are not this one's.
func (m *Model) SharesLayersWith(other *Model) error {
	ours, theirs := m.Network, other.Network
	switch {
	case m.Kind != other.Kind:
		return fmt.Errorf("its surrogate.kind is %s, not %s", other.Kind, m.Kind)
	case m.Design != other.Design:
		return fmt.Errorf("it has an earlier design of the kind %s", m.Kind)
	case ours.Width != theirs.Width || ours.Modes != theirs.Modes || ours.Layers != theirs.Layers ||
		ours.Kernel != theirs.Kernel:
		return fmt.Errorf("its surrogate has channels = %d, modes = %d, layers = %d and kernel = %d: set those",
			theirs.Width, theirs.Modes, theirs.Layers, theirs.Kernel)
	}
	return nil
}

// StartFrom lets a new model take over what gives the weights of another their meaning.
func (m *Model) StartFrom(other *Model) error {
	if err := m.SharesLayersWith(other); err != nil {
		return err
	}
	names := func(m *Model) (all []string) {
		for _, r := range m.conditions() {
			all = append(all, r.Name)
		}
		return all
	}
	if !slices.Equal(names(m), names(other)) {
		return fmt.Errorf("its network takes the parameters %v, and this one %v", names(other), names(m))
	}
	if m.Network.Inputs != other.Network.Inputs || m.Network.Outputs != other.Network.Outputs {
		return errors.New("it has other fields")
	}
	m.From = other.Digest()
	m.Velocity, m.Increment, m.Frame = other.Velocity, other.Increment, other.Frame
	return nil
}

// Digest names the model's weights.
func (m *Model) Digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, m.Weights)))[:16]
}

// Task returns the samples and the loss to train the model with. It sets the model's scales.
func (m *Model) Task(set TrainingSet, recipe Recipe) (Task, error) {
	return m.Spec().task(m, set, recipe)
}

// conditions are the parameters that the network gets as channels.
func (m *Model) conditions() []Range {
	isInput := m.Spec().IsInput
	return slices.DeleteFunc(slices.Clone(m.Ranges), func(r Range) bool { return isInput == nil || !isInput(r.Name) })
}
