package jobs

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"eddyline/configs"
	"eddyline/internal/threads"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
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
}

// Predict writes a model's prediction, on the threads of rank 0, and returns the number of cases.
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

// isPrediction reports whether a file is one that Predict wrote, and could write again.
func isPrediction(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 200))
	return strings.HasPrefix(string(start), "case,") && strings.Contains(string(start), ",time,y,u_mean,") || dataset.HasNote(path, "model")
}

func (s Session) newForecast(p Prediction) (*forecast, error) {
	trained, err := readTrained(p.Model, false)
	if err != nil {
		return nil, err
	}
	model := trained.Model
	if model.Kind == surrogate.Diffusion {
		return nil, usagef("a model of kind diffusion can only follow recorded eddies, which evaluate does: train a hybrid to predict")
	}
	settings, err := configs.Parse(p.Model, trained.settings.TOML(configs.DataSections, false), p.Overrides...)
	if err != nil {
		return nil, Usage(err)
	}
	free := append(settings.SweepKeys(), "ensemble.realizations", "ensemble.seed", "ensemble.keep")
	if found := settings.Differences(trained.settings, configs.DataSections, free...); found != nil {
		return nil, usagef("the model knows one domain and one physics: its %s", strings.Join(found, "; "))
	}
	job, err := s.newJob(Request{}, settings)
	if err != nil {
		return nil, err
	}
	f := &forecast{job, model, p.Times}
	if err := errors.Join(f.checkParameters(p.Extrapolate), f.checkTimes(p.Extrapolate), model.Fits(f.caseOf(0))); err != nil {
		return nil, Usage(err)
	}
	if f.times != nil {
		f.dataset.Times = f.times
	}
	return f, nil
}

func (f *forecast) checkParameters(extrapolate bool) error {
	for _, parameter := range f.Settings.Parameters() {
		varied := slices.IndexFunc(f.model.Ranges, func(r surrogate.Range) bool { return r.Name == parameter.Name })
		for _, point := range f.points {
			value := point[parameter.Name]
			if varied < 0 {
				if fixed := f.model.Fixed[parameter.Name]; fmt.Sprint(value) != fixed {
					return fmt.Errorf("the model was trained at %s = %s only, and knows nothing of %g", parameter.Key, fixed, value)
				}
			} else if r := f.model.Ranges[varied]; (value < r.Low || value > r.High) && !extrapolate {
				return fmt.Errorf("%s = %g is outside the training range, %g to %g: --extrapolate predicts it all the same",
					parameter.Key, value, r.Low, r.High)
			}
		}
	}
	return nil
}

func (f *forecast) checkTimes(extrapolate bool) error {
	if f.times != nil && f.model.Kind != surrogate.Statistics {
		return errors.New("--time needs a model of kind statistics: the others step from snapshot to snapshot")
	}
	first, end := f.dataset.Times[1], f.Settings.Time.End
	for _, time := range f.times {
		if !(time >= 0) || math.IsInf(time, 0) {
			return fmt.Errorf("--time must be finite and not negative, not %g", time)
		} else if (time > 0 && time < first*(1-1e-9) || time > end) && !extrapolate {
			return fmt.Errorf("--time %g is outside the training range, %g to %g s: --extrapolate predicts it all the same", time, first, end)
		}
	}
	return nil
}

// each predicts all cases, a few at a time on all threads, and gives them to use in order.
func (f *forecast) each(use func(index int, m surrogate.Moments) error) error {
	operators := make([]*surrogate.Operator, f.World.Threads)
	for i := range operators {
		operators[i] = f.model.NewOperator()
	}
	group := len(operators) * max(1, 200/len(f.dataset.Times))
	results := make([]surrogate.Moments, group)
	for first := 0; first < len(f.points); first += group {
		count, workers := min(group, len(f.points)-first), len(operators)
		if f.model.Kind == surrogate.Hybrid { // its threads share a case's realizations instead
			workers = 1
		}
		err := threads.Each(count, workers, func(thread, i int) (err error) {
			results[i], err = f.predict(operators, thread, first+i)
			return err
		})
		for i := 0; i < count && err == nil; i++ {
			err = use(first+i, results[i])
		}
		if err != nil {
			return err
		}
		f.Progress.Update("predict", float64(first+count)/float64(len(f.points)), "")
	}
	return nil
}

var errInterrupted = errors.New("interrupted: nothing was written")

func (f *forecast) predict(operators []*surrogate.Operator, thread, index int) (m surrogate.Moments, err error) {
	switch c := f.caseOf(index); {
	case f.Stop.Load():
		return m, errInterrupted
	case f.model.Kind == surrogate.Hybrid:
		return f.sample(operators, c)
	case f.times != nil:
		m = operators[thread].Statistics(c, f.times)
		return m, f.checkFinite(m.Mean, c)
	default:
		m = operators[thread].Predict(c)
		return m, f.checkFinite(m.Mean, c)
	}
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
		return nil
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

func (f *forecast) hasRMS() bool {
	return f.model.Kind == surrogate.Statistics || f.model.Kind == surrogate.Hybrid
}

func (f *forecast) writeHDF5(p Prediction) error {
	file := dataset.CreateStatistics(p.Out, f.dataset.Provenance, f.dataset.Grid, f.columns(), f.hasRMS())
	defer file.Discard()
	file.Note("model", fmt.Sprintf("predicted by %s, of kind %s", filepath.Base(p.Model), f.model.Kind))
	if err := f.each(func(index int, m surrogate.Moments) error { return file.Write(index, m.Mean.Fields, m.RMS.Fields) }); err != nil {
		return err
	}
	return file.Close()
}

// writeCSV writes a row for each case, time and node. Every cell is a number, so none needs quotes.
func (f *forecast) writeCSV(p Prediction) error {
	heading := append(f.caseColumns(0, nil), "time", "y")
	for _, suffix := range map[bool][]string{false: {"_mean"}, true: {"_mean", "_rms"}}[f.hasRMS()] {
		for _, field := range f.dataset.Fields {
			heading = append(heading, field+suffix)
		}
	}
	var ys []string
	for _, y := range f.dataset.Y {
		ys = append(ys, strconv.FormatFloat(y, 'g', 12, 64))
	}
	return atomicfile.Write(p.Out, func(w io.Writer) error {
		text := []byte(strings.Join(heading, ",") + "\n")
		return f.each(func(index int, m surrogate.Moments) error {
			columns, first := slices.Concat(m.Mean.Fields, m.RMS.Fields), strings.Join(f.caseColumns(index, f.points[index]), ",")
			for i, time := range f.dataset.Times {
				start := fmt.Sprintf("%s,%.12g,", first, time)
				for j, y := range ys {
					text = append(append(text, start...), y...)
					for _, column := range columns {
						text = strconv.AppendFloat(append(text, ','), float64(float32(column[i*len(ys)+j])), 'g', -1, 32)
					}
					text = append(text, '\n')
				}
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
			return nil
		})
	})
}
