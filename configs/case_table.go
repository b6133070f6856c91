package configs

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"eddyline/io/table"
)

// CaseTable is sweep.cases: a column for each of some parameters, by name, and a row for each case.
// A config is written with the numbers in it, so that a run does not depend on their file.
type CaseTable map[string][]float64

func (t CaseTable) rows() int {
	for _, column := range t {
		return len(column)
	}
	return 0
}

func (t CaseTable) varies(name string) bool {
	return slices.ContainsFunc(t[name], func(x float64) bool { return x != t[name][0] })
}

func (t CaseTable) written() any {
	if t == nil {
		return []any{}
	}
	return sortedTable(t)
}

// withoutRepeats keeps the first of any equal rows.
func (t CaseTable) withoutRepeats() CaseTable {
	if len(t) == 0 {
		return nil
	}
	kept, seen := CaseTable{}, map[string]bool{}
	for row := range t.rows() {
		point := Point{}
		for name, column := range t {
			point[name] = column[row]
		}
		if seen[point.String()] {
			continue
		}
		seen[point.String()] = true
		for name, value := range point {
			kept[name] = append(kept[name], value)
		}
	}
	return kept
}

// readCases takes the name of a file, a list of cases, or a table of columns.
func (c *Config) readCases(value any) (CaseTable, error) {
	if path, isFile := value.(string); isFile {
		text, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		cases, err := c.casesOfFile(text)
		if err != nil {
			return nil, fmt.Errorf("is %s: %w", path, err)
		}
		return cases, nil
	}
	columns, isColumns := value.(map[string]any)
	if !isColumns {
		var err error
		if columns, err = c.columnsOfRows(items(value)); err != nil {
			return nil, err
		}
	}
	return c.casesOfColumns(columns)
}

// columnsOfRows gives a case that leaves a parameter out the config's value of it.
func (c *Config) columnsOfRows(rows []any) (map[string]any, error) {
	parameters, lists := c.Parameters(), map[string][]any{}
	for i, item := range rows {
		row, ok := item.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("must be a file, or list cases as in [{c = 5, z = 100}], not %s", describe(item))
		}
		for name, value := range row {
			if lists[name] == nil {
				lists[name] = make([]any, len(rows))
			}
			lists[name][i] = value
			if len(lists)*len(rows) > MaxCaseNumbers {
				return nil, errTooManyNumbers
			}
		}
	}
	columns := map[string]any{}
	for name, list := range lists {
		p, known := findParameter(parameters, name)
		for i := range list {
			if list[i] == nil && known && len(p.sweep.List) == 1 {
				list[i] = p.sweep.List[0]
			} else if list[i] == nil && known {
				return nil, fmt.Errorf("gives case %d no %s, and %s has no single value", i, name, p.Key)
			}
		}
		columns[name] = list
	}
	return columns, nil
}

var errTooManyNumbers = fmt.Errorf("has over %d numbers, which is the limit", MaxCaseNumbers)

func (c *Config) casesOfColumns(columns map[string]any) (CaseTable, error) {
	if len(columns) == 0 {
		return nil, nil
	}
	parameters, cases := c.Parameters(), CaseTable{}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		p, known := findParameter(parameters, name)
		list := items(columns[name])
		switch {
		case !known:
			return nil, fmt.Errorf("names %q, which is not a parameter here; did you mean %s?",
				brief(name), nearest(name, namesOf(parameters)))
		case cases[p.Name] != nil:
			return nil, fmt.Errorf("gives %s twice", p.Name)
		case len(list) == 0 || len(cases) > 0 && len(list) != cases.rows():
			return nil, fmt.Errorf("must give %s a value in every case", p.Name)
		case len(list)*len(columns) > MaxCaseNumbers:
			return nil, errTooManyNumbers
		}
		column := make([]float64, len(list))
		for row, item := range list {
			var err error
			if column[row], err = p.rule.number(item); err != nil {
				return nil, fmt.Errorf("gives case %d a %s that %w", row, p.Name, err)
			}
		}
		cases[p.Name] = column
	}
	return cases, nil
}

