package jobs

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"eddyline/configs"
	"eddyline/io/atomicfile"
	"eddyline/surrogate"
)

func formatFloat(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// caseHeading names a table's columns on cases.
func (j *Job) caseHeading() []string {
	cells := []string{"case"}
	for _, p := range j.Settings.Listed() {
		cells = append(cells, p.Name)
	}
	return cells
}

// caseColumns is a case's cells under caseHeading.
func (j *Job) caseColumns(index int, point configs.Point) []string {
	cells := []string{strconv.Itoa(index)}
	for _, p := range j.Settings.Listed() {
		cells = append(cells, formatFloat(point[p.Name]))
	}
	return cells
}

// writeErrors writes errors.csv: the model's error in each case, field and time, and beside it
// a column for each yardstick.
func (e *evaluation) writeErrors(rows []row) error {
	type key struct {
		comparison, method string
		index              int
	}
	merged := averaged(rows, true)
	pointOf := func(index int) configs.Point {
		if index < e.cases.Len() {
			return e.cases.At(index)
		}
		return e.between[index-e.cases.Len()].Parameters
	}
	all, yardsticks := map[key]surrogate.Errors{}, []string{bySampling, byInterpolation, byExactDiffusion}
	for _, r := range merged {
		all[key{r.Comparison, r.Method, r.Case}] = r.Errors
	}
	return atomicfile.Write(e.path(errorsFile), func(w io.Writer) error {
		table := csv.NewWriter(w) // it keeps its first error for the end
		_ = table.Write(slices.Concat(e.caseHeading(), []string{"comparison", "field", "time", "error"}, yardsticks))
		for _, r := range slices.DeleteFunc(merged, func(r row) bool { return r.Method != byModel }) {
			first := e.caseColumns(r.Case, pointOf(r.Case))
			for _, field := range sortedKeys(r.Errors) {
				for snapshot, value := range r.Errors[field] {
					time := strconv.FormatFloat(e.dataset.Times[snapshot], 'g', 12, 64)
					cells := slices.Concat(first, []string{r.Comparison, field, time, formatFloat(value)})
					for _, method := range yardsticks {
						if cells = append(cells, ""); all[key{r.Comparison, method, r.Case}][field] != nil {
							cells[len(cells)-1] = formatFloat(all[key{r.Comparison, method, r.Case}][field][snapshot])
						}
					}
					_ = table.Write(cells)
				}
			}
		}
		table.Flush()
		return table.Error()
	})
}
