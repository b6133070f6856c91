package files

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ExistingParent is path, or the nearest directory above it that exists.
func ExistingParent(path string) string {
	for !Exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// FreeBytes is the room on the disk that holds path, or will. Quotas cannot be seen from here.
func FreeBytes(path string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(ExistingParent(path), &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}

// DirectoryBytes is the size of the files under a directory, as far as they can be read.
func DirectoryBytes(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
