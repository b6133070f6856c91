package jobs

import (
	"errors"
)

// Outcome is what a whole run has made. Stages that were not reached leave theirs empty.
type Outcome struct {
	Simulated *Simulated
	Metrics   *Metrics // on rank 0
	Report    string
}

// Run does every stage that the config has, and the report. Invalid cases stop no stage, but are
// an error at the end.
func (j *Job) Run() (o Outcome, err error) {
	hasSurrogate := j.Settings.Surrogate.Kind != ""
	err = j.World.OnLeader(func() error {
		if err := j.checkNames(reportFile); err != nil || !hasSurrogate {
			return err
		}
		return j.checkSurrogateSettings()
	})
	if err != nil {
		return o, err
	}
	var invalidCases error
	if o.Simulated, invalidCases = j.Simulate(); o.Simulated == nil {
		return o, invalidCases
	}
	if hasSurrogate {
		if _, err = j.Train(); err == nil {
			o.Metrics, err = j.Evaluate()
		}
	} else if j.Data != "" {
		return o, invalidCases // nothing of this run's own is left to report
	}
	if err == nil {
		o.Report, err = j.Report([]string{j.Out}, "")
	}
	return o, errors.Join(err, invalidCases) // in this order, a stop keeps its exit code
}
