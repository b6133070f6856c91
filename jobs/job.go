// Package jobs holds the stages of a run, and is the only place that joins the solver, the
// surrogates, the ranks and the files. Every rank calls each stage, and all get the same error.
package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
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

// stopped is ErrStopped once the process has been asked to stop.
func (s Session) stopped() error {
	if s.Stop.Load() {
		return ErrStopped
	}
	return nil
}

// Request is what the user asks for.
type Request struct {
	Config    string // a file or a preset
	Overrides []string
	Out, Data string // Data is empty, or another run's directory
	Retrain   bool   // replace a model that was trained on other settings or data
	Drop      bool   // let the sweep leave out cases that are finished
}

// Job is a request whose config has been read and checked.
type Job struct {
	Session
	Request
	Settings *configs.Config

	cases       configs.CaseList
	table       solver.Table   // the flow, if its kind is profile
	streamIDs   func() []int64 // of every case
	dataset     dataset.Dataset
	replaceable []string // the settings of results that a simulation has been allowed to replace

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
	granted := s.World.Collect(oneIf(givenGPUs()))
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
		if stored, err = finishedData(r.Data); err != nil {
			return nil, explainNoDataset(r.Data, err)
		}
	}
	return configs.Load(r.Config, r.Overrides, stored.Settings)
}

func explainNoDataset(dir string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return usagef("%s holds no dataset", dir)
	}
	return err
}

// OpenDirectory returns the job of the results in a directory.
func (s Session) OpenDirectory(dir string) (*Job, error) {
	j, err := s.storedJob(Request{Out: dir}, finishedData)
	return j, s.World.Agree(err)
}

// storedJob returns the job of the data that describe finds in the request's dataset.
func (s Session) storedJob(request Request, describe func(dir string) (dataset.Provenance, error)) (*Job, error) {
	dir := cmp.Or(request.Data, request.Out)
	stored, err := describe(dir)
	if err != nil {
		return nil, explainNoDataset(dir, err)
	}
	settings, err := configs.Parse(dir, stored.Settings)
	if err != nil {
		return nil, err
	}
	return s.newJob(request, settings)
}

func (s Session) newJob(request Request, settings *configs.Config) (*Job, error) {
	j := &Job{Session: s, Request: request, Settings: settings, cases: settings.Cases(), givenGPUs: givenGPUs()}
	j.table, j.streamIDs = tableOf(settings), sync.OnceValue(j.listStreamIDs)
	// What the solver cannot run is worst at a corner.
	for _, corner := range settings.Corners() {
		if _, err := solver.NewPlan(j.physics(corner)); err != nil {
			return nil, usagef("case %s: %w", settings.Describe(corner), err)
		}
	}
	j.dataset = dataset.Dataset{
		Dir:        cmp.Or(request.Data, request.Out),
		Provenance: dataset.Provenance{Commit: Commit(), Sampler: solver.SamplerVersion, Settings: settings.TOML(configs.DataSections, false)},
		Grid:       gridOf(j.physics(j.cases.At(0))),
	}
	if settings.Ensemble.Diagnostics {
		j.dataset.Gathered = fmt.Sprint("diagnostics after ", settings.Time.SpinUp)
	}
	return j, nil
}
