// Package predictions reads what any program has predicted of a dataset, in the layout that predict
// writes: as HDF5, or as CSV. It may have only some of the cases, times and fields, and another y.
package predictions

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"eddyline/io/dataset"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// source is a file's arrays, whatever its format.
type source interface {
	Has(name string) bool
	// List is a coordinate or a parameter, and nil if there is none of that name.
	List(name string) ([]float64, error)
	// Cases checks an array along [case, time, y], and Profiles then reads one case of it.
	Cases(name string, times, points int) (int, error)
	Profiles(dst []float64, name string, index int) error
	Close()
}

// File is predictions of a dataset.
type File struct {
	source
	Cases []int // the index in the dataset of each of its own

	grid     dataset.Grid
	times, y []float64 // its own
}

// Open matches a file to a dataset with that grid, whose cases have those parameters.
func Open(path string, grid dataset.Grid, parameters []dataset.Column) (*File, error) {
	f := &File{grid: grid}
	var err error
	if strings.EqualFold(filepath.Ext(path), ".csv") {
		timeName, _ := grid.TimeAxis()
		f.source, err = readCSV(path, timeName, parameters)
	} else {
		f.source, err = dataset.OpenForeign(path)
	}
	if err != nil {
		return nil, err
	}
	if err := f.match(parameters); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// isSame allows for a number that has been through float32, or been written with six digits.
func isSame(a, b float64) bool { return a == b || math.Abs(a/b-1) <= 6e-6 }

func (f *File) match(parameters []dataset.Column) (err error) {
	if !f.Has("u_mean") {
		return errors.New("it has no u_mean")
	}
	timeName, _ := f.grid.TimeAxis()
	if f.times, err = f.listOr(timeName, f.grid.Times); err != nil {
		return err
	}
	if f.y, err = f.listOr("y", f.grid.Y); err != nil {
		return err
	}
	first, last, end := f.y[0], f.y[len(f.y)-1], f.grid.Y[len(f.grid.Y)-1]
	if !slices.IsSorted(f.y) || !isSame(first, -end) || !isSame(last, end) {
		return fmt.Errorf("its y must rise from %g to %g as the dataset's does, and runs from %g to %g",
			-end, end, first, last)
	}
	count, err := f.source.Cases("u_mean", len(f.times), len(f.y))
	if err != nil {
		return err
	}
	return f.matchCases(count, parameters)
}

func (f *File) listOr(name string, otherwise []float64) ([]float64, error) {
	values, err := f.List(name)
	if len(values) == 0 {
		values = otherwise
	}
	return values, err
}

// matchCases goes by the parameters that the file gives. Where those leave a choice, it goes by the
// file's array case or, if that has every case, by their order.
func (f *File) matchCases(count int, parameters []dataset.Column) error {
	all, given := len(parameters[0].Values), map[string][]float64{}
	namesEachCase := true
	for _, column := range append([]dataset.Column{{Name: "case"}}, parameters...) {
		values, err := f.List(column.Name)
		if err != nil {
			return err
		}
		if values != nil && len(values) != count {
			return fmt.Errorf("its %s has %d values for %d cases", column.Name, len(values), count)
		}
		given[column.Name] = values
		isSwept := column.Values != nil && slices.Min(column.Values) < slices.Max(column.Values)
		namesEachCase = namesEachCase && (values != nil || !isSwept)
	}
	if !namesEachCase && given["case"] == nil && count != all {
		return fmt.Errorf("it has %d of the %d cases, and neither their parameters nor an array case", count, all)
	}

	isTaken := make([]bool, all)
	for i := range count {
		index, candidates := i%all, all // the search starts where a file in the dataset's order has it
		if !namesEachCase {
			candidates = 1
			if given["case"] != nil {
				index = int(given["case"][i])
			}
		}
		differs := func(p dataset.Column) bool { return given[p.Name] != nil && !isSame(given[p.Name][i], p.Values[index]) }
		for ; candidates > 0; candidates-- {
			if index >= 0 && index < all && !isTaken[index] && !slices.ContainsFunc(parameters, differs) {
				break
			}
			index = (index + 1) % all
		}
		if candidates == 0 {
			return fmt.Errorf("its case %d is not one of the dataset's, or repeats one", i)
		}
		isTaken[index] = true
		f.Cases = append(f.Cases, index)
	}
	return nil
}

// Read sets dst, along the dataset's [time, y], to an array of one of the file's cases. What the
// file lacks is NaN.
func (f *File) Read(dst []float64, name string, i int) error {
	statistics.FillNaN(dst)
	if !f.Has(name) {
		return nil
	}
	values := make([]float64, len(f.times)*len(f.y))
	if _, err := f.source.Cases(name, len(f.times), len(f.y)); err != nil {
		return err
	}
	if err := f.Profiles(values, name, i); err != nil {
		return err
	}
	for snapshot, time := range f.grid.Times {
		own := slices.IndexFunc(f.times, func(t float64) bool { return isSame(t, time) })
		if own < 0 {
			continue
		}
		profile := model.Curve{Y: f.y, Values: values[own*len(f.y):][:len(f.y)]}
		for j, y := range f.grid.Y {
			dst[snapshot*len(f.grid.Y)+j] = profile.At(y)
		}
	}
	return nil
}
