package adaptive

import (
	"testing"

	"eddyline/solver/flows"
	"eddyline/solver/model"
)

func short(c model.Case, end float64) model.Case {
	c.End, c.SpinUp, c.Snapshots, c.Diagnostics = end, 0, 10, true
	return c
}

func channel(reTau float64) model.Case { return short(flows.NewAdaptiveChannel(reTau), 60) }
func pipe(reTau float64) model.Case    { return short(flows.NewPipe(reTau), 60) }

func roundJet() model.Case {
	c := short(flows.NewRoundJet(), 0.5)
	c.Flow, c.Length = flows.RoundJet{Velocity: 8, Diameter: 0.0254, CoFlow: 0.02}, 1
	return c
}

func planeJet() model.Case {
	c := short(model.NewCase(flows.Jet{Velocity: 10, Width: 0.01}), 0.1)
	c.Resolution, c.DiffusionNumber = 1, 0.45
	return c
}

func constant(value float64) func(float64) float64 { return func(float64) float64 { return value } }

func with(c model.Case, scalars ...model.Scalar) model.Case {
	c.Scalars = scalars
	return c
}

func heat(schmidt float64, conditions model.Conditions) model.Scalar {
	return model.Scalar{Name: "heat", Schmidt: schmidt, Initial: constant(0), Conditions: conditions}
}

// dye follows the initial u, between two values.
func dye(c model.Case, low, high float64) model.Scalar {
	outside := c.Flow.Initial(0, c.Length)
	return model.Scalar{Name: "dye", Schmidt: 0.7, Initial: func(y float64) float64 {
		return low + (high-low)*(c.Flow.Initial(0, y)-outside)/c.Flow.Scale()
	}}
}

func asGas(s model.Scalar) model.Scalar {
	s.Exponents = model.Exponents{Density: -1, Viscosity: 0.7}
	return s
}

func gasChannel() model.Case {
	gas := asGas(heat(1, model.Walls(1, 1, model.Source{Rate: 0.1})))
	gas.Initial = constant(3)
	return with(channel(500), gas)
}

func setupOf(t testing.TB, c model.Case) *model.Setup {
	t.Helper()
	c.Stretch = c.SuitableStretch()
	setup, err := model.NewSetup(c)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

// begin returns an engine at the start of a realization, and the line that shows it.
func begin(t testing.TB, c model.Case) (*Engine, *model.Line) {
	t.Helper()
	setup := setupOf(t, c)
	line := setup.NewLine()
	e := NewEngine(setup, line)
	e.Reset(c.Stream(1), 0)
	e.Begin(nil)
	return e, line
}
