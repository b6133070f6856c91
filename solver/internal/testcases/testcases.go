// Package testcases holds the cases that the tests of several of the solver's packages share.
package testcases

import (
	"math"

	"eddyline/solver/flows"
	"eddyline/solver/model"
)

// Still is a flow that starts from rest, and has any traits.
type Still struct{ Declared model.Traits }

// Initial is rest.
func (Still) Initial(int, float64) float64 { return 0 }

// Scale is large enough for all the tests.
func (Still) Scale() float64 { return 20 }

// Thickness sets no limit.
func (Still) Thickness() float64 { return math.Inf(1) }

// Traits returns those that it was given.
func (s Still) Traits() model.Traits { return s.Declared }

func (Still) String() string { return "still" }

// Driven is a short run of a coarse channel whose velocities have other conditions.
func Driven(velocities ...model.Conditions) model.Case {
	c := flows.NewChannel(100, 62)
	c.End, c.SpinUp, c.Snapshots, c.Z, c.C = 20, 10, 7, 1, 3
	if velocities != nil {
		var traits model.Traits
		copy(traits.Velocities[:], velocities)
		c.Flow = Still{Declared: traits}
	}
	return c
}

// Awkward returns cases that reach the ends of the line, the limits of each setting, and each kind of end.
func Awkward() []model.Case {
	cases := make([]model.Case, 6)
	for i := range cases {
		cases[i] = model.NewCase(flows.Jet{Velocity: 10, Width: 0.01})
		cases[i].Points, cases[i].Length, cases[i].End, cases[i].Snapshots = 131+8*i+i, 0.02, 0.03, 7
	}
	cases[0].Points, cases[0].Length = 400, 0.06
	cases[1].Components, cases[1].Alpha = 3, 2.0/3
	cases[2].Beta, cases[2].Z = math.Inf(1), 0
	cases[3].DiffusionNumber, cases[3].Snapshots = 0.5, 1
	cases[4].MaxSize, cases[4].Beta, cases[4].Z = 0.2, 20, 400
	cases[5].Flow, cases[5].Diagnostics = flows.MixingLayer{Velocity: 10, Width: 0.004}, true
	cases[5].Scalars = []model.Scalar{
		{Name: "fast", Schmidt: 0.3, Initial: math.Abs},
		{Name: "slow", Schmidt: 5, Initial: func(y float64) float64 { return 300 + y }},
	}

	ends := func(lower, upper model.End) model.Conditions {
		return model.Conditions{Ends: [2]model.End{lower, upper}}
	}
	still := model.Walls(0, 0)
	return append(cases,
		Driven(),
		Driven(model.Walls(-8, 12), still, model.Walls(0, 3, model.Source{Rate: -2})),
		Driven(ends(model.Flux(1), model.Flux(-1)), ends(model.Flux(-0.5), model.Wall(0)), still),
		Driven(ends(model.Wall(10), model.End{}), ends(model.End{}, model.Flux(2))),
	)
}
