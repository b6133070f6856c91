// Package dataset stores simulations as HDF5. docs/files.md describes the formats.
//
// The pieces under data/ are the truth and the checkpoint: a file of integer sums for each case,
// and shards of kept realizations. statistics.h5 and realizations.h5 are assembled from them.
package dataset

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"unsafe"

	"eddyline/io/dataset/internal/h5"
)

// FormatVersion is written into every file. Files of later versions are refused.
const FormatVersion = 1

// ErrDamaged marks a file that is not whole or does not match its checksum.
var ErrDamaged = h5.ErrDamaged

// LibraryVersion is that of HDF5.
func LibraryVersion() string { return h5.Version() }

// Provenance says what made a file.
type Provenance struct {
	Commit   string `json:"commit"`
	Sampler  int    `json:"sampler_version"`
	Settings string `json:"settings"` // TOML
}

// Grid is what all cases of a dataset share.
type Grid struct {
	Fields       []string
	Components   int // the first so many fields are velocities, and the rest scalars
	Y, Times     []float64
	Length, Time string // units; empty if the flow is without dimensions
}

// Units names the unit with those powers of length and time, as in m2/s3.
func (g Grid) Units(length, time int) string {
	power := func(unit string, n int) string {
		if n > 1 {
			return fmt.Sprint(unit, n)
		}
		return unit
	}
	text := "1"
	switch {
	case g.Length == "":
		return text
	case length > 0:
		text = power(g.Length, length)
	case time > 0:
		return power(g.Time, time)
	}
	if time < 0 {
		text += "/" + power(g.Time, -time)
	}
	return text
}

// FieldUnits is the unit of a field.
func (g Grid) FieldUnits(field int) string {
	if field < g.Components {
		return g.Units(1, -1)
	}
	return g.Units(0, 0)
}

// values is the length of one field of one realization.
func (g Grid) values() int { return len(g.Times) * len(g.Y) }

// Dataset is a directory of simulated data. Cases are filed under the ID of their random stream.
type Dataset struct {
	Dir string
	Provenance
	Grid
}

// StatisticsPath is where the assembled statistics go.
func (d Dataset) StatisticsPath() string { return filepath.Join(d.Dir, "statistics.h5") }

// RealizationsPath is where the view of the kept realizations goes.
func (d Dataset) RealizationsPath() string { return filepath.Join(d.Dir, "realizations.h5") }

// The directories of the pieces, within a dataset.
const (
	piecesDir = "data"
	casesDir  = piecesDir + "/cases"
	shardsDir = piecesDir + "/shards"
)

func create(path string, p Provenance) *h5.File {
	f := h5.Create(path)
	h5.SetNumber(f.Attributes, "eddyline_format", int64(FormatVersion))
	h5.SetNumber(f.Attributes, "sampler_version", int64(p.Sampler))
	f.SetText("commit", p.Commit)
	f.SetText("settings", p.Settings)
	return f
}

func open(path string) (*h5.File, error) {
	f := h5.Open(path)
	if err := errors.Join(checkVersion(path, int(h5.GetNumber[int64](f.Attributes, "eddyline_format"))), f.Err()); err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

func checkVersion(path string, version int) error {
	if version > FormatVersion {
		return fmt.Errorf("%s has format version %d, and this Eddyline reads up to %d: use a newer one", path, version, FormatVersion)
	}
	return nil
}

// SetAside renames a piece that err shows to be damaged, so that the next simulation makes it
// again. It returns err, with that news.
func SetAside(path string, err error) error {
	if errors.Is(err, ErrDamaged) && os.Rename(path, path+".damaged") == nil {
		return fmt.Errorf("%w; it is now *.damaged, and running again remakes it", err)
	}
	return err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum extends a CRC-32C by the bytes of values.
func checksum[T h5.Number](crc int64, values []T) int64 {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
	return int64(crc32.Update(uint32(crc), castagnoli, bytes))
}

func indices(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}
