// Package scale measures strong and weak scaling. It starts this program on more and more ranks,
// each time in a fresh directory.
package scale

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/kballard/go-shellquote"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/io/atomicfile"
	"eddyline/io/rundir"
	"eddyline/jobs/plan"
	"eddyline/jobs/report"
	"eddyline/jobs/session"
)

// Study is the settings of a scaling study.
type Study struct {
	Ranks    []int
	Threads  int     // of each rank
	Seconds  float64 // the least that a point should take
	Repeats  int
	Launcher string
}

// Point is the median run of one point of a study.
type Point struct {
	Stage, Study string
	Ranks        int
	Work         int
	Unit         string
	Seconds      float64 // of the whole command, start-up included
	Spread       float64 // slowest less fastest repeat, over the median
	Efficiency   float64 // work a core-second, relative to the study's first point
	CoreHours    float64
	session.RankReport
}

func (p Point) rate() float64 { return float64(p.Work) / p.CoreHours }

// scaling is a study in progress.
type scaling struct {
	Study
	session  session.Session
	run      plan.Input
	config   *configs.Config
	estimate *plan.Estimate
	launcher []string

	scratch rundir.Dir
	data    rundir.Dir // to train on
	points  []Point
}

// Run studies the scaling of a run. It writes scaling.csv after every point, and a report at the end.
func Run(ctx context.Context, s session.Session, run plan.Input, study Study) ([]Point, error) {
	sc := &scaling{Study: study, session: s, run: run, config: run.Sweep.Config, data: run.Out.Data}
	if err := sc.prepare(); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(sc.scratch.String()) }()
	if err := sc.measureAll(ctx); err != nil {
		return sc.points, err
	}
	_, err := report.Run(ctx, s, []rundir.Dir{run.Out.Dir}, "")
	return sc.points, err
}

func (s *scaling) prepare() (err error) {
	s.launcher, err = shellquote.Split(s.Launcher)
	isPositive := s.Threads > 0 && s.Repeats > 0 && s.Seconds > 0 && s.Seconds < 1e6 && slices.Min(append(s.Ranks, 1)) > 0
	switch {
	case err != nil || len(s.launcher) == 0:
		return failure.Usagef("--launcher must be a command")
	case s.session.World.Size() > 1:
		return failure.Usagef("scale starts its own ranks: run it without mpirun or srun")
	case !isPositive:
		return failure.Usagef("--ranks, --rank-threads, --repeats and --seconds must be positive")
	}
	if err := s.run.Out.CheckNames(rundir.Scaling, rundir.Report); err != nil {
		return err
	}
	if s.Ranks == nil {
		tasks, _ := strconv.Atoi(os.Getenv("SLURM_NTASKS"))
		most := cmp.Or(tasks, max(1, s.session.World.Threads/s.Threads))
		for ranks := 1; ranks < 2*most; ranks *= 2 {
			s.Ranks = append(s.Ranks, min(ranks, most))
		}
	}
	if err := s.run.Out.Make(); err != nil {
		return err
	}
	out := s.run.Out.String()
	scratch, err := os.MkdirTemp(out, "scaling")
	s.scratch = rundir.Dir(scratch)
	return atomicfile.Explain(out, err)
}

func (s *scaling) measureAll(ctx context.Context) (err error) {
	if s.estimate, err = plan.Run(ctx, s.session, s.run); err != nil {
		return err
	}
	stages := []string{"simulate"}
	if s.config.HasSurrogate() {
		stages = append(stages, "train")
	}
	if s.config.HasSurrogate() && s.data == "" { // a training step costs the same whatever the ensemble's size
		s.data = rundir.Dir(s.scratch.Path("data"))
		if _, err := s.launch(ctx, slices.Max(s.Ranks), "simulate", s.run.Flags(s.data, "", s.smallEnsemble())); err != nil {
			return err
		}
	}
	for _, stage := range stages {
		for _, study := range []string{"strong", "weak"} {
			if err := s.measureSeries(ctx, Point{Stage: stage, Study: study}, 2*len(stages)*len(s.Ranks)); err != nil {
				return err
			}
		}
	}
	return nil
}

// measureSeries adds a point like p for each number of ranks, of so many points in all.
func (s *scaling) measureSeries(ctx context.Context, p Point, total int) error {
	first := len(s.points)
	for _, p.Ranks = range s.Ranks {
		measured, err := s.measure(ctx, s.size(p))
		if err != nil {
			return err
		}
		s.points = append(s.points, measured)
		s.points[len(s.points)-1].Efficiency = measured.rate() / s.points[first].rate()
		s.session.Progress.Update("scale", float64(len(s.points))/float64(total), p.Stage+", "+p.Study)
		if err := s.write(); err != nil {
			return err
		}
	}
	return nil
}

func (s *scaling) smallEnsemble() string {
	count := min(s.config.Ensemble.Realizations, max(40, s.config.Surrogate.Realizations))
	return fmt.Sprint("ensemble.realizations=", count)
}

// task is a point with the flags that give it its work.
type task struct {
	Point
	flags []string
}

// pointDir is where each run of a point writes.
func (s *scaling) pointDir() rundir.Dir { return rundir.Dir(s.scratch.Path("point")) }

// size gives a point enough work for Seconds: on the most ranks if the scaling is strong, and on
// its own if it is weak. Weak scaling of training also grows the batch.
func (s *scaling) size(p Point) task {
	load, batch := slices.Max(s.Ranks), s.config.Training.Batch
	if p.Study == "weak" {
		load, batch = p.Ranks, batch*p.Ranks/s.Ranks[0]
	}
	units := func(secondsEach float64) int { return load * int(math.Ceil(s.Seconds*float64(s.Threads)/secondsEach)) }
	if p.Stage == "simulate" {
		realizations := max(units(s.estimate.PerRealization), s.config.Surrogate.Realizations)
		p.Work, p.Unit = realizations*s.estimate.Cases, "realizations"
		return task{Point: p, flags: s.run.Flags(s.pointDir(), "", fmt.Sprint("ensemble.realizations=", realizations))}
	}

	epochs := units(s.secondsPerEpoch())
	p.Work, p.Unit = epochs*s.estimate.Samples, "samples"
	overrides := []string{fmt.Sprint("training.epochs=", epochs), fmt.Sprint("training.batch=", max(1, batch))}
	if s.run.Devices.IsAutomatic() && !s.run.Devices.WantsGPU() { // a workstation's card would leave ranks idle
		overrides = append(overrides, "training.device=cpu")
	}
	if s.run.Out.Data == "" {
		overrides = append(overrides, s.smallEnsemble())
	}
	return task{Point: p, flags: s.run.Flags(s.pointDir(), s.data, overrides...)}
}

// secondsPerEpoch is those of one core. A GPU takes the place of all a rank's threads.
func (s *scaling) secondsPerEpoch() float64 {
	if !s.run.Devices.WantsGPU() {
		return s.estimate.PerSample * float64(s.estimate.Samples)
	}
	choice := s.estimate.GPU.Configured
	return choice.Seconds * float64(choice.GPUs*s.Threads) / float64(s.config.Training.Epochs)
}
