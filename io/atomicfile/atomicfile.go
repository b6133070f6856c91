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
// name, and Cleanup removes it if that has not happened. It has the mode of the file that it replaces.
func Begin(path string) (*renameio.PendingFile, error) {
	pending, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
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
	return write(path, fill, (*renameio.PendingFile).CloseAtomicallyReplace)
}

// WriteNew is Write for a name that no other job may have taken. If one has, the error is an
// fs.ErrExist. Of two jobs that try at once only one succeeds, wherever there are hard links.
func WriteNew(path string, fill func(io.Writer) error) error {
	return write(path, fill, func(pending *renameio.PendingFile) error {
		if err := pending.Sync(); err != nil {
			return err
		}
		err := os.Link(pending.Name(), path)
		if err == nil {
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return fs.ErrExist
		}
		return pending.CloseAtomicallyReplace()
	})
}

func write(path string, fill func(io.Writer) error, finish func(*renameio.PendingFile) error) error {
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
		err = finish(pending)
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
