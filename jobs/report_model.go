package jobs

import (
	"fmt"
	"strings"

	"eddyline/configs"
	"eddyline/io/report"
)

// role is what a case is to a model.
type role struct {
	heldOut bool     // it was not trained on
	error   *float64 // of u at the end, if that was measured
}

// addModel adds the run's settings and, if it has been evaluated, its surrogate. The data may have
// grown since, so it returns a function that gives the role of each of today's cases.
func (p *portrait) addModel(run *report.Run, model judgedModel) (func(index int) role, error) {
	j, trained, m := p.job, model.trained, model.metrics
	run.Settings = j.dataset.Settings
	if m == nil {
		if trained != nil {
			run.Notes = append(run.Notes, "The model has not been evaluated, and is not shown: run eddyline evaluate.")
		}
		return func(int) role { return role{} }, nil
	}
	if found := j.Settings.OtherData(trained.settings); found != nil {
		return nil, usagef("the data in %s are not those of %s, whose %s", j.dataset.Dir, j.path(modelFile), strings.Join(found, "; "))
	}
	p.model, run.Kind, run.Losses, run.Tables = trained.Model, string(m.Kind), m.Losses, m.Tables()
	run.Settings = m.Settings
	run.Versions = append(run.Versions, []string{"the model's commit", trained.Commit})
	run.Notes = append(run.Notes, fmt.Sprintf("Surrogate: kind %s, %d parameters.", m.Kind, m.Parameters))

	find := func(index int) (int, bool) { return index, true }
	if found := j.Settings.Differences(trained.settings, configs.DataSections, "ensemble.keep"); found != nil {
		run.Notes = append(run.Notes, "The model, its tables and the settings shown are from before the data changed. For the model, "+
			strings.Join(found, "; ")+". Cases that it has not seen are marked as held out.")
		earlier := trained.settings.Cases().Index()
		find = func(index int) (int, bool) { return earlier(j.cases.At(index)) }
	}
	heldOut := trained.settings.HeldOut()
	return func(index int) role {
		index, known := find(index)
		r := role{heldOut: !known || heldOut[index]}
		if errors, measured := m.Cases[index]; known && measured {
			r.error = &errors[2]
		}
		return r
	}, nil
}
