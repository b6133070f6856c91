package jobs

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"eddyline/io/atomicfile"
)

// Study is the settings of a scaling study.
type Study struct {
	Ranks    []int
	Threads  int     // of each rank
	Seconds  float64 // the least that a point should take
	Repeats  int
	Launcher string
}

// ScalingPoint is the median run of one point of a study.
type ScalingPoint struct {
	Stage, Study string
	Ranks        int
	Work         int
	Unit         string
	Seconds      float64 // of the whole command, start-up included
	Spread       float64 // slowest less fastest repeat, over the median
	Efficiency   float64 // work a core-second, relative to the study's first point
	CoreHours    float64
	rankReport
}

const scalingFile = "scaling.csv"

// scaling is a study in progress.
type scaling struct {
	*Job
	Study
	launcher []string
	scratch  string
}

// Scale measures strong and weak scaling by starting this program on more and more ranks, each
// time in a fresh directory. It writes scaling.csv after every point, and a report at the end.
func (j *Job) Scale(study Study) (points []ScalingPoint, err error) {
	s, err := j.newScaling(study)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(s.scratch) }()
	plan, err := j.plan()
	if err != nil {
		return nil, err
	}
	stages, data := []string{"simulate"}, j.Data
	if j.Settings.Surrogate.Kind != "" {
		stages = append(stages, "train")
	}
	if len(stages) > 1 && data == "" { // a training step costs the same whatever the ensemble's size
		data = filepath.Join(s.scratch, "data")
		if _, err := s.launch(slices.Max(s.Ranks), "simulate", j.childFlags(data, "", s.smallEnsemble())); err != nil {
			return nil, err
		}
	}
	for _, stage := range stages {
		for _, kind := range []string{"strong", "weak"} {
			first := len(points)
			for _, ranks := range s.Ranks {
				point, flags := s.size(plan, stage, kind, ranks, data)
				if err := s.measure(&point, flags); err != nil {
					return points, err
				}
				points = append(points, point)
				base := points[first]
				points[len(points)-1].Efficiency = float64(point.Work) / point.CoreHours / (float64(base.Work) / base.CoreHours)
				j.Progress.Update("scale", float64(len(points))/float64(2*len(stages)*len(s.Ranks)), stage+", "+kind)
				if err := s.write(points); err != nil {
					return points, err
				}
			}
		}
	}
	_, err = j.Report([]string{j.Out}, "")
	return points, err
}

func (j *Job) newScaling(study Study) (s *scaling, err error) {
	s = &scaling{Job: j, Study: study}
	if s.launcher, err = shellquote.Split(study.Launcher); err != nil || len(s.launcher) == 0 {
		return nil, usagef("--launcher must be a command")
	} else if j.World.Size() > 1 {
		return nil, usagef("scale starts its own ranks: run it without mpirun or srun")
	} else if s.Threads < 1 || s.Repeats < 1 || !(s.Seconds > 0 && s.Seconds < 1e6) || slices.Min(append(s.Ranks, 1)) < 1 {
		return nil, usagef("--ranks, --rank-threads, --repeats and --seconds must be positive")
	}
	if err := j.checkNames(scalingFile, reportFile); err != nil {
		return nil, err
	}
	if s.Ranks == nil {
		tasks, _ := strconv.Atoi(os.Getenv("SLURM_NTASKS"))
		most := cmp.Or(tasks, max(1, j.World.Threads/s.Threads))
		for ranks := 1; ranks < 2*most; ranks *= 2 {
			s.Ranks = append(s.Ranks, min(ranks, most))
		}
	}
	if err = os.MkdirAll(j.Out, 0o777); err == nil {
		s.scratch, err = os.MkdirTemp(j.Out, "scaling")
	}
	return s, atomicfile.Explain(j.Out, err)
}

func (s *scaling) smallEnsemble() string {
	return fmt.Sprint("ensemble.realizations=", min(s.Settings.Ensemble.Realizations, max(40, s.Settings.Surrogate.Realizations)))
}

