package train

import (
	"context"
	"math"
	"slices"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/internal/scatter"
	"eddyline/internal/vector"
	"eddyline/io/modelfile"
	"eddyline/io/rundir"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/solver/statistics"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// parent reads the model of --from, and is nil without one.
func (in Input) parent() (*surrogate.Model, error) {
	if in.From == "" {
		return nil, nil
	}
	trained, err := modelfile.Read(in.From, modelfile.Weights)
	if err != nil {
		return nil, failure.Usagef("--from: %w", err)
	}
	return trained.Model, nil
}

// checkParent finds, before the data are there, a model of --from whose network is not the config's.
func (in Input) checkParent(model *surrogate.Model) error {
	parent, err := in.parent()
	if parent == nil {
		return err
	}
	return in.explainParent(model.SharesLayersWith(parent))
}

func (in Input) explainParent(err error) error {
	if err == nil {
		return nil
	}
	return failure.Usagef("cannot start from %s: %w", in.From, err)
}

// usable is [rundir.Output.Usable], for a training that may also have been told where to start.
func (t *training) usable(file rundir.File) (*modelfile.Trained, error) {
	stored, err := t.in.Out.Usable(file, t.data.Digest(), t.in.Retrain)
	switch {
	case stored == nil || t.parent == nil || stored.Model.From == t.parent.Digest():
		return stored, err
	case t.in.Retrain:
		return nil, nil
	}
	return nil, failure.Usagef("%s did not start from %s. Choose another --out, or train with --retrain to replace it",
		t.in.Out.Path(file), t.in.From)
}

// load takes up the checkpoint's training, or begins a fresh one.
func (t *training) load() (err error) {
	t.cases = t.data.TrainingCases()
	t.Trained, err = t.usable(rundir.Checkpoint)
	if err == nil && t.Trained == nil {
		err = t.begin()
	}
	if err != nil {
		return err
	}
	t.Provenance, t.Data, t.Invalid = t.data.Dataset.Provenance, t.in.Out.DataPath(), t.data.Invalid()
	t.Settings = t.in.Sweep.Config.TOML(configs.ModelSections)

	var learnt, validating []surrogate.Case
	for _, c := range t.cases {
		if _, found := slices.BinarySearch(t.ValidationCases, c.Index); found {
			validating = append(validating, c)
		} else {
			learnt = append(learnt, c)
		}
	}
	t.cases = slices.Concat(learnt, validating)
	if !t.session.World.Leads() {
		return nil
	}
	return t.noteReplaceable()
}

func (t *training) begin() error {
	config := t.in.Sweep.Config
	model, err := NewModel(config, t.cases)
	if err != nil {
		return err
	}
	t.Trained = &modelfile.Trained{Model: model, DataDigest: t.data.Digest()}
	t.ValidationCases = chooseValidation(t.cases, model.Ranges, config.Training.Validation)
	if t.parent == nil {
		return nil
	}
	if err := model.StartFrom(t.parent); err != nil {
		return t.in.explainParent(err)
	}
	t.State = fno.NewState(vector.Clone(t.parent.Weights))
	return nil
}

// chooseValidation returns the indices of a share of the cases, rounded down. It takes those inside
// the ranges first, as the ones at their ends are needed to learn them.
func chooseValidation(cases []surrogate.Case, ranges []kinds.Range, share float64) []int {
	var inside, atEnds []int
	for _, i := range scatter.Indices(len(cases), len(cases)) {
		isAtEnd := func(r kinds.Range) bool {
			value := cases[i].Parameters[r.Name]
			return value == r.Low || value == r.High
		}
		if slices.ContainsFunc(ranges, isAtEnd) {
			atEnds = append(atEnds, cases[i].Index)
		} else {
			inside = append(inside, cases[i].Index)
		}
	}
	slices.Reverse(atEnds) // the first of a grid is a corner
	count := int(math.Floor(share*float64(len(cases)) + 1e-9))
	return slices.Sorted(slices.Values(append(inside, atEnds...)[:count]))
}

// watchedData shows progress and answers a stop, while a kind reads all cases before its first step.
type watchedData struct {
	*results.Archive
	stop        context.Context // nil once that is over
	read, cases int
}

func (d *watchedData) Moments(c surrogate.Case) (statistics.Moments, error) {
	if d.stop != nil {
		d.read++
		d.Session.Progress.Update("read", min(1, float64(d.read)/float64(d.cases)), "cases")
		if err := session.Stopped(d.stop); err != nil {
			return statistics.Moments{}, err
		}
	}
	return d.Archive.Moments(c)
}
