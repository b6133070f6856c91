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
	share           float64 // of a realization that the trial got through; 1 if it finished any
}

// pilotTime is how long each measurement goes on, unless one repeat takes longer.
const pilotTime = 150 * time.Millisecond

// pilotsTime is the most that all corners together may take over their first realizations.
const pilotsTime = 3 * time.Second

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
		j.Progress.Update("pilot", float64(i)/float64(len(corners)), "")
		pilots = append(pilots, j.runPilot(point, pilotsTime/time.Duration(len(corners))))
		if j.Stop.Load() {
			return nil, errInterrupted
		}
	}
	j.Progress.Update("pilot", 1, "")
	return pilots, nil
}

// runPilot goes by the beginning of a realization that takes longer than the limit.
func (j *Job) runPilot(point configs.Point, limit time.Duration) pilot {
	plan := j.caseAt(point, 0).Plan
	runner, stream := plan.NewRunner(plan.Euler()), plan.Stream(0).Branch("pilot")
	flight, start := runner.NewFlight(stream, 0, nil), time.Now()
	flight.Fly(func() bool { return time.Since(start) < limit && !j.Stop.Load() })
	p := pilot{point: point, fault: plan.Unfit(), share: flight.Fraction()}
	if !flight.Done() {
		p.seconds, p.eddies = time.Since(start).Seconds()/p.share, float64(len(flight.Log()))/p.share
		return p
	}

	sums := plan.NewSums(nil)
	sums.Finish(flight.Land(sums.Observe))
	if p.seconds = time.Since(start).Seconds(); p.seconds < pilotTime.Seconds() {
		p.seconds = timeEach(func(index int) { sums.Finish(runner.Realize(stream, 1+index, sums.Observe)) })
	}
	p.eddies = float64(sums.Count(solver.Eddies)) / float64(sums.Count(solver.Realizations))
	if p.fault.Status == solver.Valid {
		p.fault = sums.Unfit()
	}
	return p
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
// cost besides the solver. For a large case it writes the first snapshots only.
func (j *Job) pilotFiles() (perCase, perKept float64, err error) {
	const mostValues = 2 << 20 // of the sums
	scratch := j.dataset
	if scratch.Dir, err = os.MkdirTemp(existingParent(j.Out), ".pilot"); err != nil {
		return 0, 0, atomicfile.Explain(j.Out, err)
	}
	defer func() { _ = os.RemoveAll(scratch.Dir) }()
	err = scratch.Prepare()

	plan := *j.caseOf(0).Plan
	plan.Snapshots = max(1, min(plan.Snapshots, plan.Snapshots*mostValues/plan.SumValues()))
	scratch.Times, scratch.Settings = scratch.Times[:plan.Snapshots+1], ""
	scale := float64(len(j.dataset.Times)) / float64(len(scratch.Times))
	sums, line := plan.NewSums(nil), plan.NewLine()
	line.Set(plan.Initial())
	for snapshot := range scratch.Times {
		sums.Observe(snapshot, line)
	}
	sums.Finish(nil)

	const slots = 1 << 16 // more than there is time for
	var moments surrogate.Moments
	file := scratch.CreateStatistics(scratch.StatisticsPath(), []dataset.Column{{Name: "x", Values: make([]float64, slots)}}, true)
	defer file.Discard()
	perCase = timeEach(func(repeat int) {
		header := emptyHeader(&plan)
		writeErr := scratch.WriteSums(int64(repeat), header, sums.Values)
		_, readErr := scratch.ReadSums(int64(repeat), 0, plan.NewSums(sums).Values)
		moments.Set(sums)
		err = errors.Join(err, writeErr, readErr, file.Write(repeat%slots, moments.Mean.Fields, moments.RMS.Fields))
	})

	kept := scratch.NewRealization()
	rows := min(1000, max(1, (32<<20)/(4*len(kept.Fields)*len(kept.Fields[0]))))
	perKept = timeEach(func(int) {
		shard := scratch.CreateShard()
		for row := shard.Reserve(0, 0, rows); row < rows; row++ {
			_ = shard.Write(row, kept) // Close has its error
		}
		err = errors.Join(err, shard.Close())
	}) / float64(rows)
	const passes = 3 // into a shard, out of it, and into realizations.h5
	return scale * perCase, scale * passes * perKept, err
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

// pilotNetwork trains on a few of the cases that are not held out.
func (j *Job) pilotNetwork(heldOut []bool) (p networkPilot, err error) {
	first := j.caseOf(0)
	var training []int
	for index, held := range heldOut {
		if !held {
			training = append(training, index)
		}
	}
	var cases []surrogate.Case
	for _, i := range scattered(len(training)) {
		cases = append(cases, surrogate.Case{Plan: first.Plan, Parameters: j.cases.At(training[i])})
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
	p.samples = trainer.Samples() / len(cases) * len(training)
	p.perSample = timeEach(step) / float64(min(trainer.Samples(), j.Settings.Training.Batch))

	network := p.model.Network
	predictor := fno.NewPredictor(network, network.InitialWeights(0))
	input, output := make([]float32, network.Inputs*network.Points), make([]float32, network.Outputs*network.Points)
	p.forward = timeEach(func(int) { _ = predictor.Predict(output, input) })
	return p, nil
}
