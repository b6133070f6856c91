// Package metrics holds what is measured of a surrogate: the contents of metrics.json, and its tables.
package metrics

import (
	"slices"

	"eddyline/io/dataset"
	"eddyline/io/modelfile"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// Format is the version of the file.
const Format = 1

// ByField holds the errors of each field.
type ByField = map[string]score.Triple

// Metrics is the contents of metrics.json. docs/surrogates.md explains each entry.
type Metrics struct {
	Format     int                           `json:"eddyline_format"`
	Kind       kinds.Kind                    `json:"kind"`
	Parameters int                           `json:"parameters"`
	Errors     map[string]ByField            `json:"errors"`     // by comparison
	Yardsticks map[string]map[string]ByField `json:"yardsticks"` // by comparison and method
	// Coverage is the share of the true values within 1.645 expected errors, by comparison.
	Coverage         map[string]ByField   `json:"coverage,omitempty"`
	Cases            map[int]score.Triple `json:"cases"` // the model's error in u, for each case
	EddyCount        map[string]float64   `json:"eddy_count,omitempty"`
	Costs            map[string]float64   `json:"costs"` // seconds
	Worth            map[string]float64   `json:"worth"`
	Verdict          string               `json:"verdict,omitempty"`
	Article          *Article             `json:"article,omitempty"`
	Losses           []float64            `json:"losses"`
	ValidationLosses []float64            `json:"validation_losses,omitempty"`
	LeftOut          []string             `json:"left_out,omitempty"` // references that were invalid
	Devices          []string             `json:"training_devices,omitempty"`
	DataDigest       string               `json:"data_digest"`
	Data             string               `json:"data,omitempty"` // the directory of --data, relative to the run's
	dataset.Provenance
}

// Describes reports whether the metrics are those of a model.
func (m *Metrics) Describes(t *modelfile.Trained) bool {
	return m.DataDigest == t.DataDigest && slices.Equal(m.Losses, t.Losses)
}
