package jobs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"eddyline/internal/files"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
)

// The files of a run that are not part of its dataset.
const (
	configFile     = "config.toml"
	modelFile      = "model.safetensors"
	checkpointFile = "checkpoint.safetensors"
	metricsFile    = "metrics.json"
	errorsFile     = "errors.csv"
)

func (j *Job) path(name string) string { return filepath.Join(j.Out, name) }

func (j *Job) hasModel() bool { return files.Exists(j.path(modelFile)) }

// enterDirectory makes the output directory, if the job may record those sections of its settings there.
func (j *Job) enterDirectory(sections []string) error {
	if own, err := finishedData(j.Out); j.Data != "" && err == nil && !j.sameData(own.Settings) {
		return usagef("%s has a dataset of its own, which is not that of --data: choose another --out", j.Out)
	}
	if err := j.checkConfig(sections); err != nil {
		return err
	}
	if err := os.MkdirAll(j.Out, 0o777); err != nil {
		return atomicfile.Explain(j.Out, err)
	}
	atomicfile.RemoveAbandoned(j.Out)
	return nil
}

// finishedData describes the results in a directory or, while there are none, the data asked of it.
func finishedData(dir string) (dataset.Provenance, error) {
	finished, finishedErr := dataset.ReadProvenance(dataset.Dataset{Dir: dir}.StatisticsPath())
	if finishedErr == nil {
		return finished, nil
	}
	requested, err := dataset.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return requested, finishedErr
	}
	return requested, err
}

// requestedData describes the data last asked of a directory or, if that is not known, its results.
func requestedData(dir string) (dataset.Provenance, error) {
	if requested, err := dataset.ReadManifest(dir); err == nil {
		return requested, nil
	}
	return finishedData(dir)
}
