package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// A directory holds one kind of data. How much of it is asked for may change freely, as long as
// finished results are only ever replaced by more.

// checkRequest refuses settings that the directory's data do not allow. It returns the numbers of
// realizations whose sums must stay: those of the results, and those that were last asked for.
func (j *Job) checkRequest() (protected []int, err error) {
	if err := j.checkAssembledFiles(); err != nil {
		return nil, err
	}
	stored, err := finishedData(j.Out)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, dataset.ErrDamaged) {
		return nil, nil // the pieces say themselves what they are
	} else if err != nil {
		return nil, usagef("cannot use %s: %w", j.Out, err)
	}
	old, err := configs.Parse(j.Out, stored.Settings)
	if err != nil {
		return nil, err
	}
	if found := j.Settings.OtherData(old); found != nil {
		return nil, usagef("in the dataset in %s, %s. Only the sweep, ensemble.realizations and ensemble.keep may change: "+
			"choose another --out", j.Out, strings.Join(found, "; "))
	}
	if stored.Sampler != solver.SamplerVersion && j.checkAssembled() != nil {
		return nil, usagef("the dataset in %s comes from sampler version %d, and version %d cannot add to it: "+
			"choose another --out, or read it with --data", j.Out, stored.Sampler, solver.SamplerVersion)
	}
	if err := j.checkLosses(old); err != nil {
		return nil, err
	}

	protected = []int{old.Ensemble.Realizations}
	if requested, err := dataset.ReadManifest(j.Out); err == nil {
		if last, err := configs.Parse(j.Out, requested.Settings); err == nil {
			protected = append(protected, last.Ensemble.Realizations)
		}
	}
	return protected, nil
}

// checkLosses refuses to replace finished results by fewer. An invalid case is no result.
func (j *Job) checkLosses(old *configs.Config) error {
	if !files.Exists(j.dataset.StatisticsPath()) {
		return nil
	}
	statistics, summaries, err := j.dataset.OpenStatistics()
	if err != nil {
		return j.setAsideAndGoOn(j.dataset.StatisticsPath(), err)
	}
	statistics.Discard()
	found := j.Settings.Losses(old, func(index int) bool {
		return j.Drop || index < len(summaries) && solver.Status(summaries[index].Status) != solver.Valid
	})
	if found == nil {
		return nil
	}
	return usagef("in the finished dataset in %s, %s. It may only grow: choose another --out or, to leave cases out, give --drop",
		j.Out, strings.Join(found, "; "))
}

// checkAssembledFiles notes which results the job is about to replace. It sets aside one that is
// damaged, and refuses a user's own file of that name.
func (j *Job) checkAssembledFiles() error {
	j.replaceable = []string{j.dataset.Settings}
	for _, path := range []string{j.dataset.StatisticsPath(), j.dataset.RealizationsPath()} {
		stored, err := dataset.ReadProvenance(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case dataset.HasNote(path, modelNote), errors.Is(err, dataset.ErrDamaged) && !dataset.HasPieces(j.Out):
			return foreignError(path)
		case err != nil:
			if err := j.setAsideAndGoOn(path, err); err != nil {
				return usagef("cannot use %s: %w", j.Out, err)
			}
		default:
			j.replaceable = append(j.replaceable, stored.Settings)
		}
	}
	return nil
}

// setAsideAndGoOn returns nil, after a note, for an error that shows a file to be damaged.
func (s Session) setAsideAndGoOn(path string, err error) error {
	if !errors.Is(err, dataset.ErrDamaged) {
		return err
	}
	if aside := dataset.SetAside(path, err); files.Exists(path) {
		return aside
	}
	s.Progress.Note(fmt.Sprintf("%v; it is now *.damaged, and is made again", err))
	return nil
}

// checkStillNewest refuses to replace a file that another job has meanwhile given other data, or more.
func (j *Job) checkStillNewest(path string) error {
	stored, err := dataset.ReadProvenance(path)
	if err != nil || slices.Contains(j.replaceable, stored.Settings) {
		return nil
	}
	other, err := configs.Parse(path, stored.Settings)
	if err != nil {
		return err
	}
	if found := j.Settings.Losses(other, func(int) bool { return false }); found != nil {
		return fmt.Errorf("another job has meanwhile finished %s, in which %s. That file is kept, and so is the work of this job",
			path, strings.Join(found, "; "))
	}
	return nil
}
