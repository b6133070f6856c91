package configs

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// Measurement is an entry of fit.data: values of one quantity in one case. A config is written with
// the numbers in it, in SI, so that a fit does not depend on their file.
type Measurement struct {
	Name     string // for messages and figures
	Quantity string
	Case     Point                // the parameters that it was measured at, where those are not the config's
	Places   map[string][]float64 // of each value, by the [statistics.Quantity.PlaceNames]
	Values   []float64
	Errors   []float64 // one standard deviation of each; nil if they are not known

	isSpatial bool
}

// PlaceName is what users call one of its places. The time of a spatial flow is x.
func (m Measurement) PlaceName(name string) string {
	if name == timeKey && m.isSpatial {
		return stationKey
	}
	return name
}

// Limits on fit.data.
const (
	MaxMeasured = 20_000 // values in all
	MaxFitted   = 6      // parameters
)

// The keys of an entry, besides the names of its places.
const (
	valueKey, errorKey   = "value", "error"
	timeKey, stationKey  = "time", "x"
	measurementSpeedKey  = "speed"
	measurementFileKey   = "file"
	measurementCaseKey   = "case"
	measurementNameKey   = "name"
	measurementOfKey     = "quantity"
	exampleOfMeasurement = `{file = "lda.csv", quantity = "u_mean", time = 0.05}`
)

func (m Measurement) written() inlineTable {
	table := inlineTable{{measurementNameKey, m.Name}, {measurementOfKey, m.Quantity}}
	if len(m.Case) > 0 {
		table = append(table, pair{measurementCaseKey, sortedTable(m.Case)})
	}
	for _, name := range slices.Sorted(maps.Keys(m.Places)) {
		table = append(table, pair{m.PlaceName(name), onceIfAlike(m.Places[name])})
	}
	table = append(table, pair{valueKey, m.Values})
	if m.Errors != nil {
		table = append(table, pair{errorKey, onceIfAlike(m.Errors)})
	}
	return table
}

func onceIfAlike(column []float64) any {
	if slices.Min(column) == slices.Max(column) {
		return column[0]
	}
	return column
}

// Fitted is the parameters that a fit is to find: the ranges that have no count.
func (c *Config) Fitted() []Parameter { return c.parametersWhere(Parameter.Sampled) }

// At is the value of a range a fraction of the way through it.
func (p Parameter) At(fraction float64) float64 { return p.sweep.at(fraction) }

// IsLog reports whether a range is spread evenly in its logarithm.
func (p Parameter) IsLog() bool { return p.sweep.Log }

// With returns the first case with some parameters changed.
func (l CaseList) With(changes ...Point) Point {
	point := l.At(0)
	for _, changed := range changes {
		maps.Copy(point, changed)
	}
	return l.withPoints(point)
}

// WithValues returns the settings of the data, with single values in place of some parameters' own.
func (c *Config) WithValues(values Point) (*Config, error) {
	var overrides []string
	for name, value := range values {
		p, _ := c.Parameter(name)
		overrides = append(overrides, p.Key+"="+formatNumber(value))
	}
	return Parse("", c.TOML(DataSections), overrides...)
}

func (c *Config) readMeasurements(value any) error {
	if err := c.CheckCases(); err != nil {
		return fmt.Errorf("cannot be fitted: %w", err)
	}
	total := 0
	for i, item := range items(value) {
		given, isTable := item.(map[string]any)
		if !isTable {
			return fmt.Errorf("must list tables such as %s, not %s", exampleOfMeasurement, describe(item))
		}
		r := measurementReader{config: c, given: maps.Clone(given)}
		r.isSpatial = c.IsSpatial()
		if err := r.read(); err != nil {
			return fmt.Errorf("has an entry %d (%s) that %w", i+1, r.Name, err)
		}
		c.Fit.Data = append(c.Fit.Data, r.Measurement)
		if total += len(r.Values); total > MaxMeasured {
			return fmt.Errorf("has over %d values, which is the limit", MaxMeasured)
		}
	}
	if c.Fit.Data == nil {
		return fmt.Errorf("is empty: give it an entry such as %s", exampleOfMeasurement)
	}
	return nil
}

