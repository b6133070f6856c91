package predictions

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"eddyline/io/dataset"
	"eddyline/solver/statistics"
)

// longTable is a CSV file with a row for each case, time and place, in any order.
type longTable struct {
	timeName string
	columns  map[string][]float64 // by heading
	lists    map[string][]float64 // the coordinates, and the parameters of each case
	rows     [][]int              // of each case
}

func readCSV(path, timeName string, parameters []dataset.Column) (*longTable, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	t, err := parseCSV(file, timeName, parameters)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func parseCSV(text io.Reader, timeName string, parameters []dataset.Column) (*longTable, error) {
	keys := []string{"case"}
	for _, p := range parameters {
		keys = append(keys, p.Name)
	}
	isWanted := func(name string) bool {
		isMoment := strings.HasSuffix(name, "_mean") || strings.HasSuffix(name, "_rms")
		return isMoment || name == timeName || name == "y" || slices.Contains(keys, name)
	}
	columns, err := readColumns(text, isWanted)
	if err != nil {
		return nil, err
	}
	if columns[timeName] == nil || columns["y"] == nil {
		return nil, fmt.Errorf("it needs rows under the headings %s, y and u_mean, separated by commas", timeName)
	}
	t := &longTable{timeName: timeName, columns: columns, lists: map[string][]float64{}}
	for _, name := range []string{timeName, "y"} {
		t.lists[name] = slices.Compact(slices.Sorted(slices.Values(columns[name])))
	}
	keys = slices.DeleteFunc(keys, func(name string) bool { return columns[name] == nil })
	return t, t.groupRows(keys)
}

func readColumns(text io.Reader, isWanted func(string) bool) (map[string][]float64, error) {
	reader := csv.NewReader(bufio.NewReader(text))
	reader.TrimLeadingSpace = true
	headings, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("it has no headings: %w", err)
	}
	for i, heading := range headings {
		headings[i] = strings.Trim(heading, "\uFEFF ")
		if isWanted(headings[i]) && slices.Contains(headings[:i], headings[i]) {
			return nil, fmt.Errorf("two columns are headed %s", headings[i])
		}
	}
	columns := map[string][]float64{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return columns, nil
		}
		if err != nil {
			return nil, err
		}
		for i, name := range headings {
			if !isWanted(name) {
				continue
			}
			value, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(cells[i]), "NaN"), 64)
			if err != nil {
				line, _ := reader.FieldPos(i)
				return nil, fmt.Errorf("on line %d, %s is %q, which is not a number", line, name, cells[i])
			}
			columns[name] = append(columns[name], value)
		}
	}
}

// groupRows takes rows with the same values of the keys for one case.
func (t *longTable) groupRows(keys []string) error {
	cases, values := map[string]int{}, make([]float64, len(keys))
	for row, time := range t.columns[t.timeName] {
		if math.IsNaN(time + t.columns["y"][row]) {
			return fmt.Errorf("row %d has no time or no y", row+1)
		}
		for k, key := range keys {
			values[k] = t.columns[key][row]
		}
		name := fmt.Sprint(values)
		if _, isKnown := cases[name]; !isKnown {
			cases[name] = len(t.rows)
			t.rows = append(t.rows, nil)
			for k, key := range keys {
				t.lists[key] = append(t.lists[key], values[k])
			}
		}
		t.rows[cases[name]] = append(t.rows[cases[name]], row)
	}
	for i, rows := range t.rows {
		if want := len(t.lists[t.timeName]) * len(t.lists["y"]); len(rows) != want {
			return fmt.Errorf("its case %d has %d rows, and needs %d: one for each time and y", i, len(rows), want)
		}
	}
	return nil
}

func (t *longTable) Has(name string) bool                { return t.columns[name] != nil }
func (t *longTable) List(name string) ([]float64, error) { return t.lists[name], nil }
func (t *longTable) Cases(string, int, int) (int, error) { return len(t.rows), nil }
func (t *longTable) Close()                              {}

func (t *longTable) Profiles(dst []float64, name string, index int) error {
	statistics.FillNaN(dst)
	for _, row := range t.rows[index] {
		time, _ := slices.BinarySearch(t.lists[t.timeName], t.columns[t.timeName][row])
		place, _ := slices.BinarySearch(t.lists["y"], t.columns["y"][row])
		dst[time*len(t.lists["y"])+place] = t.columns[name][row]
	}
	return nil
}
