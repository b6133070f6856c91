package kinds

import (
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"eddyline/internal/scatter"
	"eddyline/solver/model"
)

// Frame holds the units in which the kind statistics sees its cases. In them a sweep's profiles
// look nearly alike, whatever the user's own units and free stream.
type Frame struct {
	Conditions []Condition  `json:"conditions"`
	Length     PowerLaw     `json:"length"`     // the unit of y
	WallLayer  PowerLaw     `json:"wall_layer"` // the distance within which a profile is linear in y
	Scale      PowerLaw     `json:"scale"`      // the flow's velocity scale
	Fields     []FrameField `json:"fields"`
	Points     int          `json:"points"`            // of the training data
	Stretch    float64      `json:"stretch,omitempty"` // of their nodes
	// Unbudgeted is true if the sum of a mean over the nodes is not what the field's budget keeps.
	Unbudgeted bool `json:"unbudgeted,omitempty"`
	// Nodes is where the network works, in that unit of y. If all fields have a parity they start from 0.
	Nodes []float64 `json:"nodes"`
	Times []float64 `json:"times"` // at which it is evaluated
}

// FrameField is what a frame knows of one field.
type FrameField struct {
	Name    string       `json:"name"`
	Unit    PowerLaw     `json:"unit"`
	Parity  model.Parity `json:"parity"`   // if all cases share it
	HasMean bool         `json:"has_mean"` // in any case
	// Ends and Source are those of the first case. They are for programs that do not know the flows.
	Ends   [2]model.End `json:"ends"`
	Source float64      `json:"source"`
}

// Condition turns a parameter into an input: (x − Centre)/Width, or the same of log x.
type Condition struct {
	Name   string  `json:"name"`
	Log    bool    `json:"log"`
	Centre float64 `json:"centre"`
	Width  float64 `json:"width"`
}

// newCondition takes the logarithm of a positive parameter, unless it may have any offset. The input
// stays within ±⅓, which keeps the network smooth between the cases and out to the range's corners.
func newCondition(r Range) Condition {
	if r.Low <= 0 || strings.HasSuffix(r.Name, "_wall") {
		return Condition{Name: r.Name, Centre: (r.Low + r.High) / 2, Width: 1.5 * (r.High - r.Low)}
	}
	low, high := math.Log(r.Low), math.Log(r.High)
	return Condition{Name: r.Name, Log: true, Centre: (low + high) / 2, Width: max(2.1, 1.5*(high-low))}
}

func (f *Frame) inputs(c Case) []float64 {
	inputs := make([]float64, len(f.Conditions))
	for i, condition := range f.Conditions {
		x := c.Parameters[condition.Name]
		if condition.Log {
			x = math.Log(x)
		}
		inputs[i] = (x - condition.Centre) / condition.Width
	}
	return inputs
}

// PowerLaw is the coefficients of a scale's logarithm: a constant, and then one for each input.
// It is all that another program needs to know of how the flow's scales follow its parameters.
type PowerLaw []float64

func (p PowerLaw) at(inputs []float64) float64 { return math.Exp(p[0] + floats.Dot(p[1:], inputs)) }

func (f *Frame) fitLaw(cases []Case, scale func(Case) float64) (PowerLaw, error) {
	terms, logs := mat.NewDense(len(cases), 1+len(f.Conditions), nil), mat.NewVecDense(len(cases), nil)
	for i, c := range cases {
		terms.SetRow(i, append([]float64{1}, f.inputs(c)...))
		logs.SetVec(i, math.Log(scale(c)))
	}
	// Least squares leaves at 0 the slopes that few cases do not fix, if it starts from the mean.
	mean := mat.Sum(logs) / float64(len(cases))
	floats.AddConst(-mean, logs.RawVector().Data)
	var svd mat.SVD
	if !svd.Factorize(terms, mat.SVDThin) {
		return nil, errors.New("the cases have no finite scales")
	}
	var law mat.VecDense
	svd.SolveVecTo(&law, logs, svd.Rank(1e-9))
	law.SetVec(0, law.AtVec(0)+mean)
	return law.RawVector().Data, nil
}

// lengthOf is half the line if that has a wall, and else the flow's width.
func lengthOf(c Case) float64 {
	if slices.ContainsFunc(c.Physics(), model.Field.HasWall) {
		return c.Length / 2
	}
	return min(c.Flow.Thickness(), c.Length)
}

func wallLayerOf(c Case) float64 { return min(10*c.WallUnit(), c.Length/10) }

// unitOf is a field's span. If the sweep changes what drives the field, that may pass through
// zero, so all cases share the largest.
func (f *Frame) unitOf(cases []Case, field int) func(Case) float64 {
	span := func(c Case) float64 { return max(c.Span(field), 1e-12*c.Scale(field)) }
	isDriver := func(condition Condition) bool {
		name, part, _ := strings.Cut(condition.Name, "_")
		owner := slices.Index(cases[0].Fields(), name)
		sharesSpan := owner == field || owner >= 0 && max(owner, field) < cases[0].Components
		return sharesSpan && part != "schmidt"
	}
	if !slices.ContainsFunc(f.Conditions, isDriver) {
		return span
	}
	largest := 0.0
	for _, c := range cases {
		largest = max(largest, span(c))
	}
	return func(Case) float64 { return largest }
}

