package solver

import (
	"fmt"
	"math"
	"slices"
)

// Plan is a case made ready to run. It never changes, so threads may share it.
type Plan struct {
	Case
	Steps    int     // Euler steps a snapshot interval
	TimeStep float64 // δt, s

	initial [][]float64
	scales  []float64
}

// background is added to the initial state, as a fraction of each field's scale. It is far below
// anything stored or compared, and keeps a jet's tails from decaying into slow denormal numbers.
const background = 0x1p-300

// NewPlan checks a case and works out its time step and initial state.
func NewPlan(c Case) (*Plan, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	p := &Plan{Case: c, Steps: int(c.stepsPerSnapshot())}
	p.TimeStep = c.Interval() / float64(p.Steps)
	for field, name := range c.Fields() {
		values, largest := c.initialField(field), 0.0
		for _, value := range values {
			if !(math.Abs(value) <= math.MaxFloat32) {
				return nil, fmt.Errorf("the initial %s is not finite", name)
			} else if math.Abs(value) > largest {
				largest = math.Abs(value)
			}
		}
		scale := c.Flow.Scale()
		if field >= c.Components {
			scale = max(largest, 1e-30)
		}
		for j := range values {
			values[j] += background * scale
		}
		p.initial, p.scales = append(p.initial, values), append(p.scales, scale)
	}
	return p, nil
}

func (c Case) initialField(field int) []float64 {
	values := c.Y()
	for j, y := range values {
		if field < c.Components {
			values[j] = c.Flow.Initial(field, y)
		} else {
			values[j] = c.Scalars[field-c.Components].Initial(y)
		}
	}
	if c.Walls() && field < c.Components {
		values[0], values[c.Points-1] = 0, 0
	}
	return values
}

// Initial returns the fields at t = 0, which the caller must not change.
func (p *Plan) Initial() [][]float64 { return p.initial }

// Scale is a field's typical size: the flow's velocity scale, or a scalar's largest value.
func (p *Plan) Scale(field int) float64 { return p.scales[field] }

// HasMean is false for a velocity component whose true mean is zero: one that starts so and is not forced.
func (p *Plan) HasMean(field int) bool {
	rest := background * p.scales[field]
	return field == 0 || field >= p.Components || slices.ContainsFunc(p.initial[field], func(u float64) bool { return u != rest })
}

// largestEddy is the most nodes that an eddy may cover, or less than 6 if there are no eddies.
func (p *Plan) largestEddy() int {
	if p.C == 0 {
		return 0
	}
	return int(math.Floor(p.MaxSize*float64(p.Points)+1e-9)) / 3 * 3
}

// stirredNodes is the range [from, to) that eddies may cover: all but the walls.
func (p *Plan) stirredNodes() (from, to int) {
	if p.Walls() {
		return 1, p.Points - 1
	}
	return 0, p.Points
}
