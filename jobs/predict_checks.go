package jobs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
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
	if err := errors.Join(f.checkParameters(trained, p.Extrapolate), f.checkTimes(p.Extrapolate), model.Fits(f.caseOf(0))); err != nil {
		return nil, Usage(err)
	}
	if f.times != nil {
		f.dataset.Times = f.times
	}
	f.prepareVerdicts(trained)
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
	data := trained.settings.TOML(configs.DataSections, false)
	settings, dataErr := configs.Parse(p.Model, data, ofData...)
	if dataErr != nil && trained.settings.Sweep.Halton > 0 { // the user's values may have left no range to sample
		if unsampled, err := configs.Parse(p.Model, data, append([]string{"sweep.halton=0"}, ofData...)...); err == nil {
			settings, dataErr = unsampled, nil
		}
	}
	chosen, deviceErr := configs.Parse(p.Model, `surrogate.kind = "mean"`, ofDevice...) // training's keys need some kind
	if err := errors.Join(dataErr, deviceErr); err != nil {
		return nil, err
	}
	settings.Training = chosen.Training
	return settings, nil
}

// checkParameters looks at the corners, which hold each parameter's lowest and highest value.
func (f *forecast) checkParameters(trained *Trained, extrapolate bool) error {
	const slack = 1e-9 // for a number that has been through arithmetic, as 0.009000000000000001 has
	corners := f.Settings.Corners()
	for _, parameter := range f.Settings.Parameters() {
		low, high := knownRange(trained, parameter.Name)
		for _, corner := range corners {
			value := corner[parameter.Name]
			switch {
			case value >= low*(1-slack) && value <= high*(1+slack):
			case low == high:
				return fmt.Errorf("the model was trained at %s = %g only, and knows nothing of %g", parameter.Key, low, value)
			case !extrapolate:
				return fmt.Errorf("%s = %g is outside the training range, %g to %g: --extrapolate predicts it all the same",
					parameter.Key, value, low, high)
			}
		}
	}
	return nil
}

// knownRange is the values of a parameter that a model was trained for. A Halton sample stands for
// its whole range, although no point of it lies at the very ends.
func knownRange(trained *Trained, name string) (low, high float64) {
	varied := slices.IndexFunc(trained.Model.Ranges, func(r surrogate.Range) bool { return r.Name == name })
	if varied < 0 {
		fixed, _ := strconv.ParseFloat(trained.Model.Fixed[name], 64)
		return fixed, fixed
	}
	if low, high, sampled := trained.settings.Cases().Sampled(name); sampled {
		return low, high
	}
	return trained.Model.Ranges[varied].Low, trained.Model.Ranges[varied].High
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