// labels are the headings of columns that only name or number the cases.
var labels = []string{"", "#", "case", "index", "id", "name", "label", "note", "notes", "comment", "comments"}

func (c *Config) casesOfFile(text string) (CaseTable, error) {
	source, err := table.Parse(text, table.Options{Infinite: true})
	if err != nil {
		return nil, err
	}
	if source.Headings == nil {
		return nil, fmt.Errorf("each column needs a parameter's name as its heading, but %s", source.Describe())
	}
	if source.Rows()*len(source.Headings) > 2*MaxCaseNumbers { // which is quicker than reading them
		return nil, fmt.Errorf("it %w", errTooManyNumbers)
	}
	parameters, columns := c.Parameters(), map[string]any{}
	for column, heading := range source.Headings {
		if slices.Contains(labels, strings.ToLower(heading.Name)) {
			continue
		}
		if columns[heading.Name] != nil {
			return nil, fmt.Errorf("two columns are headed %s", heading.Name)
		}
		columns[heading.Name] = []any{} // casesOfColumns words the error for an unknown one
		if p, known := findParameter(parameters, heading.Name); known {
			if columns[heading.Name], err = columnInSI(source, column, p); err != nil {
				return nil, err
			}
		}
	}
	cases, err := c.casesOfColumns(columns)
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	if cases == nil {
		return nil, errors.New("no column is a parameter: " + source.Describe())
	}
	return cases, nil
}

var dimensionOfUnits = map[string]table.Dimension{"m": table.Length, "s": table.Time, "m/s": table.Velocity}

// plainUnits takes the ways to write m²/s to one, and those to write no unit to none.
var plainUnits = strings.NewReplacer("²", "2", "^", "", "**", "", " ", "", "-", "")

func columnInSI(source *table.Table, column int, p Parameter) ([]any, error) {
	factor, heading := big.NewRat(1, 1), source.Heading(column)
	if dimension, converts := dimensionOfUnits[p.Units]; converts {
		var err error
		if factor, err = source.Factor(column, dimension, 0); err != nil {
			return nil, fmt.Errorf("%w. Give its unit in the heading, as in %s [%s]", err, p.Name, p.Units)
		}
	} else if written := plainUnits.Replace(heading.Unit); written != "" && written != p.Units && !p.isScalarsValue() {
		return nil, fmt.Errorf("the column %s is in %q, and must be in %q", heading.Name, brief(heading.Unit), p.Units)
	}
	numbers, err := source.Numbers(column, factor)
	list := make([]any, len(numbers))
	for i, x := range numbers {
		list[i] = x
	}
	return list, err
}

// isScalarsValue is true of a scalar's wall values, fluxes and sources, which keep the unit that they are given in.
func (p Parameter) isScalarsValue() bool {
	return strings.HasPrefix(p.Key, scalarsKey+".") && !strings.HasSuffix(p.Key, ".schmidt")
}

// adoptCases settles which of the table and a key says what a parameter is. An override wins over
// a file. Otherwise the table does, unless the key is swept too.
func (c *Config) adoptCases(cases CaseTable, isOverridden func(key string) bool) error {
	columns := len(cases)
	for _, p := range c.Parameters() {
		column := cases[p.Name]
		switch {
		case column == nil:
		case isOverridden(p.Key) && !isOverridden(casesKey):
			delete(cases, p.Name)
		case p.sweep.varies() && isOverridden(p.Key) == isOverridden(casesKey):
			return fmt.Errorf("has a column %s, and %s is swept as well: keep one of the two", p.Name, p.Key)
		default:
			*p.sweep = List(column[0])
		}
	}
	if len(cases) < columns {
		cases = cases.withoutRepeats()
	}
	c.Sweep.Cases = cases
	return nil
}
