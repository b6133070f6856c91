package jobs

import (
	"fmt"
	"slices"

	"eddyline/solver"
	"eddyline/surrogate"
)

// Plan is the estimated cost of a whole run, on cores like this machine's.
type Plan struct {
	Cases, Realizations, Pilots int
	Stages                      []Stage
	Disk                        float64 // bytes
	Free                        uint64
	Faults                      []string   // of cases and corners that would be invalid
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
	fit, faults := j.fitCases()
	p := &Plan{Cases: len(j.points), Realizations: want.Realizations, Pilots: len(pilots), Faults: firstFew(faults, "cases are invalid")}
	for _, corner := range pilots {
		if corner.fault.Status >= solver.EddiesAtGridScale { // the others are named above
			p.Faults = append(p.Faults, fmt.Sprintf("the corner %s would be invalid: %s", j.Settings.Describe(corner.point), corner.fault.Reason))
		}
	}
	cases, meanEddies := float64(max(1, len(fit))), 0.0
	for _, index := range fit {
		seconds, eddies := j.estimate(pilots, j.points[index])
		p.perRealization, meanEddies = p.perRealization+seconds, meanEddies+eddies/cases
	}

	// Memory is twice what is live, as Go collects garbage when the heap has doubled.
	const baseBytes = 60e6
	sums, statistics := j.caseBytes()
	simulation := Stage{"simulate", p.perRealization*float64(want.Realizations) + cases*(perCase+float64(want.Keep)*perKept),
		baseBytes + 2*(3*sums+statistics)}
	p.Disk = j.datasetBytes(len(fit), meanEddies)
	if p.Stages = []Stage{simulation}; j.Data != "" {
		p.Stages, p.Disk = nil, 0
	}
	if j.Settings.Surrogate.Kind != "" {
		if p.network, err = j.pilotNetwork(); err != nil {
			return nil, err
		}
		j.planSurrogate(p, simulation.Memory, p.perRealization/cases, meanEddies)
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

func (j *Job) planSurrogate(p *Plan, simulationMemory, realizationSeconds, eddies float64) {
	s, model, values := j.Settings, p.network.model, j.valuesPerCase()
	network, cases := model.Network, float64(len(j.points))
	series, rollouts, forwards := 2*cases, cases, float64(s.Time.Snapshots)
	if s.NeedsRealizations() {
		series = cases * float64(s.Surrogate.Realizations)
	}
	held := float64(min(s.Evaluation.Cases, len(slices.DeleteFunc(s.HeldOut(j.points), func(held bool) bool { return !held }))))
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
	memory := simulationMemory + 2*(8*weights+activations) + 1.5*min(cacheBytes, series*values*keptBytes)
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
