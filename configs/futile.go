package configs

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The checks of this file find settings that would do nothing, or fail only after the simulation.
// They judge what a user asks for now. Stored settings are spared, since runs that hold such
// values exist and must open.

// MaxNetworkParameters is the size of the largest network that a surrogate can build.
const MaxNetworkParameters = 1 << 28

// onlyForKinds names the kinds of surrogate that use a key. All kinds use the other keys.
var onlyForKinds = map[string][]string{
	"surrogate.realizations":   {"realization", "diffusion", "hybrid"},
	"training.rollout_share":   {"realization"},
	"training.residual_weight": {"diffusion"},
	"evaluation.converged":     {"realization", "mean", "statistics", "hybrid"},
	"evaluation.cases":         {"realization", "mean", "statistics", "hybrid"},
	"evaluation.between":       {"mean", "statistics"},
	"evaluation.sampled":       {"hybrid"},
}

func (c *Config) kindUses(key string) bool {
	return onlyForKinds[key] == nil || slices.Contains(onlyForKinds[key], c.Surrogate.Kind)
}

// checkEddiesFit refuses a limit on their size that turns the eddies off.
func (c *Config) checkEddiesFit() error {
	const fewestNodes = 6
	rate := c.Eddies.C
	wantsEddies := rate.List == nil || slices.Max(rate.List) > 0
	nodes := math.Floor(c.Eddies.MaxSize*float64(c.Grid.Points) + 1e-9) // as the solver rounds
	if !wantsEddies || nodes >= fewestNodes {
		return nil
	}
	return fmt.Errorf("eddies.max_size = %g allows %g of the %d grid.points, and the smallest eddy needs %d: "+
		"raise either, or turn eddies off with eddies.c = 0", c.Eddies.MaxSize, nodes, c.Grid.Points, fewestNodes)
}

// ignoredKeys finds the keys that the surrogate's kind ignores. Their defaults pass, because a
// run's config.toml lists every key.
func (c *Config) ignoredKeys() (found []error) {
	defaults := Default().settings()
	for i, s := range c.settings() {
		if c.kindUses(s.key) || s.text() == defaults[i].text() {
			continue
		}
		err := fmt.Errorf("%s does not apply to surrogate.kind %s, only to %s: remove it, or set it to %s",
			s.key, c.Surrogate.Kind, strings.Join(onlyForKinds[s.key], ", "), defaults[i].text())
		found = append(found, err)
	}
	return found
}

// unlearnable finds what the surrogate would refuse once the data had been simulated.
func (c *Config) unlearnable() (found []error) {
	s := c.Surrogate
	if s.Kind != "statistics" && len(c.Flow.Scalars) > 0 {
		found = append(found,
			fmt.Errorf("surrogate.kind %s cannot learn flow.scalars: use the kind statistics", s.Kind))
	}
	if c.Flow.Kind == "channel" && (s.Kind == "diffusion" || s.Kind == "hybrid") {
		found = append(found,
			fmt.Errorf("surrogate.kind %s cannot learn a flow with walls: use the kind statistics", s.Kind))
	}

	const fewestInputsAndOutputs = 4
	perChannel := s.Layers*s.Channels*(2*s.Modes+s.Kernel) + fewestInputsAndOutputs
	size := s.Channels * perChannel
	if size > MaxNetworkParameters {
		found = append(found, fmt.Errorf("the network would have %.3g parameters, and the limit is %d: "+
			"lower surrogate.channels, surrogate.modes or surrogate.layers", float64(size), MaxNetworkParameters))
	}

	if err := c.checkBetaIsFinite(); err != nil {
		found = append(found, err)
	}
	return found
}

// checkBetaIsFinite refuses an infinite β, the only parameter that can be so, where the surrogate
// would have to interpolate to it.
func (c *Config) checkBetaIsFinite() error {
	infinity := math.Inf(1)
	if !slices.Contains(c.Eddies.Beta.List, infinity) {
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
	// These kinds give β to their network, so even a held-out case would make its input infinite.
	isInput := c.Surrogate.Kind == "mean" || c.Surrogate.Kind == "statistics"
	if low == high || high < infinity && !isInput {
		return nil
	}
	return fmt.Errorf("a surrogate cannot interpolate eddies.beta between %g and inf: "+
		"use a large number for inf, or give it a run of its own", low)
}
