package jobs

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"eddyline/io/report"
)

const reportFile = "report.html"

// reportBytes is the most that the maps of all runs may take in one report.
const reportBytes = 22e6

// Report writes the report of one run or of several, and returns its path. By default that is in
// the run's directory or, for several, in the current one.
func (s Session) Report(dirs []string, path string) (string, error) {
	if len(dirs) == 1 {
		path = cmp.Or(path, filepath.Join(dirs[0], reportFile))
	}
	if path = cmp.Or(path, "comparison.html"); !strings.EqualFold(filepath.Ext(path), ".html") {
		return "", usagef("--out must name a file that ends in .html")
	}
	err := s.World.OnLeader(func() error {
		if err := checkOwn(path, reportFile); err != nil {
			return err
		}
		var page report.Report
		var names, evaluated []string
		var metrics []*Metrics
		for _, dir := range dirs {
			run, m, err := s.reportRun(dir, reportBytes/len(dirs))
			if err != nil {
				return err
			}
			if page.Runs, names = append(page.Runs, run), append(names, run.Name); m != nil {
				evaluated, metrics = append(evaluated, run.Name), append(metrics, m)
			}
		}
		if page.Title = strings.Join(names, ", "); len(metrics) > 1 {
			page.Comparison = compareRuns(evaluated, metrics)
		}
		return page.Write(path)
	})
	if err != nil {
		return "", err
	}
	return path, nil
}

func readScaling(dir string) (report.Table, error) {
	text, err := readOwn(dir, scalingFile)
	if text == nil || err != nil {
		return nil, err
	}
	table, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, scalingFile), err)
	}
	return table, nil
}

// judgedModel is a model and what has been measured of it.
type judgedModel struct {
	trained *Trained
	metrics *Metrics // nil if it has not been evaluated
}

// readJudgedModel leaves trained nil if a directory has no model.
func readJudgedModel(dir string) (m judgedModel, err error) {
	m.trained, err = readTrained(filepath.Join(dir, modelFile), false)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	m.metrics, err = readMetrics(dir)
	if m.metrics != nil && !m.metrics.describes(m.trained) {
		m.metrics = nil
	}
	return m, err
}

// dataOf is the directory of the model's --data, or empty for the one that it is in.
func (m judgedModel) dataOf(dir string) string {
	relative := ""
	if m.metrics != nil {
		relative = m.metrics.Data
	} else if m.trained != nil {
		relative = m.trained.Data
	}
	if relative == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return filepath.Join(resolved, relative)
}

// reportRun gathers whichever of a scaling study, a simulation and an evaluation a directory has.
// It goes by what each file says of itself.
func (s Session) reportRun(dir string, budget int) (run report.Run, m *Metrics, err error) {
	absolute, _ := filepath.Abs(dir)
	run = report.Run{Name: filepath.Base(absolute), Versions: report.Table{{"this report", ""}}}
	for _, pair := range Versions() {
		run.Versions = append(run.Versions, pair[:])
	}
	if run.Scaling, err = readScaling(dir); err != nil {
		return run, nil, err
	}
	model, err := readJudgedModel(dir)
	if err != nil {
		return run, nil, err
	}
	request := Request{Out: dir, Data: model.dataOf(dir)}
	if _, err := finishedData(cmp.Or(request.Data, dir)); errors.Is(err, fs.ErrNotExist) {
		switch {
		case model.trained != nil:
			return run, nil, usagef("the data of the model in %s cannot be found: name them to eddyline evaluate with --data", dir)
		case run.Scaling == nil:
			return run, nil, usagef("%s holds no finished run and no scaling study", dir)
		}
		return run, nil, nil
	}
	j, err := s.storedJob(request, finishedData)
	if err != nil {
		return run, nil, err
	}
	return run, model.metrics, j.addCases(&run, model, budget)
}

// dataPath is where the dataset of --data is, as seen from the output directory, so that the two
// can be moved together.
func (j *Job) dataPath() string {
	if j.Data == "" {
		return ""
	}
	resolved := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		return path
	}
	path, _ := filepath.Rel(resolved(j.Out), resolved(j.Data))
	return path
}
