package dataset

import (
	"errors"
	"fmt"

	"eddyline/io/dataset/internal/h5"
)

// Variable is an array of a prediction, along the cases and then the named axes.
type Variable struct {
	Name, Units string
	Axes        []string
	Single      bool // float32 holds it well enough
}

// Prediction is a file in the layout of statistics.h5 that a model's results are written to. Only
// one goroutine may write at a time.
type Prediction struct {
	*Statistics
	singles map[string]*h5.Array[float32]
	buffer  []float32
}

// CreatePrediction begins one. The parameters give the number of cases.
func (d Dataset) CreatePrediction(path string, parameters []Column, variables []Variable) *Prediction {
	p := &Prediction{Statistics: d.beginStatistics(path, parameters), singles: map[string]*h5.Array[float32]{}}
	for _, v := range variables {
		if v.Single {
			p.singles[v.Name] = h5.NewLabelled[float32](p.file, v.Name, v.Units, p.axesOf(v.Axes)...)
		} else {
			p.AddQuantity(v.Name, v.Units, v.Axes)
		}
	}
	return p
}

// WriteVariable stores a case's values. Those of a case that is never written are NaN.
func (p *Prediction) WriteVariable(name string, index int, values []float64) error {
	if array := p.singles[name]; array != nil {
		p.buffer = p.buffer[:0]
		for _, value := range values {
			p.buffer = append(p.buffer, float32(value))
		}
		array.Write(p.buffer, index)
	} else {
		p.WriteQuantity(name, index, values)
	}
	return p.file.Err()
}

// Foreign is an HDF5 file that any program may have written.
type Foreign struct {
	file   *h5.File
	arrays map[string]*h5.Array[float64]
}

// OpenForeign opens one to read. Only one goroutine may use it at a time.
func OpenForeign(path string) (*Foreign, error) {
	f := &Foreign{file: h5.Open(path), arrays: map[string]*h5.Array[float64]{}}
	if errors.Is(f.file.Err(), ErrDamaged) {
		return nil, fmt.Errorf("%s is not a whole HDF5 file", path)
	}
	return f, f.file.Err()
}

// Has reports whether the file has an array.
func (f *Foreign) Has(name string) bool { return f.file.Has(name) }

// List reads a whole array of one axis, or returns nil if there is none.
func (f *Foreign) List(name string) ([]float64, error) {
	if !f.Has(name) {
		return nil, nil
	}
	array := h5.OpenArray[float64](f.file, name, -1)
	values := make([]float64, array.Len())
	array.Read(values)
	return values, f.explain(name, "one axis")
}

// Cases is the length of the first of an array's three axes.
func (f *Foreign) Cases(name string, times, points int) (int, error) {
	if f.arrays[name] == nil {
		f.arrays[name] = h5.OpenArray[float64](f.file, name, -1, times, points)
	}
	return f.arrays[name].Len(), f.explain(name, fmt.Sprintf("the axes case, time (%d) and y (%d)", times, points))
}

// Profiles reads one case of such an array, after Cases.
func (f *Foreign) Profiles(dst []float64, name string, index int) error {
	f.arrays[name].Read(dst, index)
	return f.explain(name, "every case")
}

func (f *Foreign) explain(name, axes string) error {
	if f.file.Err() == nil {
		return nil
	}
	return fmt.Errorf("in %s, %s must be numbers with %s", f.file.Path, name, axes)
}

// Close ends the reading.
func (f *Foreign) Close() { f.file.Discard() }
