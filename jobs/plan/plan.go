// Package plan estimates a run's time, memory and disk from short pilots, and words its sbatch lines.
package plan

import (
	"context"
	"fmt"
	"slices"

	"eddyline/configs"
	"eddyline/internal/files"
	"eddyline/internal/scatter"
	"eddyline/io/rundir"
	"eddyline/jobs/device"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/solver"
)

// Input is the run to estimate.
type Input struct {
	Sweep     *sweep.Sweep
	Out       rundir.Output
	Overrides []string // that the user gave
	Devices   *device.Chooser
}

// Flags gives another process the run's settings, with further overrides. The data may be empty.
func (in Input) Flags(out, data rundir.Dir, overrides ...string) []string {
	flags := []string{"--out", out.String()}
	if data != "" {
		flags = append(flags, "--data", data.String())
	}
	for _, override := range slices.Concat(in.Overrides, overrides) {
		flags = append(flags, "--set", override)
	}
	return flags
}

// Estimate is the cost of a whole run, on cores like this machine's.
type Estimate struct {
	Cases, Realizations, Pilots int
	Stages                      []Stage
	Disk                        float64 // bytes
	Passing                     float64 // further bytes, while realizations.h5 is assembled
	Free                        uint64
	Faults                      []string   // of cases that would be invalid, and doubts about the pilots
	GPU                         *GPUAdvice // nil without a surrogate, or if the config asks for the CPU
	Sbatch                      string

	PerRealization float64 // seconds for one realization of every case
	Samples        int     // of an epoch of training
	PerSample      float64 // seconds
}

// Stage is one stage's core time, and the bytes of memory that a rank of one thread needs.
type Stage struct {
	Name            string
	Seconds, Memory float64
}

// planner is an estimate in the making.
type planner struct {
	Input
	Estimate
	session session.Session
	config  *configs.Config
	data    *results.Results

	fit    float64 // the number of cases that are fit to run, or 1 if none is
	eddies float64 // their mean number in a realization
}

// Run does its work on rank 0, which returns the estimate.
func Run(ctx context.Context, s session.Session, in Input) (estimate *Estimate, err error) {
	err = s.World.OnLeader(func() error {
		p := &planner{Input: in, session: s, config: in.Sweep.Config, data: results.In(s, in.Sweep, in.Out.Dir)}
		if err := p.estimate(ctx); err != nil {
			return err
		}
		estimate = &p.Estimate
		return nil
	})
	return estimate, err
}

func (p *planner) estimate(ctx context.Context) error {
	pilots, err := p.runPilots(ctx)
	if err != nil {
		return err
	}
	p.Cases, p.Realizations, p.Pilots = p.Sweep.Len(), p.config.Ensemble.Realizations, len(pilots)
	if err := p.survey(pilots); err != nil {
		return err
	}
	simulation, err := p.simulation()
	if err != nil {
		return err
	}
	if p.Out.Data == "" {
		p.Stages = []Stage{simulation}
		p.Disk, p.Passing = p.data.Bytes(p.fit, p.eddies), p.fit*p.data.KeptBytes(p.eddies)
	}
	if p.config.HasSurrogate() {
		if err := p.addSurrogate(ctx, simulation); err != nil {
			return err
		}
	}
	p.Sbatch = p.sbatchLines()
	p.Free, err = files.FreeBytes(p.Out.String())
	return err
}

func (p *planner) simulation() (Stage, error) {
	const baseBytes, bytesPerCase = 60e6, 500
	perCase, perKept, err := p.timeFiles()
	sizes := p.data.Sizes()
	flight := sizes.LargestSums / 3
	live := 3*sizes.LargestSums + flight + sizes.Statistics + bytesPerCase*float64(p.Cases)
	return Stage{
		Name:    "simulate",
		Seconds: p.PerRealization*float64(p.Realizations) + p.fit*(perCase+float64(p.config.Ensemble.Keep)*perKept),
		Memory:  baseBytes + 2*live, // Go collects garbage when the heap has doubled
	}, err
}

// mostSurveyed is the number of cases that stand for a longer sweep.
const mostSurveyed = 2000

// survey finds the faults, the cases that are fit to run and their cost a realization.
func (p *planner) survey(pilots []pilot) error {
	indices := scatter.Indices(p.Cases, mostSurveyed)
	slices.Sort(indices)
	weight := float64(p.Cases) / float64(len(indices))
	costs, err := newCostModel(p.config, pilots)
	if err != nil {
		return err
	}
	var faults session.Messages
	for _, index := range indices {
		point := p.Sweep.At(index)
		fault := p.Sweep.PlanAt(point).Unfit()
		if fault.Status != solver.Valid {
			faults.Add(func() string { return p.Sweep.DescribeFault(index, fault) })
			continue
		}
		seconds, eddies := costs.at(point)
		p.fit += weight
		p.PerRealization += weight * seconds
		p.eddies += weight * eddies
	}
	p.fit = max(1, p.fit)
	p.eddies /= p.fit

	p.Faults = faults.Lines("cases are invalid")
	if faults.Count > 0 && weight > 1 {
		estimate := fmt.Sprintf("about %.0f cases are invalid", weight*float64(faults.Count))
		p.Faults = slices.Concat(faults.First, []string{estimate})
	}
	for _, trial := range pilots {
		p.Faults = append(p.Faults, trial.doubts(p.config.Describe(trial.point))...)
	}
	return nil
}
