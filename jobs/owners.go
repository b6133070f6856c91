package jobs

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"eddyline/internal/files"
)

// A run's directory may hold a user's own files, even under the names that Eddyline writes. Each
// of its own text files is known by how it begins, and no other is ever replaced or removed.
var beginnings = map[string]*regexp.Regexp{
	metricsFile: regexp.MustCompile(`^\{\s+"eddyline_format": \d+,\s+"kind": `),
	errorsFile:  regexp.MustCompile(`^case,[a-z_0-9,]*comparison,field,time,error,sampling,`),
	scalingFile: regexp.MustCompile(`^stage,study,ranks,threads,work,`),
	reportFile:  regexp.MustCompile(`(?s)^<!doctype html>.*"Content-Security-Policy".*<title>Eddyline: `),
}

// beginning returns a file's first bytes, or none if it cannot be read.
func beginning(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 1000))
	return start
}

// isOwn reports whether there is a file at path that Eddyline wrote as the given one of a run.
func isOwn(path, name string) bool { return beginnings[name].Match(beginning(path)) }

// readOwn returns the text of that file of a run, or nil if the directory has none of Eddyline's.
func readOwn(dir, name string) ([]byte, error) {
	path := filepath.Join(dir, name)
	if !isOwn(path, name) {
		return nil, nil
	}
	return os.ReadFile(path)
}

func foreignError(path string) error {
	return usagef("%s was not written by a run here, and would be replaced: rename it, or choose another --out", path)
}

// checkOwn refuses a path at which there is something other than that file of a run.
func checkOwn(path, name string) error {
	if files.Exists(path) && !isOwn(path, name) {
		return foreignError(path)
	}
	return nil
}

// checkNames refuses, before any work, to write files whose names a user's own have.
func (j *Job) checkNames(names ...string) error {
	for _, name := range names {
		if err := checkOwn(j.path(name), name); err != nil {
			return err
		}
	}
	return nil
}

// removeResults removes what was measured of an earlier model.
func (j *Job) removeResults() error {
	for _, name := range []string{metricsFile, errorsFile, reportFile} {
		if isOwn(j.path(name), name) {
			if err := files.RemoveIfPresent(j.path(name)); err != nil {
				return fmt.Errorf("cannot remove the earlier model's %s: %w", name, err)
			}
		}
	}
	return nil
}
