package train

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/kballard/go-shellquote"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/io/modelfile"
	"eddyline/io/rundir"
)

// Two jobs may train different models in one directory. The first to save keeps the directory, and
// the other moves its work to one of its own.

// identity is the same for trainings that give the same model.
func identity(t *modelfile.Trained) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(t.Settings+t.DataDigest+t.Model.From)))
}

// noteReplaceable remembers the model and the checkpoint that the checks before the training have
// let it replace. A file of those names that is neither is set aside, as it may be a user's own.
func (t *training) noteReplaceable() error {
	t.replaceable = map[string]bool{identity(t.Trained): true}
	for _, name := range []rundir.File{rundir.Model, rundir.Checkpoint} {
		path := t.in.Out.Path(name)
		stored, err := modelfile.Read(path, modelfile.Weights)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			if err := t.session.SetAsideAndGoOn(path, fmt.Errorf("%s %w", path, dataset.ErrDamaged)); err != nil {
				return err
			}
		case t.in.Retrain:
			t.replaceable[identity(stored)] = true
		}
	}
	return nil
}

// isRival reports whether a file in the directory is that of another training.
func (t *training) isRival(name rundir.File) bool {
	stored, err := modelfile.Read(t.in.Out.Path(name), modelfile.Weights)
	return err == nil && !t.replaceable[identity(stored)] && t.in.Out.Staleness(name, stored, t.DataDigest) != nil
}

// store writes the model or the checkpoint, unless another training has taken the directory.
func (t *training) store(name rundir.File) error {
	file, err := t.File(name.Contents())
	if err != nil {
		return err
	}
	path := t.in.Out.Path(name)
	write := file.WriteNew
	if files.Exists(path) {
		write = file.Write
	}
	if t.isRival(rundir.Model) || t.isRival(rundir.Checkpoint) {
		return t.moveOut(name)
	}
	err = write(path)
	if errors.Is(err, fs.ErrExist) { // another job has been a moment faster
		return t.store(name)
	}
	return err
}

// moveOut stores the work as a run of its own on the same data, and returns the error that says so.
func (t *training) moveOut(name rundir.File) error {
	aside := t.in.Out
	aside.Dir, aside.Data = t.in.Out.Aside(identity(t.Trained)), t.in.Out.DataDir()
	if err := aside.Make(); err != nil {
		return err
	}
	moved := *t.Trained
	moved.Data = aside.DataPath()
	file, err := moved.File(name.Contents())
	if err != nil {
		return err
	}
	if err := errors.Join(file.Write(aside.Path(name)), aside.RecordConfig(configs.AllSections)); err != nil {
		return err
	}
	command := shellquote.Join("eddyline", "train", aside.Path(rundir.Config),
		"--data", aside.Data.String(), "--out", aside.String())
	return fmt.Errorf("another job has trained with other settings in %s, so this one's work is in %s. "+
		"To go on with it: %s", t.in.Out.Dir, aside.Dir, command)
}
