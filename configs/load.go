package configs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Name is what a run of that file or preset is called.
func Name(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}

// Load reads a preset or a TOML file, and applies overrides of the form section.key=value.
//
// If stored is not empty it is the settings of an existing dataset. They replace a preset's own,
// and must agree with any that the user gave.
func Load(source string, overrides []string, stored string) (*Config, error) {
	given, isPreset, err := readSource(source)
	if err != nil {
		return nil, err
	}
	var c *Config
	if stored == "" {
		c, err = build(given, overrides)
	} else {
		c, err = buildOnDataset(given, overrides, stored, isPreset)
	}
	if err != nil {
		return nil, err
	}
	if err := c.CheckCases(); err != nil {
		return nil, err
	}
	var found []error
	if stored == "" { // a dataset is what it is
		found = append(found, c.checkEddiesFit(), c.checkTableReachesWalls(given), c.checkScalarsSettle(given))
	}
	if c.HasSurrogate() {
		found = slices.Concat(found, c.ignoredKeys(), c.unlearnable())
	}
	return c, errors.Join(found...)
}

func readSource(source string) (given entries, isPreset bool, err error) {
	text, isPreset := presetText(source)
	if !isPreset {
		text, err = readFile(source)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, fmt.Errorf("%s is neither a file nor a preset (%s)", source, strings.Join(Presets(), ", "))
	case err != nil:
		return nil, false, err
	case strings.TrimSpace(text) == "":
		return nil, false, fmt.Errorf("%s is empty: eddyline init prints a config to start from", source)
	}
	given, err = decode(source, text)
	for _, key := range []string{profileKey, casesKey} { // their files are found from the config's
		if path, ok := given[key].value.(string); ok && !filepath.IsAbs(path) {
			given[key] = entry{filepath.Join(filepath.Dir(source), path), source}
		}
	}
	return given, isPreset, err
}

// buildOnDataset makes a config whose data settings are the stored ones.
func buildOnDataset(given entries, overrides []string, stored string, isPreset bool) (*Config, error) {
	all, err := decode("the dataset", stored)
	if err != nil {
		return nil, err
	}
	dataset, err := build(maps.Clone(all), nil)
	if err != nil {
		return nil, err
	}
	for key, e := range given {
		isOfData := slices.Contains(DataSections, setting{key: key}.section())
		if !isPreset || !isOfData {
			all[key] = e
		}
	}
	c, err := build(all, overrides)
	if err != nil {
		return nil, err
	}
	c.KeepStoredGrid(dataset)
	if found := c.Differences(dataset, DataSections); found != nil {
		return nil, fmt.Errorf("in the dataset of --data, %s", strings.Join(found, "; "))
	}
	return c, nil
}

// Parse reads stored settings from TOML text, which messages call origin. Unlike [Load] it accepts
// settings that do nothing and a surrogate that cannot be trained, and leaves out [Config.CheckCases].
func Parse(origin, text string, overrides ...string) (*Config, error) {
	given, err := decode(origin, text)
	if err != nil {
		return nil, err
	}
	return build(given, overrides)
}
