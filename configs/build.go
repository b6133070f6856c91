package configs

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/surrogate/kinds"
)

// build makes a config, or reports all that is wrong with the entries. It applies the overrides to them.
// The stored config is that of the directory or the model that it is for, or nil.
func build(given entries, overrides []string, stored *Config) (*Config, error) {
	if err := given.inherit(overrides); err != nil {
		return nil, err
	}
	var found []error
	var overridden []string
	for _, assignment := range overrides {
		keys, err := given.override(assignment)
		overridden, found = append(overridden, keys...), append(found, err)
	}

	flow := flows.Named(given.word(flowKindKey))
	if flow.Name == "" { // the key's own check refuses an unknown one
		flow = flows.Named(defaultFlow)
	}
	flow = given.onItsEngine(flow)
	c := newConfig(flow, kinds.Kind(given.word(surrogateKindKey)))
	if flow.WallDefaults != nil && given.hasWall() {
		c.setConstants(*flow.WallDefaults)
	}
	if err := errors.Join(append(found, c.assignAll(given)...)...); err != nil {
		return nil, err
	}

	if err := c.readProfile(); err != nil {
		return nil, fmt.Errorf("%s: %s %w", given[profileKey].origin, profileKey, err)
	}
	c.settle(given)
	c.chooseConstants(given, stored)
	if err := c.assignCases(given, overridden); err != nil {
		return nil, fmt.Errorf("%s: %s %w", given[casesKey].origin, casesKey, err)
	}
	c.chooseLine(given, stored)
	if !given.has(epochsKey) {
		c.chooseEpochs()
	}
	if err := errors.Join(c.conflicts(given.has(fitDataKey))...); err != nil || !given.has(fitDataKey) {
		return c, err
	}
	if err := c.readMeasurements(given[fitDataKey].value); err != nil {
		return nil, fmt.Errorf("%s: %s %w", given[fitDataKey].origin, fitDataKey, err)
	}
	return c, nil
}

// hasWall reports whether any velocity is given a wall.
func (given entries) hasWall() bool {
	return slices.ContainsFunc(model.VelocityNames[:], func(name string) bool {
		velocity, _ := conditionsOf(given["flow."+name].value) // assignAll reports its faults
		return velocity.hasWall(model.Lower) || velocity.hasWall(model.Upper)
	})
}

// assignAll stores every entry, apart from those that may name a table. How to read those depends
// on other keys.
func (c *Config) assignAll(given entries) []error {
	var found []error
	settings, flow, needsKind := c.settings(), c.Flow.Kind, false
	for _, key := range slices.Sorted(maps.Keys(given)) {
		e := given[key]
		i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
		path, isText := e.value.(string)
		var err error
		switch {
		case i < 0 && slices.Contains(everyKey(), key):
			if !given.has(flowKindKey) || given.word(flowKindKey) == flow { // else the kind is what is wrong
				err = c.whyNotApplicable(key)
			}
		case i < 0:
			err = fmt.Errorf("unknown key %s; did you mean %s?", key, nearest(key, everyKey()))
		case key == profileKey && isText:
			c.profileFile.path = path
		case key != casesKey && key != fitDataKey:
			needsKind = needsKind || settings[i].isOfSurrogate()
			if err = settings[i].assign(e.value); err != nil {
				err = fmt.Errorf("%s %w", key, err)
			}
		}
		if err != nil {
			found = append(found, fmt.Errorf("%s: %w", e.origin, err))
		}
	}
	if needsKind && !given.has(surrogateKindKey) {
		found = append(found, errors.New("the settings of a surrogate need surrogate.kind"))
	}
	return found
}

func (c *Config) assignCases(given entries, overridden []string) error {
	if !given.has(casesKey) {
		return nil
	}
	cases, err := c.readCases(given[casesKey].value)
	if err != nil {
		return err
	}
	return c.adoptCases(cases, func(key string) bool {
		isWithin := func(whole string) bool { return key == whole || strings.HasPrefix(key, whole+".") }
		return slices.ContainsFunc(overridden, isWithin)
	})
}

// settle fills in the settings whose defaults or limits come from others.
func (c *Config) settle(given entries) {
	if y := c.Flow.Table["y"]; y != nil && c.FlowKind().Table == flows.NeedsTable && !given.has(lengthKey) {
		c.Grid.Length = List(2 * max(-y[0], y[len(y)-1]))
	}
	if c.Ensemble.Precision != nil {
		c.Ensemble.Realizations = max(c.Ensemble.Realizations, fewestForErrors)
	}
	c.Surrogate.Realizations = min(c.Surrogate.Realizations, c.Ensemble.Realizations)
	if !given.has(KeepKey) && c.NeedsRealizations() {
		c.Ensemble.Keep = max(1, c.Surrogate.Realizations)
	}
	c.Ensemble.Keep = min(c.Ensemble.Keep, c.Ensemble.Realizations)
}

// chooseEpochs gives a kind that asks for it its steps, however many samples there are.
func (c *Config) chooseEpochs() {
	const fewest, most = 10, 1000
	defaults := c.Surrogate.Kind.Spec().Defaults
	if defaults.Steps == nil {
		return
	}
	steps := defaults.Steps(c.caseCount() * float64(c.Ensemble.Realizations))
	perEpoch := c.caseCount() * float64(c.Time.Snapshots) / float64(defaults.Batch)
	c.Training.Epochs = int(min(most, max(fewest, math.Round(steps/perEpoch))))
}
