package flows

import (
	"fmt"

	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func init() {
	register(Kind{
		Name: "jet",
		Parameters: []Parameter{
			{Name: "velocity", Default: 10, Units: "m/s", Meaning: "U, m/s"},
			{Name: "width", Default: 0.01, Units: "m", Meaning: "D, m"},
			viscosity,
		},
		Defaults:     model.NewCase(nil),
		Realizations: 40,
		Build: func(c *model.Case, in Input) {
			c.Flow = Jet{Velocity: in.Values["velocity"], Width: in.Values["width"]}
			c.Viscosity = in.Values["viscosity"]
		},
		Figures:   spreadingFigures,
		Published: spreadingPublished,
	})
}

// Jet is a temporal plane jet: a top hat in u with smooth edges, in fluid at rest.
type Jet struct {
	Velocity float64 // U, m/s
	Width    float64 // D, m
}

// Initial is u = U/2·[tanh((y + D/2)/0.1D) − tanh((y − D/2)/0.1D)], and zero for v and w.
func (j Jet) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	return j.Velocity * topHat(y, j.Width, 0.1*j.Width)
}

// topHat is 1 within some width, and 0 outside.
func topHat(y, width, edge float64) float64 {
	return (model.Tanh((y+width/2)/edge) - model.Tanh((y-width/2)/edge)) / 2
}

// Scale is U.
func (j Jet) Scale() float64 { return j.Velocity }

// Thickness is D.
func (j Jet) Thickness() float64 { return j.Width }

// Traits declares that it is the same on both sides.
func (Jet) Traits() model.Traits { return model.Traits{Symmetry: model.Mirrored, KeyedOnEnd: true} }

func (j Jet) String() string { return fmt.Sprintf("jet velocity=%v width=%v", j.Velocity, j.Width) }

// Quantities is its width and its spreading.
func (Jet) Quantities(setup *model.Setup) []statistics.Quantity { return statistics.Spreading(setup) }
