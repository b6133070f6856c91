package kinds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// caseView is one case in a [Frame].
type caseView struct {
	inputs []float64
	places []float64 // of the case's nodes, in the frame's unit
	fields []fieldView
}

// fieldView relates a field to the network's output g: mean = base + gain·g, and rms = gain·rmsUnit·g.
// The gain falls to zero at a wall that holds a value. So that value is exact, and the gradient
// there is as accurate as g.
type fieldView struct {
	model.Field
	base, gain []float64 // at each of the case's nodes
	unit       float64
	bounds
}

func (f *Frame) viewOf(c Case) caseView {
	v := caseView{inputs: f.inputs(c), places: c.Y()}
	floats.Scale(1/f.Length.at(v.inputs), v.places)
	layer, y := f.WallLayer.at(v.inputs), c.Y()
	for field, known := range f.Fields {
		v.fields = append(v.fields, newFieldView(c, y, field, known.Unit.at(v.inputs), layer))
	}
	return v
}

func newFieldView(c Case, y []float64, field int, unit, layer float64) fieldView {
	v := fieldView{Field: c.Field(field), unit: unit, bounds: unbounded}
	walls := v.Values(model.FixedValue)
	if walls == nil {
		walls = []float64{c.Level(field)}
	}
	lower, upper := walls[0], walls[len(walls)-1]
	v.base = make([]float64, c.Points)
	for j := range y {
		v.base[j] = lower + (upper-lower)*(y[j]-y[0])/c.Length
	}
	v.base[c.Points-1] = upper
	v.gain = slices.Repeat([]float64{unit}, c.Points)
	for side, edge := range [2]int{0, c.Points - 1} {
		if v.Ends[side].Kind != model.FixedValue {
			continue
		}
		for j := range v.gain {
			distance := math.Abs(y[j] - y[edge])
			v.gain[j] *= distance / (distance + layer)
		}
	}
	if v.DrivenFlux(c.Length) == 0 {
		v.bounds = bounds{low: slices.Min(c.Initial()[field]), high: slices.Max(c.Initial()[field])}
	}
	return v
}

func (v fieldView) scaleMean(dst, mean []float64) {
	floats.SubTo(dst, mean, v.base)
	v.divideByGain(dst)
}

func (v fieldView) scaleRMS(dst, rms []float64) {
	floats.ScaleTo(dst, 1/rmsUnit, rms)
	v.divideByGain(dst)
}

// divideByGain gives a wall, where that is 0/0, the value next to it.
func (v fieldView) divideByGain(values []float64) {
	floats.Div(values, v.gain)
	last := len(values) - 1
	if v.gain[0] == 0 {
		values[0] = values[1]
	}
	if v.gain[last] == 0 {
		values[last] = values[last-1]
	}
}

// missing is what the sum of a mean lacks at some time, by the field's budget. It is 0 if a wall
// that holds a value leaves the budget open.
func (v fieldView) missing(c Case, mean, initial []float64, time float64) float64 {
	if v.Values(model.FixedValue) != nil {
		return 0
	}
	cells, missing := float64(c.Points), 0.0
	for j, value := range mean {
		missing += initial[j] - value
	}
	for side, edge := range [2]int{0, c.Points - 1} {
		if v.Ends[side].Kind == model.FixedFlux { // its node stands for half a cell
			cells -= 0.5
			missing += v.Ends[side].Value*time/c.Spacing() - (initial[edge]-mean[edge])/2
		}
	}
	return missing + v.SourceRate()*time*cells
}
