package flows

import (
	"fmt"

	"eddyline/internal/figure"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func init() {
	defaults := model.NewCase(nil)
	defaults.End = 0.05
	register(Kind{
		Name: "mixing-layer",
		Parameters: []Parameter{
			{Name: "velocity", Default: 10, Units: "m/s", Meaning: "U, the difference between the streams, m/s"},
			{Name: "width", Default: 0.004, Units: "m", Meaning: "D, the initial vorticity thickness, m"},
			viscosity,
		},
		Defaults:     defaults,
		Realizations: 1000,
		Build: func(c *model.Case, in Input) {
			c.Flow = MixingLayer{Velocity: in.Values["velocity"], Width: in.Values["width"]}
			c.Viscosity = in.Values["viscosity"]
		},
		Figures: mixingLayerFigures,
	})
}

// MixingLayer is a temporal mixing layer between streams at ±U/2.
type MixingLayer struct {
	Velocity float64 // U, the difference between the streams, m/s
	Width    float64 // D, the initial vorticity thickness, m
}

// Initial is u = U/2·tanh(2y/D), and zero for v and w.
func (m MixingLayer) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	return m.Velocity / 2 * model.Tanh(2*y/m.Width)
}

// Scale is U.
func (m MixingLayer) Scale() float64 { return m.Velocity }

// Thickness is D.
func (m MixingLayer) Thickness() float64 { return m.Width }

// Traits declares that its two sides are opposite.
func (MixingLayer) Traits() model.Traits {
	return model.Traits{Symmetry: model.Antisymmetric, KeyedOnEnd: true}
}

func (m MixingLayer) String() string {
	return fmt.Sprintf("mixing-layer velocity=%v width=%v", m.Velocity, m.Width)
}

// Quantities is the momentum thickness.
func (MixingLayer) Quantities(*model.Setup) []statistics.Quantity {
	return []statistics.Quantity{{
		Name: "momentum_thickness", Axes: []statistics.Axis{statistics.Time}, Unit: statistics.Unit{Length: 1},
		Of: momentumThickness,
	}}
}

// momentumThickness is ∫(¼ − (ū/U)²) dy at each snapshot.
func momentumThickness(e *statistics.Ensemble) []float64 {
	velocity, spacing := e.Flow.Scale(), e.Spacing()
	return e.OverTime(func(snapshot int) float64 {
		thickness := 0.0
		for _, u := range e.Mean.At(snapshot, 0) {
			thickness += (0.25 - u*u/(velocity*velocity)) * spacing
		}
		return thickness
	})
}

func mixingLayerFigures(v View) []figure.Figure {
	const growthRate = 0.014
	thickness := v.Curves["momentum_thickness"]
	last := thickness[len(thickness)-1]
	halfway := last - growthRate*v.Flow.Scale()*v.End/2
	return []figure.Figure{{
		ID: "thickness", Title: "Momentum thickness",
		Caption: "The slope is that of the DNS by Rogers and Moser (1994), drawn through the last point.",
		X:       figure.Axis{Text: v.TimeLabel},
		Y:       figure.Axis{Text: "θ (m)", FromZero: true},
		Lines: []figure.Line{
			{Name: "ensemble mean", X: v.Times, Y: thickness, Colour: figure.Black},
			{
				Name: "slope 0.014 U", X: []float64{v.End / 2, v.End}, Y: []float64{halfway, last},
				Colour: figure.Blue, Dashed: true,
			},
		},
	}}
}
