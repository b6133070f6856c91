package configs

import (
	"errors"
	"fmt"
	"slices"

	"eddyline/solver/flows"
)

// The values of grid.kind.
const (
	uniformGrid  = "uniform"
	adaptiveGrid = "adaptive"
)

// IsAdaptive reports whether the config's cases run on the adaptive engine.
func (c *Config) IsAdaptive() bool { return c.Grid.Kind == adaptiveGrid }

// onItsEngine gives a flow the defaults of the engine that the entries name or, if none, that they need.
func (given entries) onItsEngine(flow flows.Kind) flows.Kind {
	scalars, _ := scalarsOf(given[scalarsKey].value) // assignAll reports its faults
	isNeeded := slices.ContainsFunc(scalars, Scalar.isActive)
	if given.word(gridKindKey) == adaptiveGrid || !given.has(gridKindKey) && isNeeded {
		return flow.OnAdaptive()
	}
	return flow
}

// isImplied reports whether a stored config leaves a setting out. That keeps the text of those that
// are older than the choice of engine, as a fit files its work under it.
func (c *Config) isImplied(s setting) bool { return s.key == gridKindKey && !c.IsAdaptive() }

// engineConflicts finds physics that the uniform engine lacks.
func (c *Config) engineConflicts() []error {
	const advice = `needs grid.kind = "adaptive"`
	var found problems
	if c.IsAdaptive() {
		return nil
	}
	found.check(flows.Named(c.Flow.Kind).Defaults.IsAdaptive(), "flow.kind %s %s", c.Flow.Kind, advice)
	for _, s := range c.Flow.Scalars {
		found.check(s.isActive(), "the scalar %s has exponents, and so %s", s.Name, advice)
	}
	return found
}

// whyNotApplicable is the error for a key that some other flow or engine has.
func (c *Config) whyNotApplicable(key string) error {
	if key == resolutionKey {
		return errors.New(key + ` needs grid.kind = "adaptive": the uniform engine goes by grid.points`)
	}
	return fmt.Errorf("%s does not apply to flow.kind %s", key, c.Flow.Kind)
}
