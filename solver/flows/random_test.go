package flows

import (
	"math"
	"math/rand/v2"
	"testing"

	"eddyline/solver/model"
)

func TestShapesOfKnownProfiles(t *testing.T) {
	measure := func(flow model.Flow) model.Shape {
		return model.NewShape(model.Case{Flow: flow, Length: 0.1}.InitialU())
	}
	jet, layer := measure(Jet{Velocity: 3, Width: 0.01}), measure(MixingLayer{Velocity: 3, Width: 0.01})
	for name, pair := range map[string][2]float64{
		"a jet's width": {jet.Width, 0.012}, "its range": {jet.Range, 3}, "its jump": {1 + jet.Jump, 1},
		"a layer's width": {layer.Width, 0.0105}, "its jump too": {layer.Jump, 1},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.02 {
			t.Errorf("%s is %g, not %g", name, pair[0], pair[1])
		}
	}
}

func TestRandomProfilesAreFitToRun(t *testing.T) {
	random, kind := rand.New(rand.NewPCG(1, 2)), Named("random")
	within := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	for range 300 {
		c := kind.Defaults
		c.Beta = within(1, 5)
		v := Values{"shape": random.Float64(), "reynolds": within(400, 8000), "age": within(6, 200), "beta": c.Beta}
		c.Points = kind.Points(v)
		kind.Build(&c, Input{Values: v})
		setup, err := model.NewSetup(c)
		if err != nil || setup.Unfit().Status != model.Valid {
			t.Errorf("%v: %v, %v", v, err, setup.Unfit())
		}
	}
}
