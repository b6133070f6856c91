package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/configs"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/surrogate"
)

// Triple is an error at 25, 50 and 100 % of the end time.
type Triple = [3]float64

const metricsFormat = 1

// Metrics is the contents of metrics.json. docs/surrogates.md explains each entry.
type Metrics struct {
	Format     int                                     `json:"eddyline_format"`
	Kind       surrogate.Kind                          `json:"kind"`
	Parameters int                                     `json:"parameters"`
	Errors     map[string]map[string]Triple            `json:"errors"`     // by comparison and field
	Yardsticks map[string]map[string]map[string]Triple `json:"yardsticks"` // by comparison, method and field
	Cases      map[int]Triple                          `json:"cases"`      // the model's error in u, for each case
	EddyCount  map[string]float64                      `json:"eddy_count,omitempty"`
	Costs      map[string]float64                      `json:"costs"` // seconds
	Worth      map[string]float64                      `json:"worth"`
	Article    *Article                                `json:"article,omitempty"`
	Losses     []float64                               `json:"losses"`
	LeftOut    []string                                `json:"left_out,omitempty"` // references that were invalid
	Devices    []string                                `json:"training_devices,omitempty"`
	DataDigest string                                  `json:"data_digest"`
	Data       string                                  `json:"data,omitempty"` // the directory of --data, relative to the run's
	dataset.Provenance
}

// averaged merges the rows that have the same key into one with their mean errors. It orders
// them first, so that the result does not depend on which rank made which.
func averaged(rows []row, byCase bool) (merged []row) {
	compare := func(a, b row) int {
		if order := cmp.Or(cmp.Compare(a.Comparison, b.Comparison), cmp.Compare(a.Method, b.Method)); order != 0 || !byCase {
			return order
		}
		return cmp.Compare(a.Case, b.Case)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(compare(a, b), cmp.Compare(a.Trial, b.Trial)) })
	for len(rows) > 0 {
		count := 1
		for count < len(rows) && compare(rows[0], rows[count]) == 0 {
			count++
		}
		mean := row{Comparison: rows[0].Comparison, Method: rows[0].Method, Case: rows[0].Case, Errors: surrogate.Errors{}}
		for field, errors := range rows[0].Errors {
			mean.Errors[field] = make([]float64, len(errors))
		}
		for _, r := range rows[:count] {
			for field, errors := range r.Errors {
				floats.AddScaled(mean.Errors[field], 1/float64(count), errors)
			}
			floats.AddScaled(mean.Eddies[:], 1/float64(count), r.Eddies[:])
			mean.Seconds += r.Seconds / float64(count)
		}
		merged, rows = append(merged, mean), rows[count:]
	}
	return merged
}

func triples(errors surrogate.Errors) map[string]Triple {
	all := map[string]Triple{}
	for field, values := range errors {
		at := func(fraction float64) float64 {
			return values[max(1, int(math.Round(fraction*float64(len(values)-1))))]
		}
		all[field] = Triple{at(0.25), at(0.5), at(1)}
	}
	return all
}

func (e *evaluation) measure(rows []row) (*Metrics, error) {
	model := e.trained.Model
	m := &Metrics{
		Format: metricsFormat, Kind: model.Kind, Parameters: model.Network.Size(),
		Errors: map[string]map[string]Triple{}, Yardsticks: map[string]map[string]map[string]Triple{},
		Costs: map[string]float64{}, Worth: map[string]float64{},
		Article: articleFor(e.Settings), Losses: e.trained.Losses,
		Devices: e.trained.Devices, DataDigest: e.trained.DataDigest, Provenance: e.dataset.Provenance,
	}
	m.Settings = e.Settings.TOML(configs.AllSections, false)
	m.Data, m.Cases = e.dataPath(), map[int]Triple{}
	for _, r := range averaged(rows, true) {
		if r.Method == byModel && slices.Contains([]string{heldOut, trainingCases, trainingEnsemble}, r.Comparison) {
			m.Cases[r.Case] = triples(r.Errors)["u"]
		}
	}
	for _, r := range rows {
		m.Costs["evaluation"] += r.Seconds + r.ReferenceSeconds
	}
	for _, r := range averaged(rows, false) {
		if r.Method != byModel {
			if m.Yardsticks[r.Comparison] == nil {
				m.Yardsticks[r.Comparison] = map[string]map[string]Triple{}
			}
			m.Yardsticks[r.Comparison][r.Method] = triples(r.Errors)
			continue
		}
		m.Errors[r.Comparison] = triples(r.Errors)
		switch r.Comparison {
		case trainingCases, trainingEnsemble:
			m.Costs["rollout"] = r.Seconds
		case heldOutSampled:
			m.Costs["sampled_realization"] = r.Seconds / float64(e.Settings.Evaluation.Sampled)
			m.EddyCount = map[string]float64{"model": r.Eddies[0], "solver": r.Eddies[1]}
		}
	}
	return m, e.addCosts(m)
}

// addCosts sets the solver's and the training's costs beside the rollout's, all for one core.
func (e *evaluation) addCosts(m *Metrics) error {
	realizations := 0
	for _, stream := range e.streams {
		header, err := e.dataset.ReadSums(stream, e.Settings.Ensemble.Realizations, nil)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		m.Costs["dataset"] += header.Seconds
		realizations += header.Realizations
	}
	m.Costs["training"], m.Costs["training_core"] = e.trained.Seconds, e.trained.CoreSeconds
	if e.trained.CompileSeconds > 0 {
		m.Costs["gpu_compilation"] = e.trained.CompileSeconds
	}
	rollout := m.Costs["rollout"]
	if m.Kind == surrogate.Statistics {
		m.Costs["profile"] = rollout / float64(e.Settings.Time.Snapshots)
	}
	if realizations == 0 { // only statistics.h5 was kept
		return nil
	}
	one := m.Costs["dataset"] / float64(realizations)
	m.Costs["realization"], m.Worth["speedup_realization"] = one, one/rollout
	if m.Kind.NeedsEddies() {
		return nil
	}
	m.Worth["speedup_ensemble"] = one / rollout * float64(e.Settings.Ensemble.Realizations)

	// A mean of N realizations misses the converged one by 1/√N of what a single one does.
	model, single := m.Errors[heldOutConverged]["u"], m.Yardsticks[heldOutConverged][byOneRealization]["u"]
	if miss := floats.Dot(model[:], model[:]); miss > 0 {
		equivalent := floats.Dot(single[:], single[:]) / miss
		m.Worth["equivalent_ensemble"], m.Worth["speedup_equal_error"] = equivalent, equivalent*one/rollout
		if saving := equivalent*one - rollout; saving > 0 {
			m.Worth["break_even_predictions"] = math.Ceil((m.Costs["dataset"] + e.trained.CoreSeconds) / saving)
		}
	}
	return nil
}

// readMetrics returns nil if a directory has none of Eddyline's.
func readMetrics(dir string) (m *Metrics, err error) {
	text, err := readOwn(dir, metricsFile)
	if text == nil || err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): evaluate again", filepath.Join(dir, metricsFile), err)
	}
	return m, nil
}

// describes reports whether the metrics are those of a model.
func (m *Metrics) describes(t *Trained) bool {
	return m.DataDigest == t.DataDigest && slices.Equal(m.Losses, t.Losses)
}

func (m *Metrics) write(path string) error {
	return atomicfile.WriteJSON(path, m)
}
