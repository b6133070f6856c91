package configs

import "slices"

// SweepKeys is the keys that say which cases there are.
func (c *Config) SweepKeys() []string {
	keys := []string{"sweep.halton"}
	for _, s := range c.parameters() {
		keys = append(keys, s.key)
	}
	return keys
}

// Regressions is like Differences for the data's settings, less those that only add to old's
// data: more cases, more realizations or more kept.
func (c *Config) Regressions(old *Config) []string {
	var grown []string
	if c.Ensemble.Realizations > old.Ensemble.Realizations {
		grown = append(grown, "ensemble.realizations")
	}
	if c.Ensemble.Keep > old.Ensemble.Keep {
		grown = append(grown, "ensemble.keep")
	}
	wanted := map[string]bool{}
	for _, point := range c.Cases() {
		wanted[point.String()] = true
	}
	if !slices.ContainsFunc(old.Cases(), func(p Point) bool { return !wanted[p.String()] }) {
		grown = append(grown, c.SweepKeys()...)
	}
	return c.Differences(old, DataSections, grown...)
}
