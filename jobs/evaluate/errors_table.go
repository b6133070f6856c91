package evaluate

import (
	"encoding/csv"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"eddyline/io/atomicfile"
	"eddyline/io/rundir"
	"eddyline/jobs/sweep"
	"eddyline/surrogate/score"
)

// yardsticks are the methods that have a column in errors.csv.
var yardsticks = []string{score.BySampling, score.ByInterpolation, score.ByExactDiffusion}

// writeErrors writes errors.csv: the model's error in each case, field and time, and beside it
// a column for each yardstick.
func (e *evaluation) writeErrors(rows []score.Row) error {
	type key struct {
		comparison, method string
		index              int
	}
	merged, all := score.OverRealizations(rows), map[key]score.Errors{}
	for _, r := range merged {
		all[key{r.Comparison, r.Method, r.Case}] = r.Errors
	}
	ofModel := slices.DeleteFunc(merged, func(r score.Row) bool { return r.Method != score.ByModel })
	headings, caseCells := e.Sweep.TableColumns()

	return atomicfile.Write(e.out.Path(rundir.Errors), func(w io.Writer) error {
		table := csv.NewWriter(w) // it keeps its first error for the end
		_ = table.Write(slices.Concat(headings, []string{"comparison", "field", "time", "error"}, yardsticks))
		for _, r := range ofModel {
			first := caseCells(r.Case, e.pointOf(r.Case))
			for _, field := range slices.Sorted(maps.Keys(r.Errors)) {
				for snapshot, value := range r.Errors[field] {
					if math.IsNaN(value) { // another program has not predicted that time
						continue
					}
					time := strconv.FormatFloat(e.Dataset.Times[snapshot], 'g', 12, 64)
					cells := slices.Concat(first, []string{r.Comparison, field, time, sweep.FormatNumber(value)})
					for _, method := range yardsticks {
						cells = append(cells, cell(all[key{r.Comparison, method, r.Case}][field], snapshot))
					}
					_ = table.Write(cells)
				}
			}
		}
		table.Flush()
		return table.Error()
	})
}

// cell is empty for a yardstick that a comparison lacks.
func cell(errors []float64, snapshot int) string {
	if errors == nil {
		return ""
	}
	return sweep.FormatNumber(errors[snapshot])
}
