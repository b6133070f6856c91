package jobs

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"eddyline/io/atomicfile"
)

// The bytes that a dataset takes.
const (
	keptBytes = 4       // a value of a kept realization
	eddyBytes = 32 + 31 // a kept eddy, in its shard and in realizations.h5
)

func (j *Job) valuesPerCase() float64 {
	return float64(len(j.dataset.Fields) * len(j.dataset.Times) * len(j.dataset.Y))
}

// caseBytes is the size of one case's sums, and of its statistics.
func (j *Job) caseBytes() (sums, statistics float64) {
	statistics = 2 * 8 * j.valuesPerCase()
	for _, q := range j.quantities() {
		statistics += 8 * float64(len(q.Values))
	}
	return 8 * float64(j.caseOf(0).SumValues()), statistics
}

// datasetBytes is the size of the finished dataset, given its cases that are fit to run and their
// mean number of eddies.
func (j *Job) datasetBytes(fit int, eddies float64) float64 {
	sums, statistics := j.caseBytes()
	kept := float64(j.Settings.Ensemble.Keep) * (j.valuesPerCase()*keptBytes + eddies*eddyBytes)
	return float64(len(j.points))*statistics + float64(fit)*(sums+kept)
}

// checkRoom refuses a run that is sure to fill the disk. Quotas cannot be seen from here.
func (j *Job) checkRoom(fit int) error {
	needed := j.datasetBytes(fit, 0) - float64(directoryBytes(j.Out))
	if free, err := freeBytes(j.Out); err != nil {
		return atomicfile.Explain(j.Out, err)
	} else if needed > float64(free) {
		return fmt.Errorf("no space left for this run in %s: it needs %s more and the disk has %s; "+
			"lower ensemble.keep or choose another --out", j.Out, humanize.SIWithDigits(needed, 1, "B"), humanize.Bytes(free))
	}
	return nil
}

// existingParent is path, or the nearest directory above it that exists.
func existingParent(path string) string {
	for !fileExists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// freeBytes is the room on the disk that holds path, or will.
func freeBytes(path string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(existingParent(path), &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}

func directoryBytes(dir string) (total int64) {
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
