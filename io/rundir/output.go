package rundir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/io/atomicfile"
	"eddyline/io/modelfile"
)

// Output is a directory that a command is to write results of some settings to.
type Output struct {
	Dir
	Config *configs.Config
	Source string // the file or the preset that those come from
	Data   Dir    // if not empty, another run whose dataset is only read
}

// DataDir is the directory that has the dataset.
func (o Output) DataDir() Dir { return cmp.Or(o.Data, o.Dir) }

// DataPath is where the dataset of another run is, as seen from here. It is empty for the run's own.
func (o Output) DataPath() string {
	if o.Data == "" {
		return ""
	}
	return o.Relative(o.Data)
}

// Enter makes the directory, if those sections of the settings may be recorded there.
func (o Output) Enter(sections []string) error {
	own, err := o.Finished()
	if o.Data != "" && err == nil && !o.Config.SameData(own.Settings) {
		return failure.Usagef("%s has a dataset of its own, which is not that of --data: choose another --out", o.Dir)
	}
	if err := o.CheckConfig(sections); err != nil {
		return err
	}
	if err := o.Make(); err != nil {
		return err
	}
	atomicfile.RemoveAbandoned(string(o.Dir))
	return nil
}

// Staleness is the error for a stored model or checkpoint that is not the one asked for. It takes
// the digest of the training data, and compares none if that is empty.
func (o Output) Staleness(file File, stored *modelfile.Trained, digest string) error {
	// Neither of these keys changes what is learnt.
	found := o.Config.Differences(stored.Config, configs.ModelSections, configs.KeepKey, "training.device")
	if found == nil && digest != "" && digest != stored.DataDigest {
		found = []string{"the data are not those here"}
	}
	if found == nil {
		return nil
	}
	return failure.Usagef("in %s, %s. Choose another --out, or train with --retrain to replace it",
		o.Path(file), strings.Join(found, "; "))
}

// Usable returns the model or the checkpoint if it is the one asked for, and nil if there is none.
// Any other is an error, unless it may be replaced.
func (o Output) Usable(file File, digest string, mayReplace bool) (*modelfile.Trained, error) {
	trained, err := o.ReadTrained(file)
	if err == nil {
		err = o.Staleness(file, trained, digest)
	}
	switch {
	case err == nil:
		return trained, nil
	case mayReplace || errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case trained == nil:
		return nil, fmt.Errorf("%w; --retrain sets it aside, and trains anew", err)
	}
	return nil, err
}
