package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"eddyline/configs"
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

// recordConfig makes the output directory and writes config.toml. Results of other settings go
// first, so that they cannot pass for these.
func (j *Job) recordConfig() error {
	if err := os.MkdirAll(j.Out, 0o777); err != nil {
		return atomicfile.Explain(j.Out, err)
	}
	if own, err := dataset.ReadManifest(j.Out); j.Data != "" && err == nil && !j.sameData(own.Settings) {
		return usagef("%s has a dataset of its own, which is not that of --data: choose another --out", j.Out)
	}
	atomicfile.RemoveAbandoned(j.Out)
	settings := j.Settings.TOML(configs.AllSections, true)
	old, _ := os.ReadFile(j.path(configFile))
	if _, oldSettings, _ := strings.Cut(string(old), "\n\n"); oldSettings == settings {
		return nil
	} else if !strings.HasPrefix(string(old), configHeading) { // no run has been here
		for _, name := range []string{configFile, metricsFile, errorsFile, reportFile} {
			if fileExists(j.path(name)) && (name != reportFile || !fileExists(j.path(scalingFile))) {
				return usagef("%s was not written by a run here, and would be replaced: rename it, or choose another --out", j.path(name))
			}
		}
	}
	if err := j.removeResults(); err != nil {
		return err
	}
	return atomicfile.WriteText(j.path(configFile), fmt.Sprintf("%s (commit %s).\n\n%s", configHeading, Commit(), settings))
}

const configHeading = "# Every effective setting of this run, as written by Eddyline"

func (j *Job) removeResults() error {
	return removeFiles(j.path(metricsFile), j.path(errorsFile), j.path(reportFile))
}

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
