package evaluate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/io/metrics"
	"eddyline/io/modelfile"
	"eddyline/io/predictions"
	"eddyline/io/rundir"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// Other names a model or a file of predictions, and a dataset that it need not have come from.
type Other struct {
	File string
	Data rundir.Dir
	Out  rundir.Dir // empty to write nothing
}

// open reads the dataset, and refuses an Out whose own metrics would be replaced.
func (in Other) open(ctx context.Context, s session.Session, needsRealizations bool) (*evaluation, error) {
	if in.Data == "" {
		return nil, failure.Usagef("--data must name the dataset to judge %s on", in.File)
	}
	if in.Out != "" {
		if in.Out.Has(rundir.Model) {
			return nil, failure.Usagef("%s has a model, whose metrics would be replaced: choose another --out", in.Out)
		}
		if err := in.Out.CheckNames(rundir.Metrics, rundir.Errors); err != nil {
			return nil, err
		}
	}
	data, err := results.Stored(s, in.Data, rundir.Dir.Finished)
	if err != nil {
		return nil, err
	}
	archive, err := data.Open(ctx, results.Access{Realizations: needsRealizations, Borrowed: true})
	if err != nil {
		return nil, err
	}
	e := &evaluation{Archive: archive, config: data.Sweep.Config, out: rundir.Output{Dir: in.Out, Data: in.Data}}
	e.exam = kinds.Examination{Evidence: e, Ensemble: data.Realizations(), IsOtherData: true}
	return e, nil
}

func (e *evaluation) writeIfAsked(m *metrics.Metrics, rows []score.Row) error {
	if e.out.Dir == "" {
		return nil
	}
	if err := e.out.Make(); err != nil {
		return err
	}
	m.Data = e.out.DataPath() // which needs the directory to be there
	return e.writeMeasurements(m, rows)
}

// Model judges any model on any dataset that fits it. Rank 0 returns the metrics.
func Model(ctx context.Context, s session.Session, in Other) (*metrics.Metrics, error) {
	e, err := openModel(ctx, s, in)
	if e != nil {
		defer e.Close()
	}
	if err := s.World.Agree(err); err != nil {
		return nil, err
	}
	return e.examine(ctx, e.writeIfAsked)
}

func openModel(ctx context.Context, s session.Session, in Other) (*evaluation, error) {
	trained, err := modelfile.Read(in.File, modelfile.Weights)
	if err != nil {
		return nil, err
	}
	e, err := in.open(ctx, s, trained.Config.NeedsRealizations())
	if err != nil {
		return nil, err
	}
	e.trained = trained
	e.exam.Learnt = min(trained.Config.Surrogate.Realizations, e.config.Ensemble.Keep)
	if err := e.checkFit(); err != nil {
		return e, failure.Usagef("the dataset in %s does not fit the model: %w", in.Data, err)
	}
	wasTrainedOn := trained.TrainedOn()
	for _, index := range e.Training { // which is every valid case, as a dataset holds none out
		point := e.Sweep.At(index)
		if wasTrainedOn(point) {
			e.exam.Training = append(e.exam.Training, kinds.Case{Index: index})
		} else {
			e.exam.HeldOut = append(e.exam.HeldOut, index)
		}
	}
	return e, nil
}

// checkFit lets the cases lie outside the training range, as that is what many want to measure.
func (e *evaluation) checkFit() error {
	if err := e.trained.CheckSettings(e.config, true); err != nil {
		return err
	}
	switch {
	case e.Training == nil:
		return errors.New("it has no valid case")
	case e.Dataset.Fractions || e.config.Sweeps("length"):
		return errors.New("its cases differ in time.end or grid.length")
	case e.trained.Config.NeedsRealizations() && e.exam.Learnt == 0:
		return errors.New("it has kept no realization to follow")
	}
	for _, index := range e.Training {
		if err := e.trained.Model.Fits(e.Case(index)); err != nil {
			return err
		}
	}
	return nil
}

// Predictions judges another program's on rank 0, which returns the metrics. If the dataset has a
// model beside it, the cases that this was trained on are listed apart, so that the two can be compared.
func Predictions(ctx context.Context, s session.Session, in Other) (measured *metrics.Metrics, err error) {
	err = s.World.OnLeader(func() error {
		e, err := in.open(ctx, s, false)
		if err != nil {
			return err
		}
		defer e.Close()
		rows, err := e.scoreFile(ctx, in)
		if err != nil {
			return err
		}
		m := e.measureErrors(rows)
		m.Verdict = verdict(m)
		if err := e.writeIfAsked(m, rows); err != nil {
			return err
		}
		measured = m
		return nil
	})
	return measured, err
}

func (e *evaluation) scoreFile(ctx context.Context, in Other) ([]score.Row, error) {
	file, err := predictions.Open(in.File, e.Dataset.Grid, e.Sweep.AllColumns())
	if err != nil {
		return nil, failure.Usage(err)
	}
	defer file.Close()
	wasTrainedOn := func(configs.Point) bool { return false }
	if ours, err := in.Data.ReadTrained(rundir.Model); err == nil {
		wasTrainedOn = ours.TrainedOn()
	}
	var rows []score.Row
	for i, index := range file.Cases {
		e.Session.Progress.Update("score", float64(i+1)/float64(len(file.Cases)), "")
		if ctx.Err() != nil {
			return nil, failure.ErrInterrupted
		}
		if _, isValid := slices.BinarySearch(e.Training, index); !isValid {
			continue
		}
		row := score.Row{Comparison: score.HeldOut, Method: score.ByModel, Case: index}
		if wasTrainedOn(e.Sweep.At(index)) {
			row.Comparison = score.Training
		}
		more, err := e.scoreCase(file, i, row)
		if err != nil {
			return nil, failure.Usagef("%s, in %s: %w", in.File, e.Sweep.Describe(index), err)
		}
		rows = append(rows, more...)
	}
	if rows == nil {
		return nil, failure.Usagef("%s has none of the valid cases of %s", in.File, in.Data)
	}
	return rows, nil
}

// scoreCase fills in the row of one of the file's cases, and adds its yardstick.
func (e *evaluation) scoreCase(file *predictions.File, i int, row score.Row) ([]score.Row, error) {
	c := e.Case(row.Case)
	predicted := statistics.NewMoments(c.Case, c.Snapshots+1)
	truth, err := e.Moments(c)
	if err != nil {
		return nil, err
	}
	for field, name := range e.Dataset.Fields {
		meanErr := file.Read(predicted.Mean.Fields[field], name+"_mean", i)
		if err := errors.Join(meanErr, file.Read(predicted.RMS.Fields[field], name+"_rms", i)); err != nil {
			return nil, err
		}
	}
	row.Errors = score.Moments(c.Plan, predicted, truth)
	for name, triple := range row.Errors.Triples() {
		isWhole := triple[0]+triple[1]+triple[2] <= math.MaxFloat64
		switch {
		case isWhole:
		case file.Has(name) || file.Has(name+"_mean"):
			return nil, fmt.Errorf("%s must be finite at 25, 50 and 100 %% of the end time, all along the line", name)
		default:
			delete(row.Errors, name)
		}
	}
	return []score.Row{row, row.Yardstick(score.BySampling, score.Sampling(c.Plan, truth, float64(e.exam.Ensemble)))}, nil
}
