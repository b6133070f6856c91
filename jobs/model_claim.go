package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/kballard/go-shellquote"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
)

// Two jobs may train different models in one directory. The first to save keeps the directory, and
// the other moves its work to one of its own.

// identity is the same for trainings that give the same model.
func (t *Trained) identity() string { return textChecksum(t.Settings + t.DataDigest) }

// noteReplaceable remembers the model and the checkpoint that the checks before the training have
// let it replace. A file of those names that is neither is set aside, as it may be a user's own.
func (t *training) noteReplaceable() error {
	t.replaceable = map[string]bool{t.identity(): true}
	for _, name := range []string{modelFile, checkpointFile} {
		path := t.job.path(name)
		stored, err := readTrained(path, false)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			if err := t.job.setAsideAndGoOn(path, fmt.Errorf("%s %w", path, dataset.ErrDamaged)); err != nil {
				return err
			}
		case t.job.Retrain:
			t.replaceable[stored.identity()] = true
		}
	}
	return nil
}

// isRival reports whether a file in the directory is that of another training.
func (t *training) isRival(name string) bool {
	stored, err := readTrained(t.job.path(name), false)
	return err == nil && !t.replaceable[stored.identity()] && t.job.staleness(name, stored, t.DataDigest) != nil
}

// store writes the model or the checkpoint, unless another training has taken the directory.
func (t *training) store(name string) error {
	file, err := t.file(name == checkpointFile)
	if err != nil {
		return err
	}
	path := t.job.path(name)
	write := file.WriteNew
	if files.Exists(path) {
		write = file.Write
	}
	if t.isRival(modelFile) || t.isRival(checkpointFile) {
		return t.moveOut(name)
	}
	err = write(path)
	if errors.Is(err, fs.ErrExist) { // another job has been a moment faster
		return t.store(name)
	}
	return err
}

// moveOut stores the work as a run of its own on the same data, and returns the error that says so.
func (t *training) moveOut(name string) error {
	aside := *t.job
	aside.Out, aside.Data = t.job.path("training-"+t.identity()), t.job.dataset.Dir
	if err := os.MkdirAll(aside.Out, 0o777); err != nil {
		return atomicfile.Explain(aside.Out, err)
	}
	moved := *t.Trained
	moved.Data = aside.dataPath()
	file, err := moved.file(name == checkpointFile)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Write(aside.path(name)), aside.recordConfig(configs.AllSections)); err != nil {
		return err
	}
	command := shellquote.Join("eddyline", "train", aside.path(configFile), "--data", aside.Data, "--out", aside.Out)
	return fmt.Errorf("another job has trained with other settings in %s, so this one's work is in %s. To go on with it: %s",
		t.job.Out, aside.Out, command)
}
