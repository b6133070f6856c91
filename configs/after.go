package configs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"eddyline/solver/model"
)

// flow.after starts a run from the last states of another. A config holds that one's settings, and
// the solver computes its realizations again, so a run does not depend on the other's directory.

// FileName is that of the config in a run's directory.
const FileName = "config.toml"

// notInherited is the keys of an earlier run that say nothing of the one that follows.
var notInherited = []string{afterKey, startKey, streamKey, gatherTimesKey}

// inherit reads the run that flow.after names, if it names one, and takes from it whatever is not given.
func (given entries) inherit(overrides []string) error {
	overridden := maps.Clone(given)
	for _, assignment := range overrides {
		_, _ = overridden.override(assignment) // build reports any faults
	}
	named := overridden[afterKey]
	path, isPath := named.value.(string)
	if !isPath {
		return nil
	}
	earlier, err := loadEarlier(path)
	if err != nil {
		return fmt.Errorf("%s: %s %w", named.origin, afterKey, err)
	}
	if kind := overridden.word(flowKindKey); kind != "" && kind != earlier.Flow.Kind { // which has other keys
		return fmt.Errorf("%s: %s is of flow.kind %s, not %s", named.origin, afterKey, earlier.Flow.Kind, kind)
	}
	inherited, err := decode(path, earlier.TOML(DataSections))
	if overridden.word(gridKindKey) == uniformGrid {
		delete(inherited, resolutionKey)
	}
	for key, e := range inherited {
		if !given.has(key) && !slices.Contains(notInherited, key) {
			given[key] = e
		}
	}
	return err
}

func loadEarlier(path string) (*Config, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("must name a run's directory or a config: %w", err)
	}
	given, _, err := readSource(path)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	given.keepData()
	if _, isPath := given[afterKey].value.(string); isPath { // which might lead in a circle
		return nil, fmt.Errorf("names %s, which names another in turn: run that config, and name its directory", path)
	}
	earlier, err := build(given, nil, nil)
	if err != nil {
		return nil, fmt.Errorf("names a run that cannot be used: %w", err)
	}
	return earlier, nil
}

// earlierOf takes a path, or the settings as a table of sections. It keeps only what changes a realization.
func earlierOf(value any) (earlier *Config, err error) {
	switch value := value.(type) {
	case string:
		earlier, err = loadEarlier(value)
	case map[string]any:
		if len(value) == 0 {
			return nil, nil
		}
		var given entries
		if given, err = flatten(afterKey, value); err == nil {
			earlier, err = build(given, nil, nil)
		}
	default:
		err = fmt.Errorf("must name a run's directory, not %s", describe(value))
	}
	if err != nil {
		return nil, err
	}
	seed := earlier.Ensemble.Seed
	earlier.Ensemble, earlier.Time.Samples = newConfig(earlier.FlowKind(), "").Ensemble, 1
	earlier.Ensemble.Seed = seed
	return earlier, earlier.CheckCases()
}

func writtenEarlier(earlier *Config) inlineTable {
	sections := inlineTable{}
	if earlier == nil {
		return sections
	}
	for _, section := range DataSections {
		keys := inlineTable{}
		for _, s := range earlier.storedIn([]string{section}) {
			if (section != "ensemble" || s.key == SeedKey) && !earlier.isImplied(s) {
				keys = append(keys, pair{s.name(), s.written()})
			}
		}
		sections = append(sections, pair{section, keys})
	}
	return sections
}

// earlierPoint is the case of the earlier run that a case goes on from: the one with its values of
// whatever that run sweeps.
func (l CaseList) earlierPoint(point Point) Point {
	earlier := l.physics.earlier
	same := earlier.At(0)
	for _, name := range l.physics.earlierSwept {
		if value, isShared := point[name]; isShared {
			same[name] = value
		}
	}
	return earlier.withPoints(same)
}

func (l CaseList) earlierAt(point Point) *model.Earlier {
	if l.physics.earlier == nil {
		return nil
	}
	same := l.earlierPoint(point)
	return &model.Earlier{Case: l.physics.earlier.Case(same), Stream: l.physics.earlier.Stream(same)}
}

// afterConflicts finds what cannot be known of a run that follows another.
func (c *Config) afterConflicts() []error {
	var found problems
	if earlier := c.Flow.After; earlier != nil {
		found.check(earlier.Flow.Kind != c.Flow.Kind, "flow.after is of flow.kind %s, not %s", earlier.Flow.Kind, c.Flow.Kind)
		found.check(c.Time.Start.ends()[1] > 0, "time.start cannot be given with flow.after, whose run has an age")
	}
	return found
}

// checkFollows refuses a case that the earlier run lacks, and settings that its last states would override.
func (c *Config) checkFollows() error {
	if c.Flow.After == nil {
		return nil
	}
	cases := c.Cases()
	find := cases.physics.earlier.Index()
	for _, point := range cases.All() {
		if _, found := find(cases.earlierPoint(point)); !found {
			return fmt.Errorf("the run of flow.after has no case %s to go on from", c.Flow.After.Describe(point))
		}
	}
	return cases.EachExtreme(func(_ Point, physics model.Case) error {
		if !reflect.DeepEqual(physics.After.On(physics.Grid()).InitialU(), physics.InitialU()) {
			return errors.New("flow.after replaces the initial state, so the keys that shape it must be those of its run")
		}
		return nil
	})
}
