package jobs

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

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
}

// Predict writes a model's prediction, on the threads or the GPU of rank 0, and returns the number of cases.
func (s Session) Predict(p Prediction) (cases int, err error) {
	err = s.World.OnLeader(func() error {
		write, known := map[string]func(*forecast, Prediction) error{
			".h5": (*forecast).writeHDF5, ".csv": (*forecast).writeCSV,
		}[strings.ToLower(filepath.Ext(p.Out))]
		if !known {
			return usagef("--out must name a file that ends in .h5 or .csv")
		} else if fileExists(p.Out) && !p.Overwrite && !isPrediction(p.Out) {
			return usagef("%s exists and is not a prediction: choose another name, or replace it with --overwrite", p.Out)
		}
		f, err := s.newForecast(p)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(p.Out), 0o777); err != nil {
			return atomicfile.Explain(p.Out, err)
		}
		cases = len(f.points)
		return write(f, p)
	})
	return cases, err
}

// chooseDevice leaves a workstation's GPU alone unless the CPU would take longer than starting it.
func (f *forecast) chooseDevice() (*fno.Device, error) {
	const leastFlops = 3e11 // for each thread: a few seconds
	network, evaluations := f.model.Network, float64(len(f.points)*len(f.dataset.Times))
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
	return f.model.NewOperators(min(forDevice, len(f.points)), f.on)
}

// each predicts all cases with all operators, and gives them to use in order. While one case is in
// use, the other operators go on predicting.
func (f *forecast) each(use func(index int, m surrogate.Moments) error) error {
	operators := f.operators()
	workers := len(operators)
	if f.model.Kind == surrogate.Hybrid { // they share a case's realizations instead
		workers = 1
	}
	turns := make([]chan struct{}, len(f.points)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return threads.Each(len(f.points), workers, func(thread, index int) error {
		defer close(turns[index+1])
		moments, err := f.predict(operators, thread, index)
		if <-turns[index]; err != nil {
			return err
		}
		f.Progress.Update("predict", float64(index+1)/float64(len(f.points)), "")
		return use(index, moments)
	})
}

var errInterrupted = errors.New("interrupted: nothing was written")

func (f *forecast) predict(operators []*surrogate.Operator, thread, index int) (m surrogate.Moments, err error) {
	c := f.caseOf(index)
	switch {
	case f.Stop.Load():
		return m, errInterrupted
	case f.model.Kind == surrogate.Hybrid:
		return f.sample(operators, c)
	case f.times != nil:
		m = operators[thread].Statistics(c, f.times)
	default:
		m = operators[thread].Predict(c)
	}
	return m, cmp.Or(operators[thread].Err(), f.checkFinite(m.Mean, c))
}

// sample makes an ensemble with a hybrid's own eddies.
func (f *forecast) sample(operators []*surrogate.Operator, c surrogate.Case) (m surrogate.Moments, err error) {
	runners, sums := make([]*solver.Runner, len(operators)), make([]*solver.Sums, len(operators))
	for i, o := range operators {
		runners[i], sums[i] = c.NewRunner(o.Advancer(c)), c.NewSums(nil)
	}
	stream := f.stream(c.Index).Branch("hybrid")
	err = threads.Each(f.Settings.Ensemble.Realizations, len(runners), func(thread, index int) error {
		if f.Stop.Load() {
			return errInterrupted
		}
		sums[thread].Finish(runners[thread].Realize(stream, index, sums[thread].Observe))
		return operators[thread].Err()
	})
	sums[0].Absorb(sums[1:]...)
	for _, fault := range []solver.Fault{c.Unfit(), sums[0].Unfit()} {
		if err == nil && fault.Status != solver.Valid {
			err = errors.New(f.describeFault(c.Index, fault))
		}
	}
	m.Set(sums[0])
	return m, err
}
