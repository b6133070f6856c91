package predict

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"eddyline/io/atomicfile"
	"eddyline/io/rundir"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// writers goes by the ending of the file's name.
var writers = map[string]func(context.Context, *forecast) error{".h5": writeHDF5, ".csv": writeCSV}

func writeHDF5(ctx context.Context, f *forecast) error {
	file := f.layout.CreateStatistics(f.in.Out, f.sweep.AllColumns(), f.spec.PredictsRMS)
	defer file.Discard()
	file.Note(rundir.PredictionNote,
		fmt.Sprintf("predicted by %s, of kind %s", filepath.Base(f.in.Model), f.trained.Model.Kind))
	file.Note("device", f.device.String())
	err := f.each(ctx, func(index int, m statistics.Moments) error {
		return file.Write(index, m.Mean.Fields, m.RMS.Fields)
	})
	if err != nil {
		return err
	}
	file.WriteStatuses(f.statuses, model.StatusNames)
	return file.Close()
}

// writeCSV writes a row for each case, time and node. Every cell is a number, so none needs quotes.
func writeCSV(ctx context.Context, f *forecast) error {
	caseHeadings, caseCells := f.sweep.TableColumns()
	headings := slices.Concat(caseHeadings, []string{"time", "y"}, f.valueHeadings())
	var ys []string
	for _, y := range f.layout.Y {
		ys = append(ys, strconv.FormatFloat(y, 'g', 12, 64))
	}
	return atomicfile.Write(f.in.Out, func(w io.Writer) error {
		text := []byte(strings.Join(headings, ",") + "\n")
		return f.each(ctx, func(index int, m statistics.Moments) error {
			columns := slices.Concat(m.Mean.Fields, m.RMS.Fields)
			ofCase := strings.Join(caseCells(index, f.sweep.At(index)), ",")
			for i, time := range f.layout.Times {
				text = appendProfile(text, fmt.Sprintf("%s,%.12g,", ofCase, time), ys, columns, i)
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
			return nil
		})
	})
}

func (f *forecast) valueHeadings() []string {
	suffixes := []string{"_mean"}
	if f.spec.PredictsRMS {
		suffixes = append(suffixes, "_rms")
	}
	var headings []string
	for _, suffix := range suffixes {
		for _, field := range f.layout.Fields {
			headings = append(headings, field+suffix)
		}
	}
	return headings
}

// appendProfile adds the rows of one time, which all begin alike. The columns lie along [time, y].
func appendProfile(text []byte, beginning string, ys []string, columns [][]float64, time int) []byte {
	for j, y := range ys {
		text = append(text, beginning...)
		text = append(text, y...)
		for _, column := range columns {
			text = append(text, ',')
			text = strconv.AppendFloat(text, float64(float32(column[time*len(ys)+j])), 'g', -1, 32)
		}
		text = append(text, '\n')
	}
	return text
}