// measurementReader turns an entry into a Measurement. It takes each key out of the entry as it goes.
type measurementReader struct {
	Measurement
	config   *Config
	given    map[string]any
	setup    *model.Setup
	quantity statistics.Quantity
	file     *measurementFile // nil if the numbers are in the entry
}

// take returns nil for a key that is not given.
func (r *measurementReader) take(key string) any {
	value := r.given[key]
	delete(r.given, key)
	return value
}

func (r *measurementReader) read() error {
	r.Quantity, _ = r.take(measurementOfKey).(string)
	path, hasFile := r.take(measurementFileKey).(string)
	r.Name = r.Quantity
	if hasFile {
		r.Name = filepath.Base(path)
	}
	if name, isGiven := r.take(measurementNameKey).(string); isGiven {
		r.Name = name
	}
	if err := r.readCase(); err != nil {
		return err
	}
	if err := r.findQuantity(r.Quantity); err != nil {
		return err
	}
	if hasFile {
		if err := r.openFile(path); err != nil {
			return err
		}
	}
	r.preferTimeAverage()
	if err := r.readNumbers(); err != nil {
		return err
	}
	if len(r.given) > 0 {
		return fmt.Errorf("has the key %s, which means nothing for %s here", slices.Sorted(maps.Keys(r.given))[0], r.Quantity)
	}
	return r.clean()
}

func (r *measurementReader) readCase() error {
	given, _ := r.take(measurementCaseKey).(map[string]any)
	parameters := r.config.Parameters()
	r.Case = Point{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		p, known := findParameter(parameters, name)
		if !known || p.Sampled() || p.Automatic() {
			return fmt.Errorf("has a case with %q, which must be a parameter here that is not fitted", brief(name))
		}
		value, err := p.rule.number(given[name])
		if err != nil {
			return fmt.Errorf("has a case whose %s %w", p.Name, err)
		}
		r.Case[p.Name] = value
	}
	for _, p := range r.config.Swept() {
		if _, isGiven := r.Case[p.Name]; !isGiven && !p.Sampled() {
			return fmt.Errorf("does not say at which %s it was measured: add case = {%[1]s = …}, or give %s one value. "+
				"Only a range without a count is fitted", p.Name, p.Key)
		}
	}
	cases := r.config.Cases()
	var err error
	if r.setup, err = model.NewSetup(cases.Case(cases.With(r.Case))); err != nil {
		return fmt.Errorf("has a case that cannot be run: %w", err)
	}
	return nil
}

func (r *measurementReader) findQuantity(name string) error {
	var names []string
	for _, q := range statistics.Measurable(r.setup) {
		if q.Name == name {
			r.Quantity, r.quantity = name, q
			return nil
		}
		names = append(names, q.Name)
	}
	return fmt.Errorf("needs a quantity out of %s, and not %q. ensemble.gather and ensemble.diagnostics add others",
		strings.Join(names, ", "), brief(name))
}

// preferTimeAverage takes a quantity of a steady flow that is given without a time for its time average.
func (r *measurementReader) preferTimeAverage() {
	if !r.setup.IsSteady() || !r.quantity.AlongTime() || r.has(timeKey) || r.given[measurementSpeedKey] != nil {
		return
	}
	last := strings.LastIndex(r.Quantity, "_")
	if r.findQuantity(r.Quantity+"_time_mean") != nil && last > 0 {
		_ = r.findQuantity(r.Quantity[:last] + "_time" + r.Quantity[last:]) // or else the missing time is reported
	}
}

func (r *measurementReader) has(key string) bool {
	return r.given[key] != nil || r.file != nil && r.file.has(key)
}

// column returns the numbers under a key of the entry or else in a column of the file, or nil.
func (r *measurementReader) column(key string, unit statistics.Unit) ([]float64, error) {
	if r.given[key] == nil {
		if r.file == nil {
			return nil, nil
		}
		return r.file.column(key, unit)
	}
	numbers, err := anyNumber.numbers(r.take(key))
	if err != nil || numbers == nil {
		return nil, fmt.Errorf("must give %s a number, or a list of them", key)
	}
	if r.file != nil && r.file.has(key) && key != errorKey {
		return numbers, r.file.keepRowsAt(key, unit, numbers)
	}
	return numbers, nil
}

