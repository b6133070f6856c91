package jobs

import (
	"fmt"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"eddyline/internal/files"
	"eddyline/io/atomicfile"
)

// The bytes that a dataset takes.
const (
	keptValueBytes = 4
	eddyBytes      = 31
	chunkBytes     = 20   // the checksum and the index entry of a chunk of an assembled file
	sumsFileBytes  = 6200 // that a file of sums has besides them
	blockBytes     = 4096 // a file takes a whole number of these
)

func (j *Job) valuesPerCase() float64 {
	return float64(len(j.dataset.Fields) * len(j.dataset.Times) * len(j.dataset.Y))
}

// caseBytes is the size of one case's sums, and of its statistics.
func (j *Job) caseBytes() (sums, statistics float64) {
	statistics = 2 * (8*j.valuesPerCase() + chunkBytes*float64(len(j.dataset.Fields)))
	for _, q := range j.quantities() {
		statistics += 8*float64(j.sizeOf(q)) + chunkBytes
	}
	return 8 * float64(j.caseOf(0).SumValues()), statistics
}

// keptBytes is the size of one case's kept realizations, if each has so many eddies.
func (j *Job) keptBytes(eddies float64) float64 {
	each := j.valuesPerCase()*keptValueBytes + chunkBytes*float64(len(j.dataset.Fields)) + eddies*eddyBytes
	return float64(j.Settings.Ensemble.Keep) * each
}

// datasetBytes is the size of the finished dataset, given its cases that are fit to run and their
// mean number of eddies.
func (j *Job) datasetBytes(fit, eddies float64) float64 {
	sums, statistics := j.caseBytes()
	sumsFile := math.Ceil((sums+sumsFileBytes)/blockBytes) * blockBytes
	return float64(j.cases.Len())*statistics + fit*(sumsFile+j.keptBytes(eddies))
}

// checkRoom refuses a run that is sure to fill the disk. Quotas cannot be seen from here.
func (j *Job) checkRoom(fit int) error {
	needed := j.datasetBytes(float64(fit), 0) - float64(directoryBytes(j.Out))
	if !files.Exists(j.dataset.RealizationsPath()) { // it is copied from the shards before they go
		needed += float64(fit) * j.keptBytes(0)
	}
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
	for !files.Exists(path) && filepath.Dir(path) != path {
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
