package jobs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/surrogate"
)

func (s Session) newForecast(p Prediction) (*forecast, error) {
	trained, err := readTrained(p.Model, false)
	if err != nil {
		return nil, err
	}
	model := trained.Model
	if model.Kind == surrogate.Diffusion {
		return nil, usagef("a model of kind diffusion can only follow recorded eddies, which evaluate does: train a hybrid to predict")
	}
	settings, err := forecastSettings(p, trained)
	if err != nil {
		return nil, Usage(err)
	}
	free := append(settings.SweepKeys(), "ensemble.realizations", "ensemble.seed", "ensemble.keep")
	if found := settings.Differences(trained.settings, configs.DataSections, free...); found != nil {
		return nil, usagef("the model knows one domain and one physics: its %s", strings.Join(found, "; "))
	}
	job, err := s.newJob(Request{}, settings)
	if err != nil {
		return nil, err
	}
	f := &forecast{Job: job, model: model, times: p.Times}
	if err := errors.Join(f.checkParameters(p.Extrapolate), f.checkTimes(p.Extrapolate), model.Fits(f.caseOf(0))); err != nil {
		return nil, Usage(err)
	}
	if f.times != nil {
		f.dataset.Times = f.times
	}
	f.on, err = f.chooseDevice()
	return f, err
}

// forecastSettings is the model's data settings and the default device, with the user's changes.
// Where a model was trained has no bearing on where it predicts.
func forecastSettings(p Prediction, trained *Trained) (*configs.Config, error) {
	var ofData, ofDevice []string
	for _, override := range p.Overrides {
		if key, _, _ := strings.Cut(override, "="); slices.Contains(deviceKeys, strings.TrimSpace(key)) {
			ofDevice = append(ofDevice, override)
		} else {
			ofData = append(ofData, override)
		}
	}
	settings, dataErr := configs.Parse(p.Model, trained.settings.TOML(configs.DataSections, false), ofData...)
	chosen, deviceErr := configs.Parse(p.Model, `surrogate.kind = "mean"`, ofDevice...) // training's keys need some kind
	if err := errors.Join(dataErr, deviceErr); err != nil {
		return nil, err
	}
	settings.Training = chosen.Training
	return settings, nil
}

func (f *forecast) checkParameters(extrapolate bool) error {
	for _, parameter := range f.Settings.Parameters() {
		varied := slices.IndexFunc(f.model.Ranges, func(r surrogate.Range) bool { return r.Name == parameter.Name })
		for _, point := range f.points {
			value := point[parameter.Name]
			if varied < 0 {
				if fixed := f.model.Fixed[parameter.Name]; fmt.Sprint(value) != fixed {
					return fmt.Errorf("the model was trained at %s = %s only, and knows nothing of %g", parameter.Key, fixed, value)
				}
			} else if r := f.model.Ranges[varied]; (value < r.Low || value > r.High) && !extrapolate {
				return fmt.Errorf("%s = %g is outside the training range, %g to %g: --extrapolate predicts it all the same",
					parameter.Key, value, r.Low, r.High)
			}
		}
	}
	return nil
}

func (f *forecast) checkTimes(extrapolate bool) error {
	if f.times != nil && f.model.Kind != surrogate.Statistics {
		return errors.New("--time needs a model of kind statistics: the others step from snapshot to snapshot")
	}
	first, end := f.dataset.Times[1], f.Settings.Time.End
	for _, time := range f.times {
		if !(time >= 0) || math.IsInf(time, 0) {
			return fmt.Errorf("--time must be finite and not negative, not %g", time)
		} else if (time > 0 && time < first*(1-1e-9) || time > end) && !extrapolate {
			return fmt.Errorf("--time %g is outside the training range, %g to %g s: --extrapolate predicts it all the same", time, first, end)
		}
	}
	return nil
}
