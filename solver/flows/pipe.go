package flows

import (
	"fmt"
	"math"

	"eddyline/internal/figure"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func init() {
	const reTau = 550.06 // that of a DNS
	defaults := NewPipe(reTau)
	defaults.Diagnostics = true
	register(Kind{
		Name: "pipe",
		Parameters: []Parameter{
			{Name: "re_tau", Default: reTau, Low: 1, High: 1e6, Units: "1", Meaning: "friction Reynolds number, on the radius"},
		},
		Defaults:     defaults,
		Realizations: 16,
		Units:        &Units{Y: "y / R", Time: "t u<sub>τ</sub> / R", Length: "R", Speed: "u_τ"},
		Table:        MayStartFrom,
		Build: func(c *model.Case, in Input) {
			c.Flow, c.Start = Pipe{ReTau: in.Values["re_tau"]}, in.Table
			c.Viscosity = 1 / in.Values["re_tau"]
		},
		Figures: func(v View) []figure.Figure {
			if v.ActiveField() >= 0 {
				return varyingFigures(v)
			}
			return ductFigures(v, reference.Nearest(reference.Pipes, 1/v.Viscosity))
		},
		Published: pipePublished,
	})
}

// Pipe is the flow along a round pipe, from rest. The line is a diameter. Lengths are in radii and
// velocities in friction velocities, so the line has length 2 and the viscosity is 1/ReTau.
type Pipe struct{ ReTau float64 }

// NewPipe returns the settings that bench/calibration fitted to the DNS at Re_τ = 181 and 999.
func NewPipe(reTau float64) model.Case {
	c := NewAdaptiveChannel(reTau)
	c.Flow = Pipe{ReTau: reTau}
	c.C, c.Z, c.Alpha, c.MaxSize = 8.3, 800, 2.0/3, 0.46
	return c
}

// Initial is rest.
func (Pipe) Initial(int, float64) float64 { return 0 }

// Scale is the channel's.
func (p Pipe) Scale() float64 { return Channel(p).Scale() }

// Thickness is that of the layer at the wall.
func (p Pipe) Thickness() float64 { return Channel(p).Thickness() }

// Traits declares a no-slip wall, and the pressure gradient that balances a wall stress of 1.
func (p Pipe) Traits() model.Traits {
	return model.Traits{
		Velocities: [3]model.Conditions{model.Walls(0, 0, model.Source{Rate: 2}), model.Walls(0, 0), model.Walls(0, 0)},
		Symmetry:   model.Mirrored,
		Range:      p.Scale(),
		Geometry:   model.Round,
	}
}

func (p Pipe) String() string { return fmt.Sprintf("pipe re_tau=%v", p.ReTau) }

// Quantities is the channel's. Its bulk values are weighted by the radius.
func (p Pipe) Quantities(setup *model.Setup) []statistics.Quantity {
	return Channel(p).Quantities(setup)
}

// pipePublished has the DNS at the case's Re_τ, if there is one, and Prandtl's law of smooth pipes.
func pipePublished(setup *model.Setup) []Published {
	if setup.ActiveField() >= 0 {
		return nil
	}
	var all []Published
	reTau := 1 / setup.Viscosity
	if data := reference.Nearest(reference.Pipes, reTau); isWithin(reTau, data.ReTau, sameReynolds) {
		all = publishedBulk(data.Bulk, dnsCredit(data))
	}
	if reTau >= leastTurbulent {
		// 1/√f = 2·log₁₀(Re·√f) − 0.8, where f = 8/U_b² and Re = 2·Re_τ·U_b is on the diameter.
		bulk := math.Sqrt(8) * (2*math.Log10(2*math.Sqrt(8)*reTau) - 0.8)
		all = append(all, publishedBulk(bulk, "Prandtl's law of smooth pipes, a fit to Nikuradse's experiments")...)
	}
	return all
}
