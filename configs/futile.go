package configs

import (
	"fmt"
	"math"
	"slices"

	"eddyline/solver/model"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// The checks of this file find settings that would do nothing, mislead, or fail only after the
// simulation. They judge what a user asks for now. Stored settings are spared, since runs that hold
// such values exist and must open.

// checkEddiesFit refuses a limit on their size that turns the eddies off.
func (c *Config) checkEddiesFit() error {
	return c.Cases().EachExtreme(func(_ Point, physics model.Case) error {
		if physics.C == 0 || physics.IsAdaptive() || physics.EddyNodes() >= model.SmallestEddy {
			return nil
		}
		return fmt.Errorf("eddies.max_size = %g allows %d of the %d grid.points, and the smallest eddy needs %d: "+
			"raise either, or turn eddies off with eddies.c = 0",
			physics.MaxSize, physics.EddyNodes(), physics.Points, model.SmallestEddy)
	})
}

// checkTableReachesWalls refuses a table whose y is not that of the walls, as one from 0 to the
// height is. A user who gives the line's length knows where they stand.
func (c *Config) checkTableReachesWalls(given entries) error {
	y := c.Flow.Table["y"]
	if y == nil || given.has(lengthKey) {
		return nil
	}
	cases := c.Cases()
	first := cases.Case(cases.At(0))
	ends, half := first.Traits().Velocities[0].Ends, first.Length/2
	missesLower := ends[model.Lower].Kind != model.Closed && y[0] > -0.9*half
	missesUpper := ends[model.Upper].Kind != model.Closed && y[len(y)-1] < 0.9*half
	if !missesLower && !missesUpper {
		return nil
	}
	return fmt.Errorf("flow.profile spans y = %g to %g, but the line is centred on y = 0 and has its walls at ±%g: "+
		"give y from wall to wall, with 0 in the middle", y[0], y[len(y)-1], half)
}

// checkScalarsSettle refuses the default times for a scalar that would still be far from steady.
func (c *Config) checkScalarsSettle(given entries) error {
	const mostBias = 0.05 // of its time average
	isDriven := func(s Scalar) bool { return s.isSet() }
	if given.has(endKey) || given.has(spinUpKey) || !slices.ContainsFunc(c.Flow.Scalars, isDriven) {
		return nil
	}
	return c.Cases().EachExtreme(func(point Point, physics model.Case) error {
		if physics.SpinUp == 0 || physics.C == 0 {
			return nil
		}
		setup, err := model.NewSetup(physics)
		if err != nil {
			return err
		}
		for field := setup.Components; field < setup.FieldCount(); field++ {
			tau := setup.SettlingTime(field)
			if tau*math.Exp(-setup.SpinUp/tau) > mostBias*(setup.End-setup.SpinUp) {
				return fmt.Errorf("case %s: %s would not be steady after the default time.spin_up of %g; set it to "+
					"%.0f or more, and time.end with it", c.Describe(point), setup.Field(field).Name, setup.SpinUp, 4*tau)
			}
		}
		return nil
	})
}

// ignoredKeys finds the keys that the surrogate's kind ignores. Their defaults pass, because a
// run's config.toml lists every key.
func (c *Config) ignoredKeys() []error {
	var found problems
	defaults := newConfig(c.FlowKind(), "").surrogateSettings()
	for i, s := range c.surrogateSettings() {
		found.check(!c.Surrogate.Kind.Uses(s.key) && s.text() != defaults[i].text(),
			"%s does not apply to surrogate.kind %s, only to %s: remove it, or set it to %s",
			s.key, c.Surrogate.Kind, joinKinds(kinds.Using(s.key)), defaults[i].text())
	}
	return found
}

// Network is the shape that the config gives the network. The data give it the rest.
func (c *Config) Network() fno.Network {
	s := c.Surrogate
	return fno.Network{Width: s.Channels, Modes: s.Modes, Layers: s.Layers, Kernel: s.Kernel}
}

// unlearnable finds what the surrogate would refuse once the data had been simulated.
func (c *Config) unlearnable() []error {
	kind, cases := c.Surrogate.Kind, c.Cases()
	found := problems{kind.CanLearn(cases.Case(cases.At(0))), c.checkBetaIsFinite()}
	for _, p := range c.Swept() {
		found.check(slices.Contains(frameKeys, p.Key),
			"a surrogate cannot learn a sweep of %s: give all cases one value of it", p.Key)
	}
	_, shared := cases.Grid()
	found.check(kind.Spec().NeedsOwnGrid && !shared,
		"surrogate.kind %s cannot learn cases on different grids: give all one grid.points", kind)

	smallest := c.Network()
	smallest.Inputs, smallest.Outputs = 2, 1
	found.check(smallest.Size() > fno.MaxParameters, "the network would have %.3g parameters, and the limit is %d: "+
		"lower surrogate.channels, surrogate.modes or surrogate.layers", float64(smallest.Size()), fno.MaxParameters)
	return found
}

// checkBetaIsFinite refuses an infinite β, the only parameter that can be so, where the surrogate
// would have to interpolate to it.
func (c *Config) checkBetaIsFinite() error {
	infinity := math.Inf(1)
	if !slices.Contains(c.Eddies.Beta.List, infinity) && !slices.Contains(c.Sweep.Cases["beta"], infinity) {
		return nil
	}
	cases := c.Cases()
	low, high := infinity, 0.0 // over the training cases
	for i, isHeldOut := range c.HeldOut() {
		if !isHeldOut {
			beta := cases.At(i)["beta"]
			low, high = min(low, beta), max(high, beta)
		}
	}
	// If the network gets β, even a held-out case would make its input infinite.
	isInput := c.Surrogate.Kind.Spec().IsInput != nil
	if low == high || high < infinity && !isInput {
		return nil
	}
	return fmt.Errorf("a surrogate cannot interpolate eddies.beta between %g and inf: "+
		"use a large number for inf, or give it a run of its own", low)
}
