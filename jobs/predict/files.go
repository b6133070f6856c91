package predict

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/io/rundir"
	"eddyline/solver/model"
)

// writers goes by the ending of the file's name.
var writers = map[string]func(context.Context, *forecast) error{".h5": writeHDF5, ".csv": writeCSV}

func writeHDF5(ctx context.Context, f *forecast) error {
	var variables []dataset.Variable
	for _, v := range f.variables {
		variables = append(variables, v.Variable)
	}
	file := f.layout.CreatePrediction(f.in.Out, f.sweep.AllColumns(), variables)
	defer file.Discard()
	file.Note(rundir.PredictionNote,
		fmt.Sprintf("predicted by %s, of kind %s", filepath.Base(f.in.Model), f.trained.Model.Kind))
	file.Note("device", f.device.String())
	err := f.each(ctx, func(index int, values [][]float64) error {
		for i := range values {
			if err := file.WriteVariable(variables[i].Name, index, values[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	file.WriteStatuses(f.statuses, model.StatusNames)
	return file.Close()
}

// writeCSV writes a row for each case, time and node. A variable that lacks one of those axes is
// repeated along it. Every cell is a number, so none needs quotes.
func writeCSV(ctx context.Context, f *forecast) error {
	caseHeadings, caseCells := f.sweep.TableColumns()
	timeName, _ := f.layout.TimeAxis()
	headings := append(slices.Clone(caseHeadings), timeName, "y")
	var columns []column
	for _, v := range f.variables {
		headings = append(headings, v.Name)
		columns = append(columns, f.newColumn(v))
	}
	var ys []string
	for _, y := range f.layout.Y {
		ys = append(ys, strconv.FormatFloat(y, 'g', 12, 64))
	}
	return atomicfile.Write(f.in.Out, func(w io.Writer) error {
		text := []byte(strings.Join(headings, ",") + "\n")
		return f.each(ctx, func(index int, values [][]float64) error {
			ofCase := strings.Join(caseCells(index, f.sweep.At(index)), ",")
			for i, time := range f.layout.Times {
				beginning := fmt.Sprintf("%s,%.12g,", ofCase, time)
				for j, y := range ys {
					text = append(append(text, beginning...), y...)
					text = appendCells(text, columns, values, i, j)
				}
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
			return nil
		})
	})
}

// column says where a variable has its value for a time and a node, and how many bits that is worth.
type column struct{ timeStride, nodeStride, bits int }

func (f *forecast) newColumn(v variable) column {
	c := column{bits: 32}
	if slices.Contains(v.Axes, "y") {
		c.nodeStride = 1
	}
	if slices.Contains(v.Axes, "time") {
		c.timeStride = max(1, c.nodeStride*len(f.layout.Y))
	}
	if f.spec.KnowsItsError && !v.Single {
		c.bits = 64
	}
	return c
}

// appendCells ends a row.
func appendCells(text []byte, columns []column, values [][]float64, time, node int) []byte {
	for i, c := range columns {
		value := math.NaN()
		if values != nil {
			value = values[i][time*c.timeStride+node*c.nodeStride]
		}
		text = strconv.AppendFloat(append(text, ','), value, 'g', -1, c.bits)
	}
	return append(text, '\n')
}
