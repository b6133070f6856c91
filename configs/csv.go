package configs

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// heading is a column's name, and any unit in brackets after it.
var heading = regexp.MustCompile(`(?s)^(.*?)\s*(?:[(\[](.*)[)\]])?\s*$`)

// plainNumber undoes decimal commas and typographic minus signs.
var plainNumber = strings.NewReplacer(",", ".", "−", "-")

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

// comment starts a line to skip. A spreadsheet's #DIV/0! or #N/A is not one.
var comment = regexp.MustCompile(`^#([^A-Z]|[A-Z][a-z ]|$)`)

func readRows(reader *csv.Reader, names []string, linesAbove int) (Table, error) {
	t, marks, remarks := Table{}, marks{}, map[string]bool{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return t, cmp.Or(marks.ambiguity(), t.order())
		} else if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("whose line %d has a fault: %w", linesAbove+parse.Line, parse.Err)
		} else if strings.TrimSpace(strings.Join(cells, "")) == "" || comment.MatchString(cells[0]) {
			continue
		}
		line, _ := reader.FieldPos(0)
		for i := range max(len(names), len(cells)) {
			name, cell := itemOrEmpty(names, i), strings.TrimSpace(itemOrEmpty(cells, i))
			place := fmt.Sprintf("line %d has %q", linesAbove+line, cell)
			x, err := strconv.ParseFloat(plainNumber.Replace(cell), 64)
			switch {
			case remarks[name], name == "" && (cell == "" || i == 0): // a first column without a name numbers the rows
			case name == "":
				return nil, fmt.Errorf("whose %s under no heading (decimal commas need ; between the columns)", place)
			case t[name] == nil && len(name) > 1 && !strings.ContainsAny(cell, "0123456789"):
				remarks[name] = true
			case err != nil || !(math.Abs(x) <= 1e15):
				return nil, fmt.Errorf("whose %s for %s, which is not a usable number", place, name)
			default:
				marks.note(cell, place)
				t[name] = append(t[name], x+0)
			}
		}
	}
}

// marks is what a table's numbers show of their decimal mark.
type marks struct {
	firstComma          string // its place
	point, decimalComma bool
}

func (m *marks) note(cell, place string) {
	if m.point = m.point || strings.Contains(cell, "."); strings.Contains(cell, ",") {
		m.firstComma, m.decimalComma = cmp.Or(m.firstComma, place), m.decimalComma || !grouped.MatchString(cell)
	}
}

func (m *marks) ambiguity() error {
	if m.firstComma != "" && (m.point || !m.decimalComma) {
		return fmt.Errorf("whose %s: its comma may separate thousands. Write all numbers with a decimal point, and no other mark", m.firstComma)
	}
	return nil
}

func itemOrEmpty(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}
