package configs

import (
	"fmt"
	"math"
	"slices"
)

// SweepKeys is the keys that say which cases there are.
func (c *Config) SweepKeys() []string {
	keys := []string{"sweep.halton"}
	for _, s := range c.parameters() {
		keys = append(keys, s.key)
	}
	return keys
}

// growingKeys are the data's settings that say how much of them there is, and not what they are.
func (c *Config) growingKeys() []string {
	return append(c.SweepKeys(), "ensemble.realizations", "ensemble.keep")
}

// OtherData is [Config.Differences] for the settings that a dataset can never change.
func (c *Config) OtherData(old *Config) []string {
	return c.Differences(old, DataSections, c.growingKeys()...)
}

// Losses says what old's data have that these would not: realizations, kept ones, or cases other
// than those that are expendable.
func (c *Config) Losses(old *Config, expendable func(index int) bool) []string {
	var ignored []string
	if c.Ensemble.Realizations > old.Ensemble.Realizations {
		ignored = append(ignored, "ensemble.realizations")
	}
	if c.Ensemble.Keep > old.Ensemble.Keep {
		ignored = append(ignored, "ensemble.keep")
	}
	lost := c.lostCase(old, expendable)
	if lost == nil {
		return c.Differences(old, DataSections, append(ignored, c.SweepKeys()...)...)
	}
	return append(c.Differences(old, DataSections, ignored...), "its case "+old.Describe(lost)+" would be dropped"+c.whyLost(old, lost))
}

// lostCase is the first of old's cases that these lack and that is not expendable, or nil.
func (c *Config) lostCase(old *Config, expendable func(index int) bool) Point {
	if c.Differences(old, DataSections, "ensemble.realizations", "ensemble.keep") == nil {
		return nil
	}
	find := c.Cases().Index()
	for index, point := range old.Cases().All() {
		if _, found := find(point); !found && !expendable(index) {
			return point
		}
	}
	return nil
}

// whyLost explains the losses that are hard to see in the settings.
func (c *Config) whyLost(old *Config, lost Point) string {
	before := old.Cases().sampled
	for _, s := range c.parameters() {
		sweep, value := s.sweep(), lost[s.name()]
		if was, wasSampled := before[s.name()]; wasSampled && sweep.sampled() && was.String() != sweep.String() {
			return fmt.Sprintf(", as another range of %s moves every point of the Halton sample", s.key)
		}
		nearly := slices.IndexFunc(sweep.List, func(x float64) bool { return x != value && math.Abs(x/value-1) < 1e-9 })
		if nearly >= 0 && !slices.Contains(sweep.List, value) {
			return fmt.Sprintf(", as %s in %s is not exactly %s", formatNumber(sweep.List[nearly]), s.key, formatNumber(value))
		}
	}
	return ""
}
