package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/internal/vector"
	"eddyline/io/dataset"
	"eddyline/io/tensors"
	"eddyline/solver"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// Trained is a model and the record of its training: what a model file or a checkpoint holds.
type Trained struct {
	Model *surrogate.Model `json:"model"`
	dataset.Provenance
	DataDigest  string                `json:"data_digest"`
	Data        string                `json:"data,omitempty"` // the directory of --data, relative to the run's
	Invalid     map[int]solver.Status `json:"invalid_cases"`  // by index in the sweep; nil if the model is too old to say
	Steps       int                   `json:"steps"`
	Losses      []float64             `json:"losses"` // the mean of each epoch's steps
	Seconds     float64               `json:"seconds"`
	CoreSeconds float64               `json:"core_seconds"`
	Devices     []string              `json:"devices,omitempty"` // that rank 0 has trained on
	// CompileSeconds is the time that rank 0 took to compile for GPUs and check them. It is no part of Seconds.
	CompileSeconds float64 `json:"compile_seconds,omitempty"`

	Timing   Timing `json:"-"` // of this process
	settings *configs.Config
	state    *fno.State
}

// recordKey is the entry of a file's metadata that holds a Trained, as JSON.
const recordKey = "eddyline"

// parts is the flat arrays of a model or a checkpoint, by the prefix of their tensors' names.
func parts(state *fno.State, withOptimiser bool) map[string]*[]float32 {
	if withOptimiser {
		return map[string]*[]float32{"": &state.Weights, "adam.mean.": &state.Mean, "adam.variance.": &state.Variance}
	}
	return map[string]*[]float32{"": &state.Weights}
}

func (t *Trained) file(withOptimiser bool) (tensors.File, error) {
	record, err := json.Marshal(t)
	if err != nil {
		return tensors.File{}, err
	}
	file := tensors.File{Tensors: map[string]tensors.Tensor{}, Metadata: map[string]string{recordKey: string(record)}}
	for _, tensor := range t.Model.Network.Tensors() {
		for prefix, flat := range parts(t.state, withOptimiser) {
			file.Tensors[prefix+tensor.Name] = tensors.Tensor{Shape: tensor.Shape, Values: tensor.Gather(*flat)}
		}
	}
	return file, nil
}

func readTrained(path string, withOptimiser bool) (*Trained, error) {
	file, err := tensors.Read(path)
	if err != nil {
		return nil, err
	}
	t := &Trained{}
	if err := t.fill(file, withOptimiser); err != nil {
		return nil, fmt.Errorf("%s is not a whole Eddyline model: %w", path, err)
	}
	return t, nil
}

func (t *Trained) fill(file tensors.File, withOptimiser bool) (err error) {
	if err := json.Unmarshal([]byte(file.Metadata[recordKey]), t); err != nil || t.Model == nil {
		return errors.Join(errors.New("it does not describe its network"), err)
	}
	if t.settings, err = configs.Parse("its settings", t.Settings); err != nil {
		return err
	}
	network := t.Model.Network
	if err := network.Check(); err != nil {
		return err
	}
	t.state = &fno.State{Step: t.Steps}
	for prefix, flat := range parts(t.state, withOptimiser) {
		for _, tensor := range network.Tensors() {
			stored := file.Tensors[prefix+tensor.Name]
			if !slices.Equal(stored.Shape, tensor.Shape) {
				return fmt.Errorf("%s has the shape %v, not %v", prefix+tensor.Name, stored.Shape, tensor.Shape)
			}
			if *flat == nil {
				*flat = vector.Aligned[float32](network.Size())
			}
			for i, place := range tensor.Places() {
				(*flat)[place] = stored.Values[i]
			}
		}
	}
	t.Model.Weights = t.state.Weights
	return nil
}

// staleness is the error for a stored model that is not the one asked for. An empty digest is not compared.
func (j *Job) staleness(name string, stored *Trained, digest string) error {
	// Neither of these keys changes what is learnt.
	found := j.Settings.Differences(stored.settings, configs.ModelSections, "ensemble.keep", "training.device")
	if found == nil && digest != "" && digest != stored.DataDigest {
		found = []string{"the data are not those here"}
	}
	if found == nil {
		return nil
	}
	return usagef("in %s, %s. Choose another --out, or train with --retrain to replace it", j.path(name), strings.Join(found, "; "))
}

// stored returns the model or the checkpoint in the directory, or nil if there is none to use.
func (j *Job) stored(name, digest string) (*Trained, error) {
	trained, err := readTrained(j.path(name), name == checkpointFile)
	if err == nil {
		err = j.staleness(name, trained, digest)
	}
	switch {
	case err == nil:
		return trained, nil
	case j.Retrain || errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case trained == nil:
		return nil, fmt.Errorf("%w; --retrain sets it aside, and trains anew", err)
	}
	return nil, err
}
