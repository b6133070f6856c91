package modelfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eddyline/configs"
	"eddyline/surrogate/kinds"
)

// CheckSettings refuses cases whose physics the model has not learnt and, unless it may extrapolate,
// those outside its ranges.
func (t *Trained) CheckSettings(config *configs.Config, extrapolate bool) error {
	found := config.OtherPhysics(t.Config)
	isChecked := func(p configs.Parameter) bool { return !p.Automatic() && p.Key != configs.SeedKey }
	if t.Model.Spec().AnyProfile { // which judges the flow and β in each case's own units
		found = slices.DeleteFunc(found, func(text string) bool { return !strings.HasPrefix(text, "flow.components") })
		isChecked = func(p configs.Parameter) bool { return strings.HasPrefix(p.Key, "eddies.") && p.Name != "beta" }
	}
	if len(found) > 0 {
		return fmt.Errorf("the model knows one domain and one physics: its %s", strings.Join(found, "; "))
	}
	for _, p := range config.Parameters() {
		if !isChecked(p) {
			continue
		}
		low, high := config.Span(p)
		for _, value := range []float64{low, high} {
			if err := t.checkValue(p, value, extrapolate); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Trained) checkValue(p configs.Parameter, value float64, extrapolate bool) error {
	low, high := t.knownRange(p.Name)
	// A number may have been through arithmetic, as 0.009000000000000001 has.
	isNear := func(end float64) bool { return math.Abs(value/end-1) <= 1e-9 }
	switch {
	case value >= low && value <= high, isNear(low), isNear(high):
		return nil
	case low == high:
		return fmt.Errorf("the model was trained at %s = %g only, and knows nothing of %g", p.Key, low, value)
	case !extrapolate:
		return fmt.Errorf("%s = %g is outside the training range, %g to %g: --extrapolate predicts it all the same",
			p.Key, value, low, high)
	case math.IsInf(value, 0) || low > 0 && value <= 0: // a positive range is learnt by its logarithm
		return fmt.Errorf("the model cannot extrapolate %s from %g and %g to %g", p.Key, low, high, value)
	}
	return nil
}

// knownRange is the values of a parameter that a model was trained for. A Halton sample stands for
// its whole range, although no point of it lies at the very ends.
func (t *Trained) knownRange(name string) (low, high float64) {
	if text, isFixed := t.Model.Fixed[name]; isFixed {
		fixed, _ := strconv.ParseFloat(text, 64)
		return fixed, fixed
	}
	p, _ := t.Config.Parameter(name)
	varied := slices.IndexFunc(t.Model.Ranges, func(r kinds.Range) bool { return r.Name == name })
	if varied < 0 || p.Sampled() {
		return t.Config.Span(p)
	}
	return t.Model.Ranges[varied].Low, t.Model.Ranges[varied].High
}

// TrainedOn returns the test of whether a case was among the model's training cases.
func (t *Trained) TrainedOn() func(configs.Point) bool {
	find, heldOut := t.Config.Cases().Index(), t.Config.HeldOut()
	return func(point configs.Point) bool {
		index, found := find(point)
		return found && !heldOut[index]
	}
}
