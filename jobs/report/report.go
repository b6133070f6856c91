// Package report is the stage that gathers what one run or several have made into an HTML page.
package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"eddyline/internal/failure"
	"eddyline/io/metrics"
	"eddyline/io/page"
	"eddyline/io/rundir"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
)

// mostBytes is the most that the cases of all runs may take in one report.
const mostBytes = 22e6

// Run writes the report on rank 0, and returns its path. By default that is in the run's directory
// or, for several runs, in the current one.
func Run(ctx context.Context, s session.Session, dirs []rundir.Dir, path string) (string, error) {
	if len(dirs) == 1 {
		path = cmp.Or(path, dirs[0].Path(rundir.Report))
	}
	path = cmp.Or(path, "comparison.html")
	if !strings.EqualFold(filepath.Ext(path), ".html") {
		return "", failure.Usagef("--out must name a file that ends in .html")
	}
	if err := s.World.OnLeader(func() error { return write(ctx, s, dirs, path) }); err != nil {
		return "", err
	}
	return path, nil
}

func write(ctx context.Context, s session.Session, dirs []rundir.Dir, path string) error {
	if err := rundir.CheckOwn(path, rundir.Report); err != nil {
		return err
	}
	var report page.Report
	var names, evaluated []string
	var measured []*metrics.Metrics
	for _, dir := range dirs {
		model, err := readModel(dir)
		if err != nil {
			return err
		}
		run, err := describeRun(ctx, s, model, mostBytes/len(dirs))
		if err != nil {
			return err
		}
		report.Runs = append(report.Runs, run)
		names = append(names, run.Name)
		if model.metrics != nil {
			evaluated = append(evaluated, run.Name)
			measured = append(measured, model.metrics)
		}
	}
	report.Title = strings.Join(names, ", ")
	if len(measured) > 1 {
		report.Comparison = metrics.Compare(evaluated, measured)
	}
	return report.Write(path)
}

func readScaling(dir rundir.Dir) (page.Table, error) {
	text, err := dir.ReadOwn(rundir.Scaling)
	if text == nil || err != nil {
		return nil, err
	}
	table, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir.Path(rundir.Scaling), err)
	}
	return table, nil
}

// describeRun gathers whichever of a scaling study, a simulation and an evaluation the model's
// directory has. It goes by what each file says of itself.
func describeRun(ctx context.Context, s session.Session, model judgedModel, budget int) (run page.Run, err error) {
	absolute, _ := filepath.Abs(model.dir.String())
	run = page.Run{Name: filepath.Base(absolute), Versions: page.Table{{"this report", ""}}}
	for _, pair := range session.Versions() {
		run.Versions = append(run.Versions, pair[:])
	}
	if run.Scaling, err = readScaling(model.dir); err != nil {
		return run, err
	}
	_, err = model.dataDir().Finished()
	switch {
	case !errors.Is(err, fs.ErrNotExist):
	case model.trained != nil:
		return run, failure.Usagef("the data of the model in %s cannot be found: "+
			"name them to eddyline evaluate with --data", model.dir)
	case run.Scaling == nil:
		return run, failure.Usagef("%s holds no finished run and no scaling study", model.dir)
	default:
		return run, nil
	}
	data, err := results.Stored(s, model.dataDir(), rundir.Dir.Finished)
	if err != nil {
		return run, err
	}
	err = addCases(ctx, &run, data, model, budget)
	return run, err
}
