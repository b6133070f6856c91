package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"eddyline/internal/files"
	"eddyline/internal/threads"
	"eddyline/io/atomicfile"
	"eddyline/solver"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// Prediction is a request for a model's statistics.
type Prediction struct {
	Model       string
	Overrides   []string  // of the settings that the model was trained with
	Times       []float64 // in s; none for the snapshots
	Out         string    // a .h5 or .csv file
	Extrapolate bool
	Overwrite   bool
}

// forecast is a prediction whose request has been checked.
type forecast struct {
	*Job
	model *surrogate.Model
	times []float64
	on    *fno.Device

	verdicts verdicts
	statuses []int // of the cases predicted so far
	faults   faultList
}

// Predict writes a model's prediction, on the threads or the GPU of rank 0, and returns the number
// of cases written. If some are invalid, but not all, it writes the others and its error names them.
func (s Session) Predict(p Prediction) (cases int, err error) {
	err = s.World.OnLeader(func() error {
		write, known := map[string]func(*forecast, Prediction) error{
			".h5": (*forecast).writeHDF5, ".csv": (*forecast).writeCSV,
		}[strings.ToLower(filepath.Ext(p.Out))]
		if !known {
			return usagef("--out must name a file that ends in .h5 or .csv")
		} else if files.Exists(p.Out) && !p.Overwrite && !isPrediction(p.Out) {
			return usagef("%s exists and is not a prediction: choose another name, or replace it with --overwrite", p.Out)
		}
		f, err := s.newForecast(p)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(p.Out), 0o777); err != nil {
			return atomicfile.Explain(p.Out, err)
		}
		if err := write(f, p); err != nil {
			return err
		}
		cases = f.cases.Len()
		if f.faults.count > 0 {
			return fmt.Errorf("%w\nthe other cases are predicted; an invalid one is NaN in %s", f.faults.err(), p.Out)
		}
		return nil
	})
	return cases, err
}

// chooseDevice leaves a workstation's GPU alone unless the CPU would take longer than starting it.
func (f *forecast) chooseDevice() (*fno.Device, error) {
	const leastFlops = 3e11 // for each thread: a few seconds
	network, evaluations := f.model.Network, float64(f.cases.Len()*len(f.dataset.Times))
	// A hybrid's eddies are sampled on the host, between any two evaluations.
	if !f.model.Kind.NeedsEddies() && evaluations*network.Flops() > leastFlops*float64(f.World.Threads) {
		if gpu, err := f.workstationGPU(network, nil); gpu != nil || err != nil {
			return gpu, err
		}
	}
	return f.device("predict", network)
}

// operators returns one for each thread or, for a device, enough to fill its batches.
func (f *forecast) operators() []*surrogate.Operator {
	const forDevice = 64
	switch {
	case f.on == nil:
		return f.model.NewOperators(f.World.Threads, nil)
	case f.model.Kind == surrogate.Hybrid:
		return f.model.NewOperators(min(forDevice, f.Settings.Ensemble.Realizations), f.on)
	}
	return f.model.NewOperators(min(forDevice, f.cases.Len()), f.on)
}

// each predicts all cases with all operators, and gives them to use in order. While one case is in
// use, the other operators go on predicting.
func (f *forecast) each(use func(index int, m surrogate.Moments) error) error {
	f.Progress.Update("predict", 0, "")
	operators := f.operators()
	workers := len(operators)
	if f.model.Kind == surrogate.Hybrid { // they share a case's realizations instead
		workers = 1
	}
	turns := make([]chan struct{}, f.cases.Len()+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	err := threads.Each(f.cases.Len(), workers, func(thread, index int) error {
		defer close(turns[index+1])
		moments, fault, err := f.predict(operators, thread, index)
		<-turns[index]
		if err != nil {
			return err
		}
		f.statuses = append(f.statuses, int(fault.Status))
		if fault.Status != solver.Valid {
			f.faults.add(func() string { return f.describeFault(index, fault) })
			moments = f.noMoments(index)
		}
		f.Progress.Update("predict", float64(index+1)/float64(f.cases.Len()), "")
		return use(index, moments)
	})
	if err == nil && f.faults.count == f.cases.Len() {
		return fmt.Errorf("%w\nnothing was written", f.faults.err())
	}
	return err
}

// noMoments is what an invalid case has.
func (f *forecast) noMoments(index int) surrogate.Moments {
	m := surrogate.NewMoments(f.caseOf(index).Case, len(f.dataset.Times))
	fillWithNaN(slices.Concat(m.Mean.Fields, m.RMS.Fields))
	if !f.hasRMS() {
		m.RMS = surrogate.Trajectory{}
	}
	return m
}

var errInterrupted = errors.New("interrupted: nothing was written")

func (f *forecast) predict(operators []*surrogate.Operator, thread, index int) (m surrogate.Moments, fault solver.Fault, err error) {
	c := f.caseOf(index)
	fault = f.judgeCase(c)
	switch {
	case f.Stop.Load():
		return m, fault, errInterrupted
	case fault.Status != solver.Valid:
		return m, fault, nil
	case f.model.Kind == surrogate.Hybrid:
		return f.sample(operators, c)
	case f.times != nil:
		m = operators[thread].Statistics(c, f.times)
	default:
		m = operators[thread].Predict(c)
	}
	return m, fault, cmp.Or(operators[thread].Err(), f.checkFinite(m.Mean, c))
}

// sample makes an ensemble with a hybrid's own eddies.
func (f *forecast) sample(operators []*surrogate.Operator, c surrogate.Case) (m surrogate.Moments, fault solver.Fault, err error) {
	runners, sums := make([]*solver.Runner, len(operators)), make([]*solver.Sums, len(operators))
	for i, o := range operators {
		runners[i], sums[i] = c.NewRunner(o.Advancer(c)), c.NewSums(nil)
	}
	stream := f.streamOf(c.Case).Branch("hybrid")
	err = threads.Each(f.Settings.Ensemble.Realizations, len(runners), func(thread, index int) error {
		if f.Stop.Load() {
			return errInterrupted
		}
		sums[thread].Finish(runners[thread].Realize(stream, index, sums[thread].Observe))
		return operators[thread].Err()
	})
	sums[0].Absorb(sums[1:]...)
	m.Set(sums[0])
	return m, sums[0].Unfit(), err
}
