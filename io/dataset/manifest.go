package dataset

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"eddyline/internal/files"
	"eddyline/io/atomicfile"
)

// manifest says which data were last asked of a directory.
type manifest struct {
	Format int `json:"eddyline_format"`
	Provenance
}

func (p Paths) manifest() string { return filepath.Join(p.Pieces, "dataset.json") }

// ReadManifest returns what [Dataset.WriteManifest] last recorded. If there is no dataset,
// the error is an fs.ErrNotExist.
func (p Paths) ReadManifest() (Provenance, error) {
	text, err := os.ReadFile(p.manifest())
	if err != nil {
		return Provenance{}, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return Provenance{}, fmt.Errorf("%s %w: %w", p.manifest(), ErrDamaged, err)
	}
	return m.Provenance, checkVersion(p.manifest(), m.Format)
}

// HasPieces reports whether a simulation has begun.
func (p Paths) HasPieces() bool { return files.Exists(filepath.Join(p.Pieces, casesDir)) }

// WriteManifest records the dataset's settings.
func (d Dataset) WriteManifest() error {
	return atomicfile.WriteJSON(d.manifest(), manifest{FormatVersion, d.Provenance})
}

// Prepare makes the dataset's directories, and clears them of what killed jobs left.
func (d Dataset) Prepare() error {
	for _, name := range []string{".", casesDir, shardsDir, flightsDir} {
		dir := filepath.Join(d.Pieces, name)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return atomicfile.Explain(dir, err)
		}
		atomicfile.RemoveAbandoned(dir)
	}
	return nil
}
