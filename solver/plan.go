package solver

import "math"

// Plan is a case made ready to run. It never changes, so threads may share it.
type Plan struct {
	Case
	Steps    int     // Euler steps a snapshot interval
	TimeStep float64 // δt, s

	initial [][]float64
}

// background is added to the initial state, as a fraction of the velocity scale. It is far below
// anything stored or compared, and keeps a jet's tails from decaying into slow denormal numbers.
const background = 0x1p-300

// NewPlan checks a case and works out its time step and initial state.
func NewPlan(c Case) (*Plan, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	p := &Plan{Case: c, Steps: int(c.stepsPerSnapshot())}
	p.TimeStep = c.Interval() / float64(p.Steps)
	for component := range c.Components {
		field := c.Y()
		for j, y := range field {
			field[j] = c.Flow.Initial(component, y) + background*c.Flow.Scale()
		}
		p.initial = append(p.initial, field)
	}
	return p, nil
}

// Initial returns the fields at t = 0, which the caller must not change.
func (p *Plan) Initial() [][]float64 { return p.initial }

// Euler returns the diffusion step of the case.
func (p *Plan) Euler() Euler {
	dy := p.Spacing()
	return Euler{R: p.Viscosity * p.TimeStep / (dy * dy)}
}

// largestEddy is the most nodes that an eddy may cover, or less than 6 if there are no eddies.
func (p *Plan) largestEddy() int {
	if p.C == 0 {
		return 0
	}
	return int(math.Floor(p.MaxSize*float64(p.Points)+1e-9)) / 3 * 3
}
