package configs

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"eddyline/io/table"
)

// profileFile says how to read flow.profile from a file. None of it is stored with a run, which
// keeps the numbers in SI.
type profileFile struct {
	path    string
	columns columnPicks
	scales  columnScales
	zone    int
}

// The keys of both maps are the names of the profile's columns: y, u, v, w and the scalars.
type (
	columnPicks  map[string]table.Column
	columnScales map[string]float64
)

// fileKeys is the keys that fill a profileFile, besides flow.profile.
var fileKeys = []string{"flow.columns", "flow.scales", "flow.zone"}

var dimensions = map[string]table.Dimension{
	"y": table.Length, "u": table.Velocity, "v": table.Velocity, "w": table.Velocity,
}

func columnPicksOf(value any) (columnPicks, error) {
	given, isTable := value.(map[string]any)
	if !isTable {
		return nil, fmt.Errorf(`must be a table such as {y = "y/D", u = 3}, not %s`, describe(value))
	}
	picks := columnPicks{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		heading, _ := given[name].(string)
		if heading != "" {
			picks[name] = table.Column{Heading: heading}
			continue
		}
		number, err := between(1, 1e6).count(given[name])
		if err != nil {
			return nil, fmt.Errorf("must give %s a heading or a number from 1, not %s", name, describe(given[name]))
		}
		picks[name] = table.Column{Number: number}
	}
	return picks, nil
}

func columnScalesOf(value any) (columnScales, error) {
	given, isTable := value.(map[string]any)
	if !isTable {
		return nil, fmt.Errorf("must be a table such as {y = 0.008}, not %s", describe(value))
	}
	scales := columnScales{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		scale, isNumber := asNumber(given[name])
		if !isNumber || !positive.accepts(math.Abs(scale)) {
			return nil, fmt.Errorf("must give %s a factor of size 1e-15 to 1e15, not %s", name, describe(given[name]))
		}
		scales[name] = scale
	}
	return scales, nil
}

// readProfile fills Flow.Table from the file that flow.profile names, if it names one.
func (c *Config) readProfile() error {
	file := c.profileFile
	c.profileFile = profileFile{}
	if file.path == "" {
		hasFileKeys := len(file.columns) > 0 || len(file.scales) > 0 || file.zone > 0
		if hasFileKeys && c.Flow.Table != nil {
			return errors.New("holds its numbers, which are in SI: flow.columns, flow.scales and flow.zone " +
				"are only for a file")
		}
		c.Flow.Table = c.Flow.Table.spelledAs(c.profileColumns())
		return nil
	}

	text, err := readFile(file.path)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	c.Flow.Table, err = file.read(text, c.profileColumns())
	if err != nil {
		return fmt.Errorf("is %s: %w", file.path, err)
	}
	return nil
}

// isOptional is true for the columns that are zero if a table lacks them.
func isOptional(name string) bool { return name == "v" || name == "w" }

// read takes the columns of those names from a file's text.
func (f profileFile) read(text string, names []string) (Table, error) {
	if err := checkColumnNames("flow.columns", slices.Sorted(maps.Keys(f.columns)), names); err != nil {
		return nil, err
	}
	if err := checkColumnNames("flow.scales", slices.Sorted(maps.Keys(f.scales)), names); err != nil {
		return nil, err
	}
	source, err := table.Parse(text, table.Options{Sought: f.sought(names), Zone: f.zone})
	if errors.Is(err, table.ErrZone) {
		return nil, fmt.Errorf("%w, as in flow.zone = 1", err)
	}
	if err != nil {
		return nil, err
	}

	profile := Table{}
	usedFor := map[int]string{} // by the file's column
	for _, name := range names {
		if f.skips(source, name) {
			continue
		}
		column, err := f.find(source, name)
		if err != nil {
			return nil, fmt.Errorf("%w. Pick %s by heading or by number, as in flow.columns = {%[2]s = %d}",
				err, name, len(profile)+1)
		}
		isScalar := dimensions[name] == table.AsWritten // which may well have the shape of u
		if usedFor[column] != "" && !isScalar {
			return nil, fmt.Errorf("column %d would be both %s and %s: %s. Pick each in flow.columns",
				column+1, usedFor[column], name, source.Describe())
		}
		usedFor[column] = name
		profile[name], err = f.numbers(source, column, name)
		if err != nil {
			return nil, err
		}
	}
	if err := profile.order(); err != nil {
		return nil, err
	}
	return profile, nil
}

func checkColumnNames(key string, given, names []string) error {
	for _, name := range given {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s names %s, but the flow reads only %s (%s)",
				key, name, strings.Join(names, ", "), howToUseColumns)
		}
	}
	return nil
}

// sought is the headings that the file must have.
func (f profileFile) sought(names []string) []string {
	var headings []string
	for _, name := range names {
		pick, isPicked := f.columns[name]
		if pick.Heading != "" {
			headings = append(headings, pick.Heading)
		} else if !isPicked && !isOptional(name) {
			headings = append(headings, name)
		}
	}
	return headings
}

// skips reports whether v or w is left out. Once u is picked they must be picked too, since a
// file with other names may mean something else by V.
func (f profileFile) skips(source *table.Table, name string) bool {
	_, isPicked := f.columns[name]
	_, uIsPicked := f.columns["u"]
	if !isOptional(name) || isPicked || f.scales[name] != 0 {
		return false
	}
	return uIsPicked || source.Matches(name) == nil
}

func (f profileFile) find(source *table.Table, name string) (int, error) {
	pick, isPicked := f.columns[name]
	if isPicked {
		return source.Find(pick)
	}
	if len(source.Matches(name)) > 1 { // U is often the mean, and u its rms
		return 0, fmt.Errorf("several columns could be %s: %s", name, source.Describe())
	}
	return source.Find(table.Column{Heading: name})
}

func (f profileFile) numbers(source *table.Table, column int, name string) ([]float64, error) {
	scale := f.scales[name]
	factor, err := source.Factor(column, dimensions[name], scale)
	if err != nil && scale != 0 {
		return nil, fmt.Errorf("%w. Take %s out of flow.scales, or correct the file's unit", err, name)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Give its factor to SI, as in flow.scales = {%s = 0.001}, or 1 if it is in SI",
			err, name)
	}
	hasUnit := source.Heading(column).Unit != ""
	if isOptional(name) && f.scales["u"] != 0 && scale == 0 && !hasUnit {
		return nil, fmt.Errorf("flow.scales has a factor for u, and so needs one for %s, which is read too", name)
	}
	return source.Numbers(column, factor)
}