// fitFrame goes by a few of the cases. A model that starts from another keeps its inputs and nodes.
func (m *Model) fitFrame(set TrainingSet) error {
	const mostCases = 64
	var cases []Case
	for _, i := range scatter.Indices(len(set.Cases), mostCases) {
		cases = append(cases, set.Cases[i].Planned())
	}
	f := &Frame{Times: knots(cases[0].Case), Points: cases[0].Points, Stretch: cases[0].Stretch}
	f.Unbudgeted = f.Stretch != 0 || cases[0].NeedsAdaptive()
	f.setFields(set.Cases)
	if m.Frame != nil {
		f.Conditions = m.Frame.Conditions
	} else {
		for _, r := range m.conditions() {
			f.Conditions = append(f.Conditions, newCondition(r))
		}
	}

	scales := []func(Case) float64{lengthOf, wallLayerOf, func(c Case) float64 { return c.Flow.Scale() }}
	for field := range cases[0].FieldCount() {
		scales = append(scales, f.unitOf(cases, field))
	}
	laws := make([]PowerLaw, len(scales))
	for i, scale := range scales {
		var err error
		if laws[i], err = f.fitLaw(cases, scale); err != nil {
			return err
		}
	}
	f.Length, f.WallLayer, f.Scale = laws[0], laws[1], laws[2]
	for field, law := range laws[3:] {
		f.Fields[field].Unit = law
	}

	var err error
	if m.Frame != nil && m.Frame.isHalf() == f.isHalf() {
		f.Nodes = m.Frame.Nodes
	} else {
		f.Nodes, err = f.placeNodes(set, cases[:min(len(cases), 12)], m.Network.Points)
	}
	m.Frame = f
	return err
}

func (f *Frame) setFields(cases []Case) {
	first := cases[0].Planned()
	for field, own := range first.Physics() {
		f.Fields = append(f.Fields, FrameField{
			Name: own.Name, Parity: first.Parity(field), Ends: own.Ends, Source: own.SourceRate(),
		})
	}
	for _, c := range cases {
		c = c.Planned()
		for field := range f.Fields {
			known := &f.Fields[field]
			known.HasMean = known.HasMean || c.HasMean(field)
			if c.Parity(field) != known.Parity {
				known.Parity = model.Uneven
			}
		}
	}
}

// isHalf reports whether the network works on the upper half of the line alone.
func (f *Frame) isHalf() bool {
	return !slices.ContainsFunc(f.Fields, func(field FrameField) bool { return field.Parity == model.Uneven })
}

// knots is the first few snapshots, and then ever fewer, as a flow changes ever more slowly.
func knots(c model.Case) []float64 {
	const ratio = 1.13
	all, picked := c.Times(), []float64{}
	for snapshot := c.Snapshots; snapshot > 0; snapshot = min(snapshot-1, int(math.Round(float64(snapshot)/ratio))) {
		picked = append(picked, all[snapshot])
	}
	slices.Reverse(picked)
	return picked
}

// placeNodes puts them closest where the means are steepest.
func (f *Frame) placeNodes(set TrainingSet, cases []Case, count int) ([]float64, error) {
	const (
		cells     = 2048
		evenShare = 0.1 // of the nodes
	)
	reach := 0.0
	for _, c := range set.Cases {
		reach = max(reach, cases[0].Length/2/f.Length.at(f.inputs(c)))
	}
	edges := floats.Span(make([]float64, cells+1), -reach, reach)
	if f.isHalf() {
		floats.Span(edges, 0, reach)
	}
	density := make([]float64, cells)
	for _, c := range cases {
		if err := f.addSlopes(density, edges, set, c); err != nil {
			return nil, err
		}
	}
	for i, slope := range density {
		density[i] = math.Pow(slope, 0.4)
	}
	floats.AddConst(evenShare*floats.Sum(density)/cells+1e-100, density)

	passed := model.Curve{Y: floats.CumSum(make([]float64, cells+1), append([]float64{0}, density...)), Values: edges}
	nodes := make([]float64, count)
	for i := range nodes {
		nodes[i] = passed.At(passed.Y[cells] * float64(i) / float64(count-1))
	}
	for range 2 { // so that the data's noise leaves no jumps in the spacing
		before := slices.Clone(nodes)
		for i := 1; i < count-1; i++ {
			nodes[i] = (before[i-1] + 2*before[i] + before[i+1]) / 4
		}
	}
	return nodes, nil
}

// addSlopes adds how much a case's means change across each cell, in the frame's units.
func (f *Frame) addSlopes(slopes, edges []float64, set TrainingSet, c Case) error {
	moments, err := set.moments(c)
	if err != nil {
		return err
	}
	view := f.viewOf(c)
	mean := model.Curve{Y: view.places, Values: make([]float64, c.Points)}
	for field, own := range view.fields {
		for snapshot := c.Snapshots; snapshot > 0 && f.Fields[field].HasMean; snapshot -= 1 + c.Snapshots/8 {
			own.scaleMean(mean.Values, moments.Mean.At(snapshot, field))
			for i := range slopes {
				slopes[i] += math.Abs(mean.At(edges[i+1]) - mean.At(edges[i]))
			}
		}
	}
	return nil
}
