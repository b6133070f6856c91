package configs

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Table is a user's initial profiles: columns by their names in lower case, with y rising. A
// config is written with the numbers in it, so that a run does not depend on the file.
type Table map[string][]float64

func (t Table) String() string {
	return "{" + formatList(slices.Sorted(maps.Keys(t)), func(name string) string { return name + " = [" + formatList(t[name], formatNumber) + "]" }) + "}"
}

// tableOf takes the name of a CSV file, or the columns themselves.
func tableOf(value any) (Table, error) {
	if path, ok := value.(string); ok {
		text, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		t, err := parseTable(text)
		if err != nil {
			return nil, fmt.Errorf("is %s, %w", path, err)
		}
		return t, nil
	}
	columns, _ := value.(map[string]any)
	t := Table{}
	for name, column := range columns {
		for _, item := range items(column) {
			x, err := between(-1e15, 1e15).number(item)
			if err != nil {
				return nil, fmt.Errorf("has a %s that %w", name, err)
			}
			t[strings.ToLower(name)] = append(t[strings.ToLower(name)], x)
		}
	}
	if err := t.order(); err != nil {
		return nil, fmt.Errorf("is a table %w", err)
	}
	return t, nil
}

// order checks the table's shape, and makes y rise.
func (t Table) order() error {
	y := t["y"]
	if len(y) < 2 || len(y) > MaxTableRows || t["u"] == nil {
		return fmt.Errorf("which needs the columns y and u, and 2 to %d rows", MaxTableRows)
	}
	falling := y[0] > y[1]
	for name, column := range t {
		if len(column) != len(y) || !scalarName.MatchString(name) {
			return fmt.Errorf("whose column %q is of another length than y, or not named in letters and digits", name)
		} else if falling {
			slices.Reverse(column)
		}
	}
	for i := 1; i < len(y); i++ {
		if y[i] <= y[i-1] {
			return fmt.Errorf("whose y must only rise or only fall, and does not at %g", y[i])
		}
	}
	return nil
}

// heading is a column's name, and any unit in brackets after it.
var heading = regexp.MustCompile(`(?s)^(.*?)\s*(?:[(\[](.*)[)\]])?\s*$`)

// parseTable finds the line that names y and u, which also shows the separator. What stands above
// it is a title.
func parseTable(text string) (Table, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	offset, line := 0, 0
	for candidate := range strings.Lines(text) {
		for _, separator := range ",;\t| " {
			cells, _ := newReader(strings.TrimPrefix(candidate, "#"), separator).Read()
			var names []string
			for _, cell := range cells {
				names = append(names, strings.ToLower(heading.FindStringSubmatch(strings.TrimSpace(cell))[1]))
			}
			if slices.Contains(names, "y") && slices.Contains(names, "u") {
				if err := checkHeading(cells, names); err != nil {
					return nil, fmt.Errorf("whose line %d %w", line+1, err)
				}
				return readRows(newReader(text[offset+len(candidate):], separator), names, line+1)
			}
		}
		if offset, line = offset+len(candidate), line+1; line > 1000 {
			break
		}
	}
	return nil, errors.New("in which no line names the columns y and u")
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func checkHeading(cells, names []string) error {
	for i, name := range names {
		unit := heading.FindStringSubmatch(strings.TrimSpace(cells[i]))[2]
		if want := map[string]string{"y": "m", "u": "m/s", "v": "m/s", "w": "m/s"}[name]; unit != "" && want != "" && !strings.EqualFold(unit, want) {
			return fmt.Errorf("gives %s in %s: it must be in %s", name, unit, want)
		} else if name != "" && slices.Index(names, name) < i {
			return fmt.Errorf("names %s twice", name)
		}
	}
	return nil
}

// grouped is a number such as 1,234, whose comma may be decimal or may separate thousands.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

func readRows(reader *csv.Reader, names []string, linesAbove int) (Table, error) {
	t, firstWith := Table{}, map[string]string{} // where a point, a comma, and a comma that is surely decimal were first seen
	for reader.Comment = '#'; ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("whose line %d has a fault: %w", linesAbove+parse.Line, parse.Err)
		} else if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		line, _ := reader.FieldPos(0)
		for i := range max(len(names), len(cells)) {
			name, cell := itemOrEmpty(names, i), strings.TrimSpace(itemOrEmpty(cells, i))
			place := fmt.Sprintf("line %d has %q", linesAbove+line, cell)
			if name == "" && (cell == "" || i == 0) { // a first column without a name numbers the rows
				continue
			} else if name == "" {
				return nil, fmt.Errorf("whose %s under no heading (decimal commas need ; between the columns)", place)
			}
			x, err := strconv.ParseFloat(strings.NewReplacer(",", ".", "−", "-").Replace(cell), 64)
			if err != nil || !(math.Abs(x) <= 1e15) {
				return nil, fmt.Errorf("whose %s for %s, which is not a usable number", place, name)
			}
			for mark, seen := range map[string]bool{
				".": strings.Contains(cell, "."), ",": strings.Contains(cell, ","), "decimal": strings.Contains(cell, ",") && !grouped.MatchString(cell),
			} {
				if seen {
					firstWith[mark] = cmp.Or(firstWith[mark], place)
				}
			}
			t[name] = append(t[name], x+0)
		}
	}
	if firstWith[","] != "" && (firstWith["."] != "" || firstWith["decimal"] == "") {
		return nil, fmt.Errorf("whose %s: its comma may separate thousands. Write all numbers with a decimal point, and no other mark", firstWith[","])
	}
	return t, t.order()
}

func itemOrEmpty(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}

// tableConflicts finds columns and scalars that do not match.
func (c *Config) tableConflicts() (found []error) {
	t, used := c.Flow.Table, []string{"y", "u", "v", "w"}[:1+c.Flow.Components]
	if c.Flow.Kind == "profile" && t == nil {
		return []error{errors.New("flow.kind profile needs flow.profile, the name of a CSV file")}
	}
	for _, s := range c.Flow.Scalars {
		if s.Profile == "table" && t[s.Name] == nil {
			found = append(found, fmt.Errorf("the scalar %s needs a column of that name in flow.profile", s.Name))
		} else if s.Profile == "table" {
			used = append(used, s.Name)
		} else if s.Profile == "flow" && c.Flow.Kind == "channel" {
			found = append(found, fmt.Errorf(`a channel starts from rest, so the scalar %s needs the profile "step" or "linear"`, s.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if !slices.Contains(used, name) {
			found = append(found, fmt.Errorf(`nothing uses the column %s of flow.profile: w needs flow.components = 3, and a scalar needs profile = "table"`, name))
		}
	}
	if y := t["y"]; y != nil && max(-y[0], y[len(y)-1]) > c.Grid.Length/2*(1+1e-6) {
		found = append(found, fmt.Errorf("flow.profile spans y = %g to %g m, beyond the line's ±%g: raise grid.length", y[0], y[len(y)-1], c.Grid.Length/2))
	}
	return found
}
