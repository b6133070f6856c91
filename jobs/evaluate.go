package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"eddyline/configs"
	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/parallel"
	"eddyline/solver"
	"eddyline/surrogate"
)

// evaluation is a model beside the data that it is judged on.
type evaluation struct {
	*Job
	*archive
	trained    *Trained
	references dataset.Dataset
	converged  []surrogate.Case // the held-out cases that have a reference ensemble
	between    []surrogate.Case
}

// Evaluate measures the model's errors and costs, and writes metrics.json and errors.csv. Rank 0
// returns the metrics.
func (j *Job) Evaluate() (*Metrics, error) {
	if j.Settings.Surrogate.Kind == "" {
		return nil, errNoSurrogate
	}
	e := &evaluation{Job: j, references: j.dataset}
	e.references.Dir = filepath.Join(j.Out, "reference")
	err := e.open()
	defer e.close()
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	if err := j.World.OnLeader(j.recordConfig); err != nil {
		return nil, err
	}
	if err := e.produceReferences(); err != nil {
		return nil, err
	}
	rows, err := e.runTrials(e.trials())
	if err = j.World.Agree(err); err != nil {
		return nil, err
	}
	rows = parallel.Gather(j.World.Group, rows)

	var metrics *Metrics
	err = j.World.OnLeader(func() (err error) {
		if metrics, err = e.measure(rows); err != nil {
			return err
		} else if err := e.writeErrors(rows); err != nil {
			return err
		}
		return metrics.write(j.path(metricsFile))
	})
	if err != nil {
		return nil, err
	}
	return metrics, nil
}

func (e *evaluation) open() (err error) {
	if e.archive, err = e.openArchive(e.Settings.NeedsRealizations()); err != nil {
		return err
	}
	if e.trained, err = readTrained(e.path(modelFile), false); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no model: run eddyline train first", e.Out)
	} else if err != nil {
		return err
	}
	if err := e.staleness(modelFile, e.trained, e.digest()); err != nil {
		return err
	}
	kind, settings := e.trained.Model.Kind, e.Settings.Evaluation
	if settings.Converged > 0 && kind != surrogate.Diffusion && (kind != surrogate.Hybrid || settings.Sampled > 0) {
		e.converged = e.heldOut
		if kind == surrogate.Realization { // its one case is judged on other realizations
			e.converged = e.training
		}
		e.converged = e.converged[:min(len(e.converged), settings.Cases)]
	}
	if settings.Converged > 0 && (kind == surrogate.Mean || kind == surrogate.Statistics) {
		e.scatterBetween()
	}
	return nil
}

// scatterBetween picks cases within the training range that are not of the sweep.
func (e *evaluation) scatterBetween() {
	ranges := map[string]configs.Sweep{}
	for _, r := range e.trained.Model.Ranges {
		ranges[r.Name] = configs.Sweep{From: r.Low, To: r.High, Log: r.Low > 0}
	}
	// A sweep that is a Halton sample has used the first points of the sequence.
	for n := e.Settings.Sweep.Halton + 1; len(e.between) < e.Settings.Evaluation.Between && len(ranges) > 0; n++ {
		point := configs.Halton(n, ranges, e.training[0].Parameters)
		if !slices.ContainsFunc(e.points, func(p configs.Point) bool { return maps.Equal(p, point) }) {
			e.between = append(e.between, e.caseAt(point, len(e.points)+len(e.between)))
		}
	}
}

// convergedEnsemble shares no realization with any training data.
func (e *evaluation) convergedEnsemble(c surrogate.Case) ensemble {
	count := e.Settings.Evaluation.Converged
	return ensemble{plan: c.Plan, stream: c.Stream(0).Branch(fmt.Sprint("converged ", solver.SamplerVersion, count)), realizations: count}
}

// sampledEnsemble is made by the hybrid itself. Its stream is named after the weights, so that
// another model's sums are never taken for this one's.
func (e *evaluation) sampledEnsemble(c surrogate.Case) ensemble {
	count, model := e.Settings.Evaluation.Sampled, e.trained.Model
	return ensemble{
		plan: c.Plan, stream: c.Stream(0).Branch(fmt.Sprint("sampled ", solver.SamplerVersion, count, model.Weights)), realizations: count,
		advancer: func() solver.Advancer { return model.NewOperator().Advancer(c) },
	}
}

// produceReferences computes the reference ensembles as a dataset of their own, so that they are
// shared among ranks, resumed and reused like any other.
func (e *evaluation) produceReferences() error {
	var all []ensemble
	for _, c := range slices.Concat(e.converged, e.between) {
		if all = append(all, e.convergedEnsemble(c)); e.trained.Model.Kind == surrogate.Hybrid {
			all = append(all, e.sampledEnsemble(c))
		}
	}
	if all == nil {
		return nil
	}
	if err := e.World.OnLeader(e.references.Prepare); err != nil {
		return err
	}
	_, err := e.produce("reference", e.references, dataset.Catalog{}, len(all), func(i int) ensemble { return all[i] })
	return err
}

// reference reads a reference ensemble's statistics, its eddies a realization, and its core seconds.
func (e *evaluation) reference(r ensemble) (m surrogate.Moments, eddies, seconds float64, err error) {
	sums := r.plan.NewSums(nil)
	header, err := e.references.ReadSums(r.stream.ID(), sums.Values)
	if err == nil && sums.Count(solver.Overflows) > 0 {
		err = fmt.Errorf("the ensemble of %v diverged", r.plan.Flow)
	}
	m.Set(sums)
	return m, float64(sums.Count(solver.Eddies)) / float64(r.realizations), header.Seconds, dataset.SetAside(e.references.SumsPath(r.stream.ID()), err)
}

// runTrials does this rank's share of the trials.
func (e *evaluation) runTrials(trials []trial) ([]row, error) {
	rank, size := e.World.Rank(), e.World.Size()
	results := make([][]row, (len(trials)+size-1-rank)/size)
	operators := e.trained.Model.NewOperators(min(e.World.Threads, len(results)), nil)
	err := threads.Each(len(results), len(operators), func(thread, i int) (err error) {
		if e.Stop.Load() {
			return ErrStopped
		}
		results[i], err = trials[i*size+rank](operators[thread])
		for k := range results[i] {
			results[i][k].Trial = i*size + rank
		}
		e.Progress.Update("evaluate", float64(i+1)/float64(len(results)), "")
		return err
	})
	return slices.Concat(results...), err
}
