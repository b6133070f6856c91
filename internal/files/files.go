// Package files asks after files that may be absent, or that another job may remove first.
package files

import (
	"errors"
	"io/fs"
	"os"
)

// Exists reports whether there is a file or a directory at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// RemoveIfPresent removes a file. One that is already gone is no error.
func RemoveIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