// size gives a point enough work for Seconds: on the most ranks if the scaling is strong, and on
// its own if it is weak. Weak scaling of training also grows the batch.
func (s *scaling) size(plan *Plan, stage, kind string, ranks int, data string) (ScalingPoint, []string) {
	p, out := ScalingPoint{Stage: stage, Study: kind, Ranks: ranks}, filepath.Join(s.scratch, "point")
	load, batch := slices.Max(s.Ranks), s.Settings.Training.Batch
	if kind == "weak" {
		load, batch = ranks, batch*ranks/s.Ranks[0]
	}
	units := func(secondsEach float64) int { return load * int(math.Ceil(s.Seconds*float64(s.Threads)/secondsEach)) }
	if stage == "simulate" {
		realizations := max(units(plan.perRealization), s.Settings.Surrogate.Realizations)
		p.Work, p.Unit = realizations*plan.Cases, "realizations"
		return p, s.childFlags(out, "", fmt.Sprint("ensemble.realizations=", realizations))
	}
	perEpoch := plan.network.perSample * float64(plan.network.samples)
	if s.wantsGPU() { // which takes the place of all a rank's threads
		c := plan.GPU.Configured
		perEpoch = c.Seconds * float64(c.GPUs*s.Threads) / float64(s.Settings.Training.Epochs)
	}
	epochs := units(perEpoch)
	p.Work, p.Unit = epochs*plan.network.samples, "samples"
	overrides := []string{fmt.Sprint("training.epochs=", epochs), fmt.Sprint("training.batch=", max(1, batch))}
	if s.Settings.Training.Device == "auto" && !s.wantsGPU() { // a workstation's card would leave all ranks but one idle
		overrides = append(overrides, "training.device=cpu")
	}
	if s.Data == "" {
		overrides = append(overrides, s.smallEnsemble())
	}
	return p, s.childFlags(out, data, overrides...)
}

func (s *scaling) measure(p *ScalingPoint, flags []string) error {
	var runs []ScalingPoint
	for range s.Repeats {
		run, start := *p, time.Now()
		var err error
		if run.rankReport, err = s.launch(p.Ranks, p.Stage, flags); err != nil {
			return err
		}
		run.Seconds = time.Since(start).Seconds()
		if err := os.RemoveAll(filepath.Join(s.scratch, "point")); err != nil {
			return err
		}
		runs = append(runs, run)
	}
	slices.SortFunc(runs, func(a, b ScalingPoint) int { return cmp.Compare(a.Seconds, b.Seconds) })
	*p = runs[len(runs)/2]
	p.Spread = (runs[len(runs)-1].Seconds - runs[0].Seconds) / p.Seconds
	p.CoreHours = p.Seconds * float64(p.Ranks*s.Threads) / 3600
	return nil
}

func (s *scaling) launch(ranks int, stage string, flags []string) (report rankReport, err error) {
	program, err := os.Executable()
	if err != nil {
		return report, err
	} else if s.Stop.Load() {
		return report, errors.New("interrupted: scaling.csv has the points so far")
	}
	words := slices.Concat(s.launcher, []string{"-n", strconv.Itoa(ranks), program, stage, s.Config, "--threads", strconv.Itoa(s.Threads)}, flags)
	command, path := exec.Command(words[0], words[1:]...), filepath.Join(s.scratch, "timing.json")
	command.Env = append(os.Environ(), timingVariable+"="+path)
	if output, err := command.CombinedOutput(); err != nil {
		return report, fmt.Errorf("%s: %w\n%s", shellquote.Join(words...), err, output)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return report, err
	}
	return report, errors.Join(json.Unmarshal(text, &report), os.Remove(path))
}

func (s *scaling) write(points []ScalingPoint) error {
	rows := [][]string{strings.Fields("stage study ranks threads work unit seconds spread efficiency compute communication io core_hours hardware binding commit")}
	for _, p := range points {
		cells := []string{p.Stage, p.Study, strconv.Itoa(p.Ranks), strconv.Itoa(s.Threads), strconv.Itoa(p.Work), p.Unit}
		for _, x := range []float64{p.Seconds, p.Spread, p.Efficiency, p.Compute, p.Communication, p.IO, p.CoreHours} {
			cells = append(cells, strconv.FormatFloat(x, 'g', 5, 64))
		}
		rows = append(rows, append(cells, p.Hardware, p.Binding, Commit()))
	}
	return atomicfile.Write(s.path(scalingFile), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
