package jobs

import (
	"errors"
	"math"
	"os"
	"time"

	"eddyline/configs"
	"eddyline/io/atomicfile"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// pilot is a short trial of one corner of the sweep.
type pilot struct {
	point           configs.Point
	seconds, eddies float64 // a realization
	fault           solver.Fault
}

// pilotTime is how long each measurement goes on, unless one repeat takes longer.
const pilotTime = 150 * time.Millisecond

// timeEach returns the mean seconds of work, repeated for about pilotTime.
func timeEach(work func(repeat int)) float64 {
	start, repeats := time.Now(), 0
	for ; repeats == 0 || time.Since(start) < pilotTime; repeats++ {
		work(repeats)
	}
	return time.Since(start).Seconds() / float64(repeats)
}

func (j *Job) runPilots() (pilots []pilot, err error) {
	corners := j.Settings.Corners()
	for i, point := range corners {
		plan, err := solver.NewPlan(physics(j.Settings, point))
		if err != nil {
			return nil, usagef("the corner %s: %w", j.Settings.Describe(point), err)
		} else if j.Stop.Load() {
			return nil, errInterrupted
		}
		runner, sums, p := plan.NewRunner(plan.Euler()), plan.NewSums(nil), pilot{point: point, fault: plan.Unfit()}
		p.seconds = timeEach(func(index int) { sums.Finish(runner.Realize(plan.Stream(0).Branch("pilot"), index, sums.Observe)) })
		p.eddies = float64(sums.Count(solver.Eddies)) / float64(sums.Count(solver.Realizations))
		if p.fault.Status == solver.Valid {
			p.fault = sums.Unfit()
		}
		pilots = append(pilots, p)
		j.Progress.Update("pilot", float64(i+1)/float64(len(corners)), "")
	}
	return pilots, nil
}

// estimate gives a case's seconds and eddies a realization. Both follow power laws, so it
// interpolates their logarithms between the corners.
func (j *Job) estimate(pilots []pilot, point configs.Point) (seconds, eddies float64) {
	low, high := pilots[0].point, pilots[len(pilots)-1].point
	var fractions []float64
	for _, p := range j.Settings.Swept() {
		x, from, to := point[p.Name], low[p.Name], high[p.Name]
		switch {
		case x == to:
			fractions = append(fractions, 1)
		case from > 0:
			fractions = append(fractions, math.Log(x/from)/math.Log(to/from))
		default:
			fractions = append(fractions, x/to)
		}
	}
	for corner, p := range pilots {
		weight := 1.0
		for k, fraction := range fractions {
			weight *= []float64{1 - fraction, fraction}[corner>>k&1]
		}
		seconds, eddies = seconds+weight*math.Log(p.seconds), eddies+weight*math.Log1p(p.eddies)
	}
	return math.Exp(seconds), math.Expm1(eddies)
}

// pilotFiles times, in a scratch directory on the run's disk, what a case and a kept realization
// cost besides the solver.
func (j *Job) pilotFiles() (perCase, perKept float64, err error) {
	scratch := j.dataset
	if scratch.Dir, err = os.MkdirTemp(existingParent(j.Out), ".pilot"); err != nil {
		return 0, 0, atomicfile.Explain(j.Out, err)
	}
	defer func() { _ = os.RemoveAll(scratch.Dir) }()
	err = scratch.Prepare()

	plan := j.caseOf(0).Plan
	sums, kept := plan.NewSums(nil), scratch.NewRealization()
	sums.Finish(plan.NewRunner(plan.Euler()).Realize(plan.Stream(0), 0, sums.Observe))
	var moments surrogate.Moments
	perCase = timeEach(func(int) {
		writeErr := scratch.WriteSums(0, dataset.Header{}, sums.Values)
		_, readErr := scratch.ReadSums(0, plan.NewSums(sums).Values)
		moments.Set(sums)
		file := dataset.CreateStatistics(scratch.StatisticsPath(), scratch.Provenance, scratch.Grid, []dataset.Column{{Name: "x", Values: []float64{0}}}, true)
		_ = file.Write(0, moments.Mean.Fields, moments.RMS.Fields) // Close has its error
		err = errors.Join(err, writeErr, readErr, file.Close())
	})
	rows := max(1, (32<<20)/(4*len(kept.Fields)*len(kept.Fields[0])))
	perKept = timeEach(func(int) {
		shard := scratch.CreateShard()
		for row := shard.Reserve(0, 0, rows); row < rows; row++ {
			_ = shard.Write(row, kept)
		}
		err = errors.Join(err, shard.Close())
	}) / float64(rows)
	return perCase, perKept, err
}

// decay stands in for data when timing a network: the initial profile, fading with time.
type decay struct{ *solver.Plan }

func (d decay) Profile(dst []float64, at surrogate.Address) error {
	for j, u := range d.Initial()[0] {
		dst[j] = u / float64(1+at.Snapshot)
	}
	return nil
}

// networkPilot is what a surrogate costs on one core.
type networkPilot struct {
	model              *surrogate.Model
	samples            int // an epoch
	perSample, forward float64
}

func (j *Job) pilotNetwork() (p networkPilot, err error) {
	first := j.caseOf(0)
	var cases []surrogate.Case
	for index, held := range j.Settings.HeldOut(j.points) {
		if !held {
			cases = append(cases, surrogate.Case{Plan: first.Plan, Parameters: j.points[index]})
		}
	}
	if p.model, err = j.newModel(cases); err != nil {
		return p, err
	}
	trainer, err := j.newTrainer(p.model, decay{first.Plan}, cases, j.cpu(), 1, surrogate.Alone{}, nil)
	if err != nil {
		return p, err
	}
	defer trainer.Close()
	step := func(int) { _, _, _ = trainer.Step(false) } // only its time matters
	step(0)
	p.samples = trainer.Samples()
	p.perSample = timeEach(step) / float64(min(p.samples, j.Settings.Training.Batch))

	network := p.model.Network
	predictor := fno.NewPredictor(network, network.InitialWeights(0))
	input, output := make([]float32, network.Inputs*network.Points), make([]float32, network.Outputs*network.Points)
	p.forward = timeEach(func(int) { _ = predictor.Predict(output, input) })
	return p, nil
}
