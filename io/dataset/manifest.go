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

func manifestPath(dir string) string { return filepath.Join(dir, piecesDir, "dataset.json") }

// ReadManifest returns what [Dataset.WriteManifest] last recorded in dir. If there is no dataset,
// the error is an fs.ErrNotExist.
func ReadManifest(dir string) (Provenance, error) {
	text, err := os.ReadFile(manifestPath(dir))
	if err != nil {
		return Provenance{}, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return Provenance{}, fmt.Errorf("%s %w: %w", manifestPath(dir), ErrDamaged, err)
	}
	return m.Provenance, checkVersion(manifestPath(dir), m.Format)
}

// HasPieces reports whether a simulation has begun in dir.
func HasPieces(dir string) bool { return files.Exists(filepath.Join(dir, casesDir)) }

// WriteManifest records the dataset's settings.
func (d Dataset) WriteManifest() error {
	return atomicfile.WriteJSON(manifestPath(d.Dir), manifest{FormatVersion, d.Provenance})
}

// Prepare makes the dataset's directories, and clears them of what killed jobs left.
func (d Dataset) Prepare() error {
	for _, name := range []string{".", piecesDir, casesDir, shardsDir, flightsDir} {
		dir := filepath.Join(d.Dir, name)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return atomicfile.Explain(dir, err)
		}
		atomicfile.RemoveAbandoned(dir)
	}
	return nil
}
