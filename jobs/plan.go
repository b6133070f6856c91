package jobs

import (
	"fmt"
	"math"
	"slices"

	"eddyline/solver"
	"eddyline/surrogate"
)

// Plan is the estimated cost of a whole run, on cores like this machine's.
type Plan struct {
	Cases, Realizations, Pilots int
	Stages                      []Stage
	Disk                        float64 // bytes
	Passing                     float64 // further bytes, while realizations.h5 is assembled
	Free                        uint64
	Faults                      []string   // of cases and corners that would be invalid, and doubts about the pilots
	GPU                         *GPUAdvice // nil without a surrogate, or if the config asks for the CPU
	Sbatch                      string

	perRealization float64 // seconds for one realization of every case
	network        networkPilot
}

// Stage is one stage's core time, and the bytes of memory that a rank of one thread needs.
type Stage struct {
	Name            string
	Seconds, Memory float64
}

// Plan runs short pilots and estimates the run's cost from them. Rank 0 returns the plan.
func (j *Job) Plan() (plan *Plan, err error) {
	err = j.World.OnLeader(func() (err error) {
		plan, err = j.plan()
		return err
	})
	return plan, err
}

func (j *Job) plan() (*Plan, error) {
	pilots, err := j.runPilots()
	if err != nil {
		return nil, err
	}
	perCase, perKept, err := j.pilotFiles()
	if err != nil {
		return nil, err
	}
	want := j.Settings.Ensemble
	p := &Plan{Cases: j.cases.Len(), Realizations: want.Realizations, Pilots: len(pilots)}
	cases, meanEddies := j.survey(p, pilots)

	// Memory is twice what is live, as Go collects garbage when the heap has doubled.
	const baseBytes, bytesPerCase = 60e6, 500
	sums, statistics := j.caseBytes()
	flight := sums / 3
	simulation := Stage{"simulate", p.perRealization*float64(want.Realizations) + cases*(perCase+float64(want.Keep)*perKept),
		baseBytes + 2*(3*sums+flight+statistics+bytesPerCase*float64(p.Cases))}
	p.Disk, p.Passing = j.datasetBytes(cases, meanEddies), cases*j.keptBytes(meanEddies)
	if p.Stages = []Stage{simulation}; j.Data != "" {
		p.Stages, p.Disk, p.Passing = nil, 0, 0
	}
	if j.Settings.Surrogate.Kind != "" {
		heldOut := j.Settings.HeldOut()
		if p.network, err = j.pilotNetwork(heldOut); err != nil {
			return nil, err
		}
		j.planSurrogate(p, heldOut, simulation.Memory, p.perRealization/cases, meanEddies)
		if j.wantsGPU() || j.Settings.Training.Device == "auto" {
			if p.GPU, err = j.planGPUs(p.network); err != nil {
				return nil, err
			}
		}
	}
	p.Sbatch = j.sbatchLines(p)
	p.Free, err = freeBytes(j.Out)
	return p, err
}

// mostSurveyed is the number of cases that stand for a longer sweep.
const mostSurveyed = 2000

// scattered returns all indices below n or, if they are many, some that are evenly scattered. A
// regular stride might meet one value only of the parameter that varies fastest.
func scattered(n int) []int {
	indices := make([]int, min(n, mostSurveyed))
	for i := range indices {
		indices[i] = i
		if n > mostSurveyed {
			_, fraction := math.Modf(float64(i) * math.Phi)
			indices[i] = int(fraction * float64(n))
		}
	}
	return indices
}

// survey fills in the plan's faults and its cost a realization. It returns the number of cases that
// are fit to run, or 1 if none is, and their mean number of eddies.
func (j *Job) survey(p *Plan, pilots []pilot) (cases, meanEddies float64) {
	indices := scattered(j.cases.Len())
	weight := float64(j.cases.Len()) / float64(len(indices))
	var faults faultList
	for _, index := range indices {
		c := j.caseOf(index)
		if fault := c.Unfit(); fault.Status != solver.Valid {
			faults.add(func() string { return j.describeFault(index, fault) })
			continue
		}
		seconds, eddies := j.estimate(pilots, c.Parameters)
		cases += weight
		p.perRealization += weight * seconds
		meanEddies += weight * eddies
	}
	p.Faults = faults.lines()
	if faults.count > 0 && weight > 1 {
		estimate := fmt.Sprintf("about %.0f cases are invalid", weight*float64(faults.count))
		p.Faults = slices.Concat(faults.first, []string{estimate})
	}
	for _, corner := range pilots {
		name := j.Settings.Describe(corner.point)
		if corner.fault.Status >= solver.EddiesAtGridScale { // the others are named above
			p.Faults = append(p.Faults, fmt.Sprintf("the corner %s would be invalid: %s", name, corner.fault.Reason))
		}
		if corner.share < 1 {
			p.Faults = append(p.Faults, fmt.Sprintf("the corner %s was timed over the first %.2g%% of a realization, "+
				"before most of its eddies, so it may cost more", name, 100*corner.share))
		}
	}
	cases = max(1, cases)
	return cases, meanEddies / cases
}

func (j *Job) planSurrogate(p *Plan, heldOut []bool, simulationMemory, realizationSeconds, eddies float64) {
	s, model, values := j.Settings, p.network.model, j.valuesPerCase()
	network, cases := model.Network, float64(j.cases.Len())
	series, rollouts, forwards := 2*cases, cases, float64(s.Time.Snapshots)
	if s.NeedsRealizations() {
		series = cases * float64(s.Surrogate.Realizations)
	}
	held := float64(min(s.Evaluation.Cases, len(slices.DeleteFunc(heldOut, func(held bool) bool { return !held }))))
	references, sampling := held+float64(s.Evaluation.Between*min(1, len(model.Ranges))), 0.0
	switch fields, steps := float64(s.Flow.Components), float64(j.caseOf(0).Steps); model.Kind {
	case surrogate.Realization:
		references = 1
	case surrogate.Diffusion:
		references, rollouts = 0, 2*series
	case surrogate.Hybrid:
		sampling = held * float64(s.Evaluation.Sampled) * fields * steps * forwards
		rollouts, forwards = series, fields*(forwards+eddies)
	}

	weights := 4 * float64(network.Size())
	activations := 4 * float64(network.Points*(network.Width*(2*network.Layers+8)+s.Training.Batch*(network.Inputs+2*network.Outputs)))
	memory := simulationMemory + 2*(8*weights+activations) + 1.5*min(cacheBytes, series*values*keptValueBytes)
	p.Stages = append(p.Stages,
		Stage{"train", float64(s.Training.Epochs*p.network.samples) * p.network.perSample, memory},
		Stage{"evaluate", references*float64(s.Evaluation.Converged)*realizationSeconds + (rollouts*forwards+sampling)*p.network.forward, simulationMemory + 8*weights})
	sums, _ := j.caseBytes()
	p.Disk += weights + references*sums
}

// childFlags is the flags that give another process this job's settings, and further overrides.
func (j *Job) childFlags(out, data string, overrides ...string) []string {
	flags := []string{"--out", out}
	if data != "" {
		flags = append(flags, "--data", data)
	}
	for _, override := range slices.Concat(j.Overrides, overrides) {
		flags = append(flags, "--set", override)
	}
	return flags
}
