package train

import (
	"encoding/csv"
	"io"
	"strconv"

	"eddyline/io/atomicfile"
	"eddyline/io/rundir"
)

// writeLog writes training.csv, with a row for each whole epoch so far.
func (t *training) writeLog() error {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	options, perEpoch := Options(t.in.Sweep.Config, nil, 1), t.trainer.StepsPerEpoch()
	done, total := t.trainer.Progress()
	rows := [][]string{{"epoch", "step", "learning_rate", "loss", "validation_loss"}}
	for i := range done / perEpoch {
		validation := ""
		if t.ValidationLosses != nil {
			validation = number(t.ValidationLosses[i])
		}
		rate := options.RateAt(i*perEpoch, total) // at the epoch's start
		rows = append(rows, []string{
			strconv.Itoa(i + 1), strconv.Itoa((i + 1) * perEpoch), number(rate), number(t.Losses[i]), validation,
		})
	}
	return atomicfile.Write(t.in.Out.Path(rundir.Log), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
