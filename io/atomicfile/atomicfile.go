// Package atomicfile writes files so that one with its final name is always whole.
package atomicfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/google/renameio/v2"
)

// Begin starts a hidden file beside path. CloseAtomicallyReplace syncs it and gives it that
// name, and Cleanup removes it if that has not happened.
func Begin(path string) (*renameio.PendingFile, error) {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	return pending, Explain(path, err)
}

// Explain words an error in writing path for users, to whom the hidden name means nothing.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Write makes the file from what fill writes. If fill fails, any old file stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	pending, err := Begin(path)
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	buffered := bufio.NewWriterSize(pending, 1<<16)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	return Explain(path, err)
}

// WriteText makes a text file.
func WriteText(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// WriteJSON makes a file of indented JSON.
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

var pendingName = regexp.MustCompile(`^\..+\.(h5|json|toml|csv|safetensors|html)[0-9]{10,}$`)

// RemoveAbandoned deletes the hidden files that killed jobs left in a directory. Recent ones may
// belong to a job that is running, and stay.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !pendingName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 10*time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
