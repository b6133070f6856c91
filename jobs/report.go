package jobs

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"eddyline/configs"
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

// readOptional returns nil for a file that is not there.
func readOptional(dir, name string) ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// reportRun gathers whichever of a scaling study, a simulation and an evaluation a directory has.
func (s Session) reportRun(dir string, budget int) (run report.Run, m *Metrics, err error) {
	absolute, _ := filepath.Abs(dir)
	run = report.Run{Name: filepath.Base(absolute), Versions: report.Table{{"this report", ""}}}
	for _, pair := range Versions() {
		run.Versions = append(run.Versions, pair[:])
	}
	scaling, scalingErr := readOptional(dir, scalingFile)
	config, configErr := readOptional(dir, configFile)
	metrics, metricsErr := readOptional(dir, metricsFile)
	if err := errors.Join(scalingErr, configErr, metricsErr); err != nil {
		return run, nil, err
	}
	if run.Scaling, err = csv.NewReader(bytes.NewReader(scaling)).ReadAll(); err != nil {
		return run, nil, fmt.Errorf("%s: %w", filepath.Join(dir, scalingFile), err)
	} else if config == nil && scaling == nil {
		return run, nil, usagef("%s holds no run and no scaling study", dir)
	} else if config == nil {
		return run, nil, nil
	}

	request := Request{Out: dir}
	if metrics != nil {
		if err := json.Unmarshal(metrics, &m); err != nil || m == nil {
			return run, nil, errors.Join(fmt.Errorf("%s is damaged: evaluate again", filepath.Join(dir, metricsFile)), err)
		}
		if m.Data != "" {
			request.Data = filepath.Join(dir, m.Data)
		}
	}
	settings, err := configs.Parse(filepath.Join(dir, configFile), string(config))
	if err != nil {
		return run, nil, Usage(err)
	}
	j, err := s.newJob(request, settings)
	if err != nil {
		return run, nil, err
	}
	run.Settings = settings.TOML(configs.AllSections, false)
	return run, m, j.addCases(&run, m, budget)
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
