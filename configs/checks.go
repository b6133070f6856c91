package configs

import (
	"fmt"
	"math"
	"slices"
)

// NeedsRealizations reports whether the surrogate learns from kept realizations.
func (c *Config) NeedsRealizations() bool {
	return c.kindUses("surrogate.realizations")
}

// settle fills in the settings whose defaults or limits come from others.
func (c *Config) settle(given entries) {
	if _, pointsAreSet := given["grid.points"]; !pointsAreSet && c.Flow.Kind == "channel" {
		// The constants belong to a spacing of about one wall unit: 1201 points at Re_τ = 587.19.
		highest := slices.Max(append([]float64{c.Flow.ReTau.From, c.Flow.ReTau.To}, c.Flow.ReTau.List...))
		c.Grid.Points = max(17, 2*int(math.Round(600*highest/587.19))+1)
	}
	if _, lengthIsSet := given["grid.length"]; !lengthIsSet && c.Flow.Kind == "profile" && c.Flow.Table != nil {
		y := c.Flow.Table["y"]
		c.Grid.Length = 2 * max(-y[0], y[len(y)-1])
	}
	_, keepIsSet := given["ensemble.keep"]
	c.Surrogate.Realizations = min(c.Surrogate.Realizations, c.Ensemble.Realizations)
	if !keepIsSet && c.NeedsRealizations() {
		c.Ensemble.Keep = max(1, c.Surrogate.Realizations)
	}
	c.Ensemble.Keep = min(c.Ensemble.Keep, c.Ensemble.Realizations)
}

// conflicts finds settings that are each valid but do not go together.
func (c *Config) conflicts() (found []error) {
	check := func(wrong bool, format string, arguments ...any) {
		if wrong {
			found = append(found, fmt.Errorf(format, arguments...))
		}
	}
	sampled := slices.ContainsFunc(c.parameters(), func(s setting) bool { return s.sweep().sampled() })
	check(sampled && c.Sweep.Halton == 0, "a range needs a count, or sweep.halton to sample it")
	check(!sampled && c.Sweep.Halton > 0, "sweep.halton needs a range without a count, such as flow.velocity = {from = 6, to = 14}")
	check(c.caseCount() > MaxCases, "the sweep has %.0f cases, and the limit is %d", c.caseCount(), MaxCases)
	check((c.Flow.Components+len(c.Flow.Scalars))*c.Grid.Points*(c.Time.Snapshots+1) > MaxValues, "the fields × grid.points × (time.snapshots + 1) are over the limit of %d", MaxValues)
	found = append(found, c.tableConflicts()...)
	if found != nil || c.Surrogate.Kind == "" {
		return found
	}

	s, cases := &c.Surrogate, c.Cases()
	for _, point := range s.HoldOut {
		check(!cases.ContainsFunc(point.selects), "surrogate.hold_out names %v, which is not a case of the sweep", point)
	}
	check(!slices.Contains(c.HeldOut(), false), "surrogate.hold_out and hold_out_fraction leave no case to train on")
	check(s.Modes > c.Grid.Points/2, "surrogate.modes must be at most half of grid.points, not %d", s.Modes)
	check(s.Kind == "realization" && cases.Len() > 1, "surrogate.kind realization learns a single case, and the sweep has %d", cases.Len())
	if c.NeedsRealizations() {
		check(s.Realizations == 0, "surrogate.realizations must be at least 1 for the kind %s", s.Kind)
		check(s.Realizations > c.Ensemble.Keep, "surrogate.realizations is %d, but ensemble.keep stores only %d", s.Realizations, c.Ensemble.Keep)
	}
	return found
}

// Differences lists the keys in some sections whose values differ from those of old, as
// "key is X, not Y" with old's value first. Keys that the flow or the surrogate ignores do not count.
func (c *Config) Differences(old *Config, sections []string, ignored ...string) (found []string) {
	before := old.settings()
	for i, s := range c.settings() {
		isAskedFor := slices.Contains(sections, s.section()) && !slices.Contains(ignored, s.key)
		if !isAskedFor || !c.stores(s) || !c.kindUses(s.key) || s.text() == before[i].text() {
			continue
		}
		difference := fmt.Sprintf("%s is %s, not %s", s.key, brief(before[i].text()), brief(s.text()))
		if s.key == "flow.scalars" {
			difference += c.respellingAdvice(old)
		}
		found = append(found, difference)
	}
	return found
}

// brief shortens a table or a long list for a message.
func brief(text string) string {
	if len(text) > 100 {
		return text[:100] + "…"
	}
	return text
}
