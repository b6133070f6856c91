// Package dataset stores simulations as HDF5. docs/files.md describes the formats.
//
// The pieces under data/ are the truth and the checkpoint: files of integer sums, shards of kept
// realizations, and long realizations in flight. Sums and shards never change once named, so jobs
// can share a directory without locks. statistics.h5 and realizations.h5 are assembled from them.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"eddyline/internal/files"
	"eddyline/io/dataset/internal/h5"
)

// FormatVersion is written into every file. Files of later versions are refused.
const FormatVersion = 3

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
	// Fractions is true if the cases end at different times. Times then holds fractions of each one's end.
	Fractions bool
	// IsSpatial is true if the flow is marched in x. Times then holds distances.
	IsSpatial bool
}

// Units names the unit with those powers of length and time, as in m2/s3.
func (g Grid) Units(length, time int) string {
	if g.Length == "" {
		return "1"
	}
	above := strings.TrimSpace(power(g.Length, length) + " " + power(g.Time, time))
	below := strings.TrimSpace(power(g.Length, -length) + " " + power(g.Time, -time))
	if below == "" {
		return cmp.Or(above, "1")
	}
	return cmp.Or(above, "1") + "/" + below
}

// power is empty unless n is positive.
func power(unit string, n int) string {
	switch {
	case n <= 0:
		return ""
	case n == 1:
		return unit
	}
	return fmt.Sprint(unit, n)
}

// FieldUnits is the unit of a field.
func (g Grid) FieldUnits(field int) string {
	if field < g.Components {
		return g.Units(1, -1)
	}
	return g.Units(0, 0)
}

// TimeAxis is the name and the unit of the axis of snapshots.
func (g Grid) TimeAxis() (name, units string) {
	if g.Fractions {
		return "fraction_of_end", "1"
	}
	if g.IsSpatial {
		return "x", g.MarchingUnits()
	}
	return "time", g.MarchingUnits()
}

// MarchingUnits is the unit of the time, or of x in a spatial flow.
func (g Grid) MarchingUnits() string {
	if g.IsSpatial {
		return g.Units(1, 0)
	}
	return g.Units(0, 1)
}

// lineLength tells two grids of as many points apart.
func (g Grid) lineLength() float64 { return g.Y[len(g.Y)-1] - g.Y[0] }

// values is the length of one field of one realization.
func (g Grid) values() int { return len(g.Times) * len(g.Y) }

// Paths says where a dataset's files are.
type Paths struct {
	Pieces                   string // a directory
	Statistics, Realizations string // the assembled files
}

// Dataset is simulated data. Cases are filed under the ID of their random stream.
type Dataset struct {
	Paths
	Provenance
	Grid
	// Gathered names the settings that change a case's sums but not its ID.
	Gathered string
	// Extended marks a run that is longer than it began. Its pieces then have a directory of their own.
	Extended bool
}

// The directories of the pieces.
const (
	casesDir   = "cases"
	shardsDir  = "shards"
	flightsDir = "flights"
)

// extensionDir is the directory within Pieces of a run that has been extended to so many snapshots.
const extensionDir = "to-snapshot-%d"

func (d Dataset) piecePath(names ...string) string {
	dir := d.Pieces
	if d.Extended {
		dir = filepath.Join(dir, fmt.Sprintf(extensionDir, len(d.Times)-1))
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// createPiece leaves the settings out, as those of a long sweep would outweigh the piece.
func (d Dataset) createPiece(path string) *h5.File {
	f := h5.Create(path)
	h5.SetNumber(f.Attributes, "eddyline_format", int64(FormatVersion))
	h5.SetNumber(f.Attributes, "sampler_version", int64(d.Sampler))
	f.SetText("commit", d.Commit)
	return f
}

func (d Dataset) create(path string) *h5.File {
	f := d.createPiece(path)
	f.SetText("settings", d.Settings)
	h5.SetNumber(f.Attributes, "settings_crc32c", textChecksum(d.Settings))
	return f
}

func open(path string) (*h5.File, error) {
	f := h5.Open(path)
	if err := errors.Join(checkVersion(path, formatOf(f)), f.Err()); err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

func formatOf(f *h5.File) int { return int(h5.GetNumber[int64](f.Attributes, "eddyline_format")) }

// provenanceOf reads what create wrote.
func provenanceOf(f *h5.File) Provenance {
	p := Provenance{
		Commit:   f.Text("commit"),
		Sampler:  int(h5.GetNumber[int64](f.Attributes, "sampler_version")),
		Settings: f.Text("settings"),
	}
	if formatOf(f) > 1 && h5.GetNumber[int64](f.Attributes, "settings_crc32c") != textChecksum(p.Settings) {
		f.Fail(errors.New("its settings do not match their checksum"))
	}
	return p
}

// ReadProvenance says what made an assembled file.
func ReadProvenance(path string) (Provenance, error) {
	f, err := open(path)
	if err != nil {
		return Provenance{}, err
	}
	p := provenanceOf(f)
	return p, f.Close()
}

func checkVersion(path string, version int) error {
	if version > FormatVersion {
		return fmt.Errorf("%s has format version %d, and this Eddyline reads up to %d: use a newer one", path, version,
			FormatVersion)
	}
	return nil
}

// SetAside renames a file that err shows to be damaged, so that the next run makes it again. It
// returns err, with that news. An earlier file that was set aside is kept too.
func SetAside(path string, err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	aside := path + ".damaged"
	for copies := 2; files.Exists(aside); copies++ {
		aside = fmt.Sprintf("%s.%d.damaged", path, copies)
	}
	if os.Rename(path, aside) != nil {
		return err
	}
	return fmt.Errorf("%w; it is now *.damaged, and running again remakes it", err)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum extends a CRC-32C by the bytes of values.
func checksum[T h5.Number](crc int64, values []T) int64 {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
	return int64(crc32.Update(uint32(crc), castagnoli, bytes))
}

func textChecksum(text string) int64 { return int64(crc32.Checksum([]byte(text), castagnoli)) }

// eachPiece calls visit with the name of every finished file in a directory of pieces.
func (d Dataset) eachPiece(dir string, visit func(name string) error) error {
	folder, err := os.Open(d.piecePath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(0) // much smaller than os.ReadDir's entries
	if err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		if strings.HasPrefix(name, ".") || filepath.Ext(name) != ".h5" {
			continue
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	return nil
}

func indices(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}
