package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/io/dataset"
	"eddyline/io/modelfile"
	"eddyline/jobs/device"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/surrogate/kinds"
)

// newForecast refuses whatever the model cannot answer for.
func newForecast(s session.Session, in Input) (*forecast, error) {
	trained, err := modelfile.Read(in.Model, modelfile.Weights)
	if err != nil {
		return nil, err
	}
	kind := trained.Model.Kind
	if kind.NeedsEddies() && !kind.Spec().MakesEddies {
		return nil, failure.Usagef("a model of kind %s can only follow recorded eddies, which evaluate does: "+
			"train a hybrid to predict", kind)
	}
	config, err := chosenConfig(in, trained.Config)
	if err != nil {
		return nil, failure.Usage(err)
	}
	f := &forecast{session: s, in: in, trained: trained, spec: kind.Spec()}
	if err := f.checkSettings(config); err != nil {
		return nil, failure.Usage(err)
	}
	f.sweep = sweep.New(config)
	modelsGrid, _ := trained.Config.Cases().Grid()
	if err := f.sweep.PutOn(modelsGrid); err != nil {
		return nil, failure.Usage(err)
	}
	f.layout = f.sweep.Dataset(dataset.Paths{})
	first := f.sweep.ForModel(f.sweep.At(0), 0)
	if err := errors.Join(f.checkTimes(), trained.Model.Fits(first)); err != nil {
		return nil, failure.Usage(err)
	}
	if in.Times != nil {
		f.layout.Times = in.Times
	}
	return f, nil
}

// chosenConfig is the model's data settings and the default device, with the user's changes.
// Where a model was trained has no bearing on where it predicts.
func chosenConfig(in Input, trained *configs.Config) (*configs.Config, error) {
	var ofData, ofDevice []string
	for _, override := range in.Overrides {
		key, _, _ := strings.Cut(override, "=")
		if slices.Contains(device.Keys, strings.TrimSpace(key)) {
			ofDevice = append(ofDevice, override)
		} else {
			ofData = append(ofData, override)
		}
	}
	config, dataErr := trained.Resampled(in.Model, ofData)
	placed, deviceErr := configs.Parse(in.Model, `surrogate.kind = "mean"`, ofDevice...) // training's keys need a kind
	if err := errors.Join(dataErr, deviceErr); err != nil {
		return nil, err
	}
	config.Training = placed.Training
	return config, nil
}

func (f *forecast) checkSettings(config *configs.Config) error {
	if found := config.OtherPhysics(f.trained.Config); found != nil {
		return fmt.Errorf("the model knows one domain and one physics: its %s", strings.Join(found, "; "))
	}
	for _, p := range config.Parameters() {
		if p.Automatic() || p.Key == configs.SeedKey {
			continue
		}
		low, high := config.Span(p)
		for _, value := range []float64{low, high} {
			if err := f.checkValue(p, value); err != nil {
				return err
			}
		}
	}
	return config.CheckCases()
}

func (f *forecast) checkValue(p configs.Parameter, value float64) error {
	low, high := knownRange(f.trained, p.Name)
	// A number may have been through arithmetic, as 0.009000000000000001 has.
	isNear := func(end float64) bool { return math.Abs(value/end-1) <= 1e-9 }
	switch {
	case value >= low && value <= high, isNear(low), isNear(high):
		return nil
	case low == high:
		return fmt.Errorf("the model was trained at %s = %g only, and knows nothing of %g", p.Key, low, value)
	case !f.in.Extrapolate:
		return fmt.Errorf("%s = %g is outside the training range, %g to %g: --extrapolate predicts it all the same",
			p.Key, value, low, high)
	case math.IsInf(value, 0) || low > 0 && value <= 0: // a positive range is learnt by its logarithm
		return fmt.Errorf("the model cannot extrapolate %s from %g and %g to %g", p.Key, low, high, value)
	}
	return nil
}

// knownRange is the values of a parameter that a model was trained for. A Halton sample stands for
// its whole range, although no point of it lies at the very ends.
func knownRange(trained *modelfile.Trained, name string) (low, high float64) {
	if text, isFixed := trained.Model.Fixed[name]; isFixed {
		fixed, _ := strconv.ParseFloat(text, 64)
		return fixed, fixed
	}
	p, _ := trained.Config.Parameter(name)
	varied := slices.IndexFunc(trained.Model.Ranges, func(r kinds.Range) bool { return r.Name == name })
	if varied < 0 || p.Sampled() {
		return trained.Config.Span(p)
	}
	return trained.Model.Ranges[varied].Low, trained.Model.Ranges[varied].High
}

func (f *forecast) checkTimes() error {
	if f.in.Times != nil && !f.spec.AnyTime {
		return errors.New("--time needs a model of kind statistics: the others step from snapshot to snapshot")
	}
	first, end := f.layout.Times[1], f.sweep.At(0)["end"]
	for _, time := range f.in.Times {
		if !(time >= 0) || math.IsInf(time, 0) {
			return fmt.Errorf("--time must be finite and not negative, not %g", time)
		}
		isOutside := time > 0 && time < first*(1-1e-9) || time > end
		if isOutside && !f.in.Extrapolate {
			return fmt.Errorf("--time %g is outside the training range, %g to %s: --extrapolate predicts it all the same",
				time, first, strings.TrimSpace(fmt.Sprint(end, " ", f.layout.Time)))
		}
	}
	return nil
}
