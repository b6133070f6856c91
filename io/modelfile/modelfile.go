// Package modelfile stores a surrogate, or a training in progress, as safetensors.
package modelfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/configs"
	"eddyline/internal/vector"
	"eddyline/io/dataset"
	"eddyline/io/tensors"
	"eddyline/solver/model"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// Trained is a model and the record of its training.
type Trained struct {
	Model *surrogate.Model `json:"model"`
	dataset.Provenance
	DataDigest string `json:"data_digest"`
	Data       string `json:"data,omitempty"` // the directory of --data, relative to the run's
	// Invalid goes by the index in the sweep. It is nil if the model is too old to say.
	Invalid map[int]model.Status `json:"invalid_cases"`
	Steps   int                  `json:"steps"`
	Losses  []float64            `json:"losses"` // the mean of each epoch's steps
	// ValidationLosses has one after each whole epoch, if there are validation cases. The model is
	// that of the lowest.
	ValidationLosses []float64 `json:"validation_losses,omitempty"`
	ValidationCases  []int     `json:"validation_cases,omitempty"`
	Seconds          float64   `json:"seconds"`
	CoreSeconds      float64   `json:"core_seconds"`
	Devices          []string  `json:"devices,omitempty"` // that rank 0 has trained on
	// CompileSeconds is the time that rank 0 took to compile for GPUs and check them. It is no part of Seconds.
	CompileSeconds float64 `json:"compile_seconds,omitempty"`

	Config *configs.Config `json:"-"` // its Settings; set on reading
	State  *fno.State      `json:"-"`
}

// Contents says what a file holds besides the record.
type Contents bool

// A checkpoint has the optimiser's state too.
const (
	Weights    Contents = false
	Checkpoint Contents = true
)

// recordKey is the entry of a file's metadata that holds a Trained, as JSON.
const recordKey = "eddyline"

// parts is the flat arrays that a file holds, by the prefix of their tensors' names.
func (t *Trained) parts(contents Contents) map[string]*[]float32 {
	if contents == Weights {
		return map[string]*[]float32{"": &t.Model.Weights}
	}
	parts := map[string]*[]float32{"": &t.State.Weights, "adam.mean.": &t.State.Mean, "adam.variance.": &t.State.Variance}
	if t.ValidationLosses != nil {
		parts["best."] = &t.State.Best
	}
	return parts
}

// BestEpoch counts from 1. It needs validation losses.
func (t *Trained) BestEpoch() int { return 1 + floats.MinIdx(t.ValidationLosses) }

// LastLoss is that of the last epoch.
func (t *Trained) LastLoss() float64 { return t.Losses[len(t.Losses)-1] }

// File is what there is to write.
func (t *Trained) File(contents Contents) (tensors.File, error) {
	record, err := json.Marshal(t)
	if err != nil {
		return tensors.File{}, err
	}
	file := tensors.File{Tensors: map[string]tensors.Tensor{}, Metadata: map[string]string{recordKey: string(record)}}
	for _, tensor := range t.Model.Network.Tensors() {
		for prefix, flat := range t.parts(contents) {
			file.Tensors[prefix+tensor.Name] = tensors.Tensor{Shape: tensor.Shape, Values: tensor.Gather(*flat)}
		}
	}
	return file, nil
}

// Read loads a model or a checkpoint. If there is none, the error is an fs.ErrNotExist.
func Read(path string, contents Contents) (*Trained, error) {
	file, err := tensors.Read(path)
	if err != nil {
		return nil, err
	}
	t := &Trained{}
	if err := t.fill(file, contents); err != nil {
		return nil, fmt.Errorf("%s is not a whole Eddyline model: %w", path, err)
	}
	return t, nil
}

func (t *Trained) fill(file tensors.File, contents Contents) error {
	err := json.Unmarshal([]byte(file.Metadata[recordKey]), t)
	if err != nil || t.Model == nil {
		return errors.Join(errors.New("it does not describe its network"), err)
	}
	t.Config, err = configs.Parse("its settings", t.Settings)
	if err != nil {
		return err
	}
	network := t.Model.Network
	if err := network.Check(); err != nil {
		return err
	}
	t.State = &fno.State{Step: t.Steps}
	for prefix, flat := range t.parts(contents) {
		for _, tensor := range network.Tensors() {
			stored := file.Tensors[prefix+tensor.Name]
			if !slices.Equal(stored.Shape, tensor.Shape) {
				return fmt.Errorf("%s has the shape %v, not %v", prefix+tensor.Name, stored.Shape, tensor.Shape)
			}
			if *flat == nil { // only now, as a damaged record might ask for any size
				*flat = vector.Aligned[float32](network.Size())
			}
			for i, place := range tensor.Places() {
				(*flat)[place] = stored.Values[i]
			}
		}
	}
	if contents == Checkpoint {
		t.Model.Weights = t.State.Weights
	}
	if t.ValidationLosses != nil {
		t.State.BestLoss = t.ValidationLosses[t.BestEpoch()-1]
	}
	return nil
}
