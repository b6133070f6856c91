package jobs

import (
	"errors"
	"fmt"
	"io/fs"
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
	learnt     []surrogate.Case // the training cases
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
	if err := j.World.OnLeader(e.prepare); err != nil {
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
	rows, leftOut := splitLeftOut(rows)
	for _, text := range firstFew(leftOut, "references are invalid") {
		j.Progress.Note(text)
	}

	var metrics *Metrics
	err = j.World.OnLeader(func() (err error) {
		if metrics, err = e.measure(rows); err != nil {
			return err
		}
		metrics.LeftOut = leftOut
		return e.write(metrics, rows)
	})
	if err != nil {
		return nil, err
	}
	return metrics, nil
}

func (e *evaluation) prepare() error {
	if err := e.checkNames(metricsFile, errorsFile); err != nil {
		return err
	}
	return e.enterDirectory(configs.AllSections)
}

// write refuses if another job has meanwhile replaced the model, as the metrics would pass for that one's.
func (e *evaluation) write(metrics *Metrics, rows []row) error {
	now, err := readTrained(e.path(modelFile), false)
	if err != nil {
		return err
	}
	if !slices.Equal(now.Model.Weights, e.trained.Model.Weights) {
		return fmt.Errorf("another job has replaced %s while it was evaluated: evaluate again", e.path(modelFile))
	}
	if err := e.writeErrors(rows); err != nil {
		return err
	}
	if err := metrics.write(e.path(metricsFile)); err != nil {
		return err
	}
	return e.recordConfig(configs.AllSections)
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
	e.learnt = e.trainingCases()
	kind, settings := e.trained.Model.Kind, e.Settings.Evaluation
	if settings.Converged > 0 && kind != surrogate.Diffusion && (kind != surrogate.Hybrid || settings.Sampled > 0) {
		indices := e.heldOut
		if kind == surrogate.Realization { // its one case is judged on other realizations
			indices = e.training
		}
		for _, index := range indices[:min(len(indices), settings.Cases)] {
			e.converged = append(e.converged, e.caseOf(index))
		}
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
	find := e.cases.Index()
	for n := e.Settings.Sweep.Halton + 1; len(e.between) < e.Settings.Evaluation.Between && len(ranges) > 0; n++ {
		point := configs.Halton(n, ranges, e.learnt[0].Parameters)
		if _, inSweep := find(point); !inSweep {
			e.between = append(e.between, e.caseAt(point, e.cases.Len()+len(e.between)))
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
		if c.Unfit().Status != solver.Valid {
			continue
		}
		all = append(all, e.convergedEnsemble(c))
		if e.trained.Model.Kind == surrogate.Hybrid {
			all = append(all, e.sampledEnsemble(c))
		}
	}
	if all == nil {
		return nil
	}
	sums, err := parallel.FromLeader(e.World.Group, func() (dataset.Inventory, error) {
		if err := e.references.Prepare(); err != nil {
			return nil, err
		}
		return e.references.Inventory()
	})
	if err != nil {
		return err
	}
	_, err = e.produce("reference", e.references, stock{Sums: sums}, len(all), func(i int) ensemble { return all[i] })
	return err
}

// reference is an ensemble that was made to judge the model by.
type reference struct {
	surrogate.Moments
	eddies  float64      // a realization
	seconds float64      // of one core
	fault   solver.Fault // if it is invalid, the rest is not set
}

func (e *evaluation) reference(r ensemble) (ref reference, err error) {
	if ref.fault = r.plan.Unfit(); ref.fault.Status != solver.Valid {
		return ref, nil
	}
	sums, id := r.plan.NewSums(nil), r.stream.ID()
	header, err := readSums(e.references, r.plan, id, r.realizations, sums)
	if err != nil {
		return ref, dataset.SetAside(e.references.SumsPath(id, r.realizations), err)
	}
	if r.advancer != nil && sums.Count(solver.Overflows) > 0 {
		return ref, fmt.Errorf("the ensemble of %v diverged", r.plan.Flow)
	}
	if r.advancer == nil { // a hybrid's own ensemble is judged by its errors
		ref.fault = sums.Unfit()
	}
	ref.Set(sums)
	ref.eddies, ref.seconds = float64(sums.Count(solver.Eddies))/float64(r.realizations), header.Seconds
	return ref, nil
}

// runTrials does this rank's share of the trials.
func (e *evaluation) runTrials(trials []trial) ([]row, error) {
	rank, size := e.World.Rank(), e.World.Size()
	results := make([][]row, (len(trials)+size-1-rank)/size)
	operators := e.trained.Model.NewOperators(min(e.World.Threads, len(results)), nil)
	e.Progress.Update("evaluate", 0, "")
	err := threads.Each(len(results), len(operators), func(thread, i int) (err error) {
		if err := e.stopped(); err != nil {
			return err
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
