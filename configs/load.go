package configs

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed presets/*.toml
var presets embed.FS

// Presets names the configs that are built in.
func Presets() (names []string) {
	entries, _ := presets.ReadDir("presets")
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

func presetText(name string) (string, bool) {
	text, err := presets.ReadFile("presets/" + name + ".toml")
	return string(text), err == nil
}

// Annotated is a preset with every setting written out and explained, to edit.
func Annotated(preset string) (string, error) {
	text, ok := presetText(preset)
	if !ok {
		return "", fmt.Errorf("no preset %q: there are %s", preset, strings.Join(Presets(), ", "))
	}
	c, err := Parse(preset, text)
	if err != nil {
		return "", err
	}
	introduction, _, _ := strings.Cut(text, "\n\n")
	text = c.TOML(AllSections, true)
	if c.Flow.Kind == "channel" { // so that the points go on following re_tau when it is edited
		text = strings.Replace(text, "\npoints = ", "\n# points = ", 1)
	}
	return introduction + "\n\n" + text, nil
}

// Name is what a run of that file or preset is called.
func Name(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}

// entry is a key's value, and where it was given.
type entry struct {
	value  any
	origin string
}

type entries map[string]entry

// Load reads a preset or a TOML file, and applies overrides of the form section.key=value.
//
// If stored is not empty it is the settings of an existing dataset. They replace a preset's own,
// and must agree with any that the user gave.
func Load(source string, overrides []string, stored string) (*Config, error) {
	text, isPreset := presetText(source)
	if !isPreset {
		var err error
		if text, err = readFile(source); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is neither a file nor a preset (%s)", source, strings.Join(Presets(), ", "))
		} else if err != nil {
			return nil, err
		}
	}
	given, err := decode(source, text)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty: eddyline init prints a config to start from", source)
	}
	if path, ok := given["flow.profile"].value.(string); ok && !filepath.IsAbs(path) {
		given["flow.profile"] = entry{filepath.Join(filepath.Dir(source), path), source}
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
	var found []error
	if stored == "" { // a dataset's eddies are what they are
		found = append(found, c.checkEddiesFit())
	}
	if c.Surrogate.Kind != "" {
		found = slices.Concat(found, c.ignoredKeys(), c.unlearnable())
	}
	return c, errors.Join(found...)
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
		if section, _, _ := strings.Cut(key, "."); !isPreset || !slices.Contains(DataSections, section) {
			all[key] = e
		}
	}
	c, err := build(all, overrides)
	if err != nil {
		return nil, err
	}
	if found := c.Differences(dataset, DataSections); found != nil {
		return nil, fmt.Errorf("in the dataset of --data, %s", strings.Join(found, "; "))
	}
	return c, nil
}

// Parse reads stored settings from TOML text, which messages call origin. Unlike [Load] it accepts
// settings that do nothing, and a surrogate that cannot be trained.
func Parse(origin, text string, overrides ...string) (*Config, error) {
	given, err := decode(origin, text)
	if err != nil {
		return nil, err
	}
	return build(given, overrides)
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("%s is too large: the limit is %d MB", path, maxFileBytes>>20)
	}
	return string(text), err
}

func decode(origin, text string) (entries, error) {
	var tree map[string]any
	if _, err := toml.Decode(text, &tree); err != nil {
		return nil, fmt.Errorf("%s: %s", origin, strings.TrimPrefix(err.Error(), "toml: "))
	}
	given := entries{}
	for section, value := range tree {
		table, isTable := value.(map[string]any)
		if !isTable || len(table) == 0 && !slices.Contains(AllSections, section) {
			given[section] = entry{value, origin} // to be reported as unknown
		} else if section == "surrogate" && len(table) == 0 {
			return nil, fmt.Errorf("%s: [surrogate] needs a kind", origin)
		}
		for name, value := range table {
			given[section+"."+name] = entry{value, origin}
		}
	}
	return given, nil
}

func (given entries) override(assignment string) error {
	key, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("--set %s: write it as section.key=value", assignment)
	}
	var table map[string]any
	if _, err := toml.Decode("value = "+text, &table); err != nil || len(table) != 1 {
		table = map[string]any{"value": strings.TrimSpace(text)} // the shell has eaten a string's quotes
	}
	given[strings.TrimSpace(key)] = entry{table["value"], "--set"}
	return nil
}

// kindDefaults is the settings of the preset for the given flow, and the network and training of
// the preset for the given surrogate.
func (given entries) kindDefaults() entries {
	preset := func(name string) entries {
		text, _ := presetText(name)
		settings, _ := decode("defaults", text)
		return settings
	}
	flow, _ := given["flow.kind"].value.(string)
	surrogate, _ := given["surrogate.kind"].value.(string)
	defaults := preset(kindPresets[strings.ToLower(surrogate)])
	maps.DeleteFunc(defaults, func(key string, _ entry) bool {
		section, name, _ := strings.Cut(key, ".")
		return slices.Contains(DataSections, section) || name == "hold_out"
	})
	maps.Copy(defaults, preset(strings.ToLower(flow)))
	return defaults
}

// build makes a config, or reports all that is wrong with the entries.
func build(given entries, overrides []string) (*Config, error) {
	var found []error
	for _, assignment := range overrides {
		found = append(found, given.override(assignment))
	}
	c, all := Default(), given.kindDefaults()
	maps.Copy(all, given)
	settings, needsKind := c.settings(), false
	for _, key := range slices.Sorted(maps.Keys(all)) {
		e, i := all[key], slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
		if i < 0 {
			found = append(found, fmt.Errorf("%s: unknown key %s; did you mean %s?", e.origin, key, nearest(key, settings)))
			continue
		}
		path, isText := e.value.(string)
		if key == "flow.profile" && isText { // it is read below, when the keys that say how are known
			c.profileFile.path = path
		} else if err := settings[i].assign(e.value); err != nil {
			found = append(found, fmt.Errorf("%s: %s %w", e.origin, key, err))
		}
		needsKind = needsKind || !slices.Contains(DataSections, settings[i].section())
	}
	if _, hasKind := all["surrogate.kind"]; needsKind && !hasKind {
		found = append(found, errors.New("the settings of a surrogate need surrogate.kind"))
	}
	if err := errors.Join(found...); err != nil {
		return nil, err
	}
	for _, s := range settings {
		if e, isGiven := all[s.key]; isGiven && !c.has(s) {
			found = append(found, fmt.Errorf("%s: %s does not apply to flow.kind %s", e.origin, s.key, c.Flow.Kind))
		}
	}
	if err := c.readProfile(); err != nil {
		found = append(found, fmt.Errorf("%s: flow.profile %w", all["flow.profile"].origin, err))
		return nil, errors.Join(found...)
	}
	c.settle(all)
	return c, errors.Join(append(found, c.conflicts()...)...)
}

// nearest is the key most like one that is misspelt, or in the wrong section.
func nearest(key string, settings []setting) string {
	key = strings.ToLower(key[:min(len(key), 100)])
	name := key[strings.LastIndex(key, ".")+1:]
	distance := func(s setting) int {
		return levenshtein.ComputeDistance(key, s.key) + 2*levenshtein.ComputeDistance(name, s.name())
	}
	return slices.MinFunc(settings, func(a, b setting) int { return cmp.Compare(distance(a), distance(b)) }).key
}
