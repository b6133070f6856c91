// Package evaluate is the stage that measures a model's errors and costs, and writes metrics.json
// and errors.csv.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"eddyline/configs"
	"eddyline/internal/threads"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/io/metrics"
	"eddyline/io/modelfile"
	"eddyline/io/rundir"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/jobs/train"
	"eddyline/parallel"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// evaluation is a model beside the data that it is judged on. It is the [kinds.Evidence] of its trials.
type evaluation struct {
	*results.Archive
	out        rundir.Output
	config     *configs.Config
	trained    *modelfile.Trained
	references dataset.Dataset
	exam       kinds.Examination
}

// Run evaluates the model in a directory. Rank 0 returns the metrics.
func Run(ctx context.Context, s session.Session, cases *sweep.Sweep, out rundir.Output) (*metrics.Metrics, error) {
	if !cases.Config.HasSurrogate() {
		return nil, train.ErrNoSurrogate
	}
	e := &evaluation{out: out, config: cases.Config, references: cases.Dataset(out.References())}
	err := e.open(ctx, results.In(s, cases, out.DataDir()))
	defer e.Close()
	if err := s.World.Agree(err); err != nil {
		return nil, err
	}
	if err := s.World.OnLeader(e.prepare); err != nil {
		return nil, err
	}
	if err := e.produceReferences(ctx); err != nil {
		return nil, err
	}
	return e.examine(ctx, e.write)
}

// writer stores what has been measured.
type writer func(*metrics.Metrics, []score.Row) error

// examine has all ranks run the trials, and rank 0 write what they have measured.
func (e *evaluation) examine(ctx context.Context, write writer) (measured *metrics.Metrics, err error) {
	world := e.Session.World
	rows, err := e.runTrials(ctx, e.trained.Model.Spec().Trials(&e.exam))
	if err := world.Agree(err); err != nil {
		return nil, err
	}
	rows = parallel.Gather(world.Group, rows)
	err = world.OnLeader(func() (err error) {
		measured, err = e.finish(rows, write)
		return err
	})
	return measured, err
}

func (e *evaluation) open(ctx context.Context, data *results.Results) (err error) {
	e.Archive, err = data.Open(ctx, results.Access{Realizations: e.config.NeedsRealizations(), Borrowed: e.out.Data != ""})
	if err != nil {
		return err
	}
	e.trained, err = e.out.ReadTrained(rundir.Model)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no model: run eddyline train first", e.out.Dir)
	}
	if err != nil {
		return err
	}
	if err := e.out.Staleness(rundir.Model, e.trained, e.Digest()); err != nil {
		return err
	}
	e.exam = kinds.Examination{
		Evidence: e, Training: e.TrainingCases(), HeldOut: e.HeldOut,
		Referenced: e.referencedCases(), Between: e.casesBetween(),
		Ensemble: e.Realizations(), Learnt: e.config.Surrogate.Realizations,
	}
	return nil
}

func (e *evaluation) prepare() error {
	if err := e.out.CheckNames(rundir.Metrics, rundir.Errors); err != nil {
		return err
	}
	return e.out.Enter(configs.AllSections)
}

// pointOf gives all parameters of a case of the sweep, or of one between them.
func (e *evaluation) pointOf(index int) configs.Point {
	if index < e.Sweep.Len() {
		return e.Sweep.At(index)
	}
	return e.exam.Between[index-e.Sweep.Len()].Parameters
}

// Describe implements [kinds.Evidence].
func (e *evaluation) Describe(c kinds.Case) string { return e.config.Describe(e.pointOf(c.Index)) }

// runTrials does this rank's share of the trials.
func (e *evaluation) runTrials(ctx context.Context, trials []kinds.Trial) ([]score.Row, error) {
	world, progress := e.Session.World, e.Session.Progress
	rank, size := world.Rank(), world.Size()
	rows := make([][]score.Row, (len(trials)+size-1-rank)/size)
	operators := e.trained.Model.NewOperators(min(world.Threads, len(rows)), nil)
	progress.Update("evaluate", 0, "")
	err := threads.Each(len(rows), len(operators), func(thread, i int) (err error) {
		if err := session.Stopped(ctx); err != nil {
			return err
		}
		trial := i*size + rank
		rows[i], err = trials[trial](operators[thread])
		for k := range rows[i] {
			rows[i][k].Trial = trial
		}
		progress.Update("evaluate", float64(i+1)/float64(len(rows)), "")
		return err
	})
	return slices.Concat(rows...), err
}

// finish is rank 0's work on all ranks' rows.
func (e *evaluation) finish(rows []score.Row, write writer) (*metrics.Metrics, error) {
	var leftOut []string
	for _, r := range rows {
		if r.LeftOut != "" {
			leftOut = append(leftOut, r.LeftOut)
		}
	}
	slices.Sort(leftOut)
	for _, text := range session.FirstFew(leftOut, "references are invalid") {
		e.Session.Progress.Note(text)
	}
	rows = slices.DeleteFunc(rows, func(r score.Row) bool { return r.LeftOut != "" })

	m, err := e.measure(rows)
	if err != nil {
		return nil, err
	}
	m.LeftOut = leftOut
	if err := write(m, rows); err != nil {
		return nil, err
	}
	return m, nil
}

// write refuses if another job has meanwhile replaced the model, as the metrics would pass for that one's.
func (e *evaluation) write(m *metrics.Metrics, rows []score.Row) error {
	now, err := e.out.ReadTrained(rundir.Model)
	if err != nil {
		return err
	}
	if !slices.Equal(now.Model.Weights, e.trained.Model.Weights) {
		return fmt.Errorf("another job has replaced %s while it was evaluated: evaluate again", e.out.Path(rundir.Model))
	}
	if err := e.writeMeasurements(m, rows); err != nil {
		return err
	}
	return e.out.RecordConfig(configs.AllSections)
}

func (e *evaluation) writeMeasurements(m *metrics.Metrics, rows []score.Row) error {
	if err := e.writeErrors(rows); err != nil {
		return err
	}
	return atomicfile.WriteJSON(e.out.Path(rundir.Metrics), m)
}
