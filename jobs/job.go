// Package jobs holds the stages of a run, and is the only place that joins the solver, the
// surrogates, the ranks and the files. Every rank calls each stage, and all get the same error.
package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/parallel"
	"eddyline/solver"
	"eddyline/surrogate/fno"
)

// The exit codes other than 0 and 1.
const (
	ExitUsage   = 2
	ExitStopped = 75
)

// ErrStopped ends a stage that was asked to stop and has saved its work.
var ErrStopped = parallel.Failure{Code: ExitStopped, Message: "stopped on request: the same command goes on from here"}

// Usage marks an error, unless it is nil, as one in the command or its config.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return parallel.Failure{Code: ExitUsage, Message: err.Error()}
}

func usagef(format string, arguments ...any) error { return Usage(fmt.Errorf(format, arguments...)) }

// commit is set by the Makefile.
var commit string

// Commit names the source that the program was built from.
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); commit == "" && ok {
		return info.Main.Version
	}
	return commit
}

// Progress shows how a stage is getting on. Only rank 0 reports.
type Progress interface {
	// Update says that a fraction of a stage is done. Several goroutines may call it.
	Update(stage string, fraction float64, detail string)
	Note(text string)
}

// Silent is the Progress that shows nothing.
type Silent struct{}

// Update does nothing.
func (Silent) Update(string, float64, string) {}

// Note does nothing.
func (Silent) Note(string) {}

// Session is what a process brings to any job.
type Session struct {
	World      *parallel.World
	Progress   Progress
	Stop       *atomic.Bool  // set when the process is asked to stop
	Checkpoint time.Duration // the most work that a kill may lose
}

// Request is what the user asks for.
type Request struct {
	Config    string // a file or a preset
	Overrides []string
	Out, Data string // Data is empty, or another run's directory
	Retrain   bool   // replace a model that was trained on other settings or data
}

// Job is a request whose config has been read and checked.
type Job struct {
	Session
	Request
	Settings *configs.Config

	points  []configs.Point // the cases
	dataset dataset.Dataset

	givenGPUs      bool        // on any rank, since ranks on unlike devices would round their weights apart
	gpu            *fno.Device // once opened
	gpuNetwork     fno.Network // with which it was last checked
	compileSeconds float64     // that its checks have taken
}

// Open reads and checks a request's config. It writes nothing.
func (s Session) Open(request Request) (*Job, error) {
	if request.Out == "" {
		request.Out = filepath.Join("runs", configs.Name(request.Config))
	}
	settings, err := request.load()
	if err = s.World.Agree(Usage(err)); err != nil {
		return nil, err
	}
	granted := s.World.Collect(map[bool]int64{true: 1}[givenGPUs()])
	j, err := s.newJob(request, settings)
	if err == nil {
		j.givenGPUs = slices.Max(granted) > 0
	}
	return j, err
}

func (r Request) load() (*configs.Config, error) {
	var stored dataset.Provenance
	if r.Data != "" {
		var err error
		if stored, err = readManifest(r.Data); err != nil {
			return nil, err
		}
	}
	return configs.Load(r.Config, r.Overrides, stored.Settings)
}

func readManifest(dir string) (dataset.Provenance, error) {
	stored, err := dataset.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return stored, usagef("%s holds no dataset", dir)
	}
	return stored, err
}

// OpenDirectory returns the job of the dataset in a directory.
func (s Session) OpenDirectory(dir string) (*Job, error) {
	stored, err := readManifest(dir)
	var settings *configs.Config
	if err == nil {
		settings, err = configs.Parse(dir, stored.Settings)
	}
	if err = s.World.Agree(err); err != nil {
		return nil, err
	}
	return s.newJob(Request{Out: dir}, settings)
}

func (s Session) newJob(request Request, settings *configs.Config) (*Job, error) {
	j := &Job{Session: s, Request: request, Settings: settings, points: settings.Cases(), givenGPUs: givenGPUs()}
	for _, point := range j.points {
		if err := physics(settings, point).Check(); err != nil {
			return nil, usagef("case %s: %w", settings.Describe(point), err)
		}
	}
	first := physics(settings, j.points[0])
	j.dataset = dataset.Dataset{
		Dir:        request.Out,
		Provenance: dataset.Provenance{Commit: Commit(), Sampler: solver.SamplerVersion, Settings: settings.TOML(configs.DataSections, false)},
		Grid:       gridOf(first),
	}
	if request.Data != "" {
		j.dataset.Dir = request.Data
	}
	return j, nil
}