// times are those given or, for stations along a stream, their distance over its speed.
// A flow that is marched in x takes the stations themselves.
func (r *measurementReader) times() ([]float64, error) {
	if r.setup.IsSpatial() {
		return r.column(stationKey, statistics.Y.Unit())
	}
	if r.given[measurementSpeedKey] == nil && r.has(timeKey) || !r.has(stationKey) {
		return r.column(timeKey, statistics.Time.Unit())
	}
	speed, err := positive.number(r.take(measurementSpeedKey))
	if err != nil {
		return nil, errors.New("has stations x, and so needs the speed that carries the flow past them: t = x/speed")
	}
	times, err := r.column(stationKey, statistics.Y.Unit())
	for i := range times {
		times[i] = model.AsTyped(times[i] / speed)
	}
	return times, err
}

func (r *measurementReader) readNumbers() (err error) {
	r.Places = map[string][]float64{}
	for i, name := range r.quantity.PlaceNames() {
		if name == timeKey {
			r.Places[name], err = r.times()
		} else {
			r.Places[name], err = r.column(name, r.quantity.PlaceUnit(r.setup, i))
		}
		if err != nil || r.Places[name] == nil {
			return r.lacks(r.PlaceName(name), err)
		}
	}
	if r.Values, err = r.column(valueKey, r.quantity.Unit); err != nil || r.Values == nil {
		return r.lacks(valueKey, err)
	}
	if r.Errors, err = r.column(errorKey, r.quantity.Unit); err != nil {
		return err
	}
	return r.eachColumn(func(name string, column []float64) ([]float64, error) {
		switch len(column) {
		case len(r.Values):
			return column, nil
		case 1:
			return slices.Repeat(column, len(r.Values)), nil
		}
		return nil, fmt.Errorf("has %d values, and %d of %s", len(r.Values), len(column), name)
	})
}

// lacks words a missing column, unless there is another error.
func (r *measurementReader) lacks(key string, err error) error {
	switch {
	case err != nil:
		return err
	case r.file == nil:
		return fmt.Errorf("needs %s = …, or a file with such a column", key)
	case key == valueKey:
		return fmt.Errorf("has no column %s: %s. Pick it, as in columns = {value = 2}", r.Quantity, r.file.table.Describe())
	}
	return fmt.Errorf("has no column %s: %s. Pick it, as in columns = {%[1]s = 1}, or give all rows one, "+
		"as in %[1]s = 0.05", key, r.file.table.Describe())
}

// eachColumn replaces the places, the errors and, last, the values.
func (m *Measurement) eachColumn(change func(name string, column []float64) ([]float64, error)) (err error) {
	for _, name := range slices.Sorted(maps.Keys(m.Places)) {
		if m.Places[name], err = change(name, m.Places[name]); err != nil {
			return err
		}
	}
	if m.Errors != nil {
		if m.Errors, err = change(errorKey, m.Errors); err != nil {
			return err
		}
	}
	m.Values, err = change(valueKey, m.Values)
	return err
}

// checkFit refuses a fit that could find nothing.
func (c *Config) checkFit() error {
	if !c.HasFit() {
		if c.Fit.Realizations > 0 {
			return errors.New("fit.realizations needs fit.data")
		}
		return nil
	}
	var found problems
	fitted := c.Fitted()
	found.check(len(fitted) == 0, "there is nothing to fit: give a parameter a range without a count, "+
		"such as eddies.c = {from = 3, to = 30, scale = \"log\"}")
	found.check(len(fitted) > MaxFitted, "%d parameters are ranges, and a fit finds at most %d", len(fitted), MaxFitted)
	found.check(c.Sweep.Halton > 0, "a fit chooses its own points: remove sweep.halton")
	for _, p := range fitted {
		isNumerical := slices.Contains(frameKeys, p.Key) ||
			slices.Contains([]string{pointsKey, resolutionKey, "time.diffusion_number"}, p.Key)
		found.check(isNumerical, "%s cannot be fitted, as it is no property of the flow: give it one value", p.Key)
	}
	return errors.Join(found...)
}
