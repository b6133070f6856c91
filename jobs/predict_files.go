package jobs

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// modelNote is the attribute that marks a file of statistics as a prediction.
const modelNote = "model"

// isPrediction reports whether a file is one that Predict wrote, and could write again.
func isPrediction(path string) bool {
	start := string(beginning(path))
	return strings.HasPrefix(start, "case,") && strings.Contains(start, ",time,y,u_mean,") || dataset.HasNote(path, modelNote)
}

func (f *forecast) hasRMS() bool {
	return f.model.Kind == surrogate.Statistics || f.model.Kind == surrogate.Hybrid
}

func (f *forecast) writeHDF5(p Prediction) error {
	file := f.dataset.CreateStatistics(p.Out, f.allColumns(), f.hasRMS())
	defer file.Discard()
	file.Note(modelNote, fmt.Sprintf("predicted by %s, of kind %s", filepath.Base(p.Model), f.model.Kind))
	file.Note("device", f.on.String())
	if err := f.each(func(index int, m surrogate.Moments) error { return file.Write(index, m.Mean.Fields, m.RMS.Fields) }); err != nil {
		return err
	}
	file.WriteStatuses(f.statuses, solver.StatusNames)
	return file.Close()
}

// writeCSV writes a row for each case, time and node. Every cell is a number, so none needs quotes.
func (f *forecast) writeCSV(p Prediction) error {
	heading := append(f.caseHeading(), "time", "y")
	for _, suffix := range map[bool][]string{false: {"_mean"}, true: {"_mean", "_rms"}}[f.hasRMS()] {
		for _, field := range f.dataset.Fields {
			heading = append(heading, field+suffix)
		}
	}
	var ys []string
	for _, y := range f.dataset.Y {
		ys = append(ys, strconv.FormatFloat(y, 'g', 12, 64))
	}
	return atomicfile.Write(p.Out, func(w io.Writer) error {
		text := []byte(strings.Join(heading, ",") + "\n")
		return f.each(func(index int, m surrogate.Moments) error {
			columns, first := slices.Concat(m.Mean.Fields, m.RMS.Fields), strings.Join(f.caseColumns(index, f.cases.At(index)), ",")
			for i, time := range f.dataset.Times {
				start := fmt.Sprintf("%s,%.12g,", first, time)
				for j, y := range ys {
					text = append(append(text, start...), y...)
					for _, column := range columns {
						text = strconv.AppendFloat(append(text, ','), float64(float32(column[i*len(ys)+j])), 'g', -1, 32)
					}
					text = append(text, '\n')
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
