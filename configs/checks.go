package configs

import (
	"cmp"
	"fmt"
	"slices"

	"eddyline/solver/model"
)

// problems gathers what is wrong with a config.
type problems []error

func (p *problems) check(wrong bool, format string, arguments ...any) {
	if wrong {
		*p = append(*p, fmt.Errorf(format, arguments...))
	}
}

// conflicts finds settings that are each valid but do not go together.
func (c *Config) conflicts(isFit bool) []error {
	var found problems
	sampled := slices.ContainsFunc(c.Parameters(), Parameter.Sampled)
	found.check(sampled && c.Sweep.Halton == 0 && !isFit,
		"a range needs a count, or sweep.halton to sample it, or fit.data to fit it")
	found.check(isFit && c.HasSurrogate(),
		"a config with fit.data cannot have a surrogate: fit makes an emulator of its own")
	found.check(!sampled && c.Sweep.Halton > 0,
		"sweep.halton needs a range without a count, such as flow.velocity = {from = 6, to = 14}")
	found.check(c.caseCount() > MaxCases, "the sweep has %.0f cases, and the limit is %d", c.caseCount(), MaxCases)
	found.check(c.Flow.Components < 3 && c.Flow.Velocities[2].isSet(), "flow.w needs flow.components = 3")
	found = slices.Concat(found, c.engineConflicts(), c.scalarConflicts(), c.tableConflicts(), c.afterConflicts())
	if err := cmp.Or(c.checkStream(), c.checkGatherTimes()); err != nil {
		found = append(found, err)
	}
	if found != nil || !c.HasSurrogate() {
		return found
	}

	s, cases := &c.Surrogate, c.Cases()
	for _, point := range s.HoldOut {
		if err := c.checkHoldOut(point); err != nil {
			found = append(found, err)
		}
	}
	grid, _ := cases.Grid()
	found.check(!slices.Contains(c.HeldOut(), false), "surrogate.hold_out and hold_out_fraction leave no case to train on")
	hasOwnPoints := s.Kind.Spec().KnowsItsError
	found.check(!hasOwnPoints && s.Modes > grid.Points/2,
		"surrogate.modes must be at most half of grid.points, not %d", s.Modes)
	found.check(s.Kind.Spec().SingleCase && cases.Len() > 1,
		"surrogate.kind %s learns a single case, and the sweep has %d", s.Kind, cases.Len())
	if c.NeedsRealizations() {
		found.check(s.Realizations == 0, "surrogate.realizations must be at least 1 for the kind %s", s.Kind)
		found.check(s.Realizations > c.Ensemble.Keep,
			"surrogate.realizations is %d, but ensemble.keep stores only %d", s.Realizations, c.Ensemble.Keep)
	}
	return found
}

var errTooManyValues = fmt.Errorf("the fields × grid.points × (time.snapshots + 1) are over the limit of %d", MaxValues)

// CheckCases refuses a sweep that is too large, repeats a case, or has one that the solver cannot run.
func (c *Config) CheckCases() error {
	cases := c.Cases()
	grid, _ := cases.Grid()
	fields := c.Flow.Components + len(c.Flow.Scalars)
	if grid.Points > MaxPoints {
		return fmt.Errorf("the longest grid.length at the finest spacing takes %d points, and the limit is %d",
			grid.Points, MaxPoints)
	}
	if fields*grid.Points*(c.Time.Snapshots+1) > MaxValues {
		return errTooManyValues
	}
	if first, second, found := cases.repeated(); found {
		return fmt.Errorf("cases %d and %d of the sweep are the same: %s", first, second, c.Describe(cases.At(first)))
	}
	return cases.EachExtreme(func(point Point, physics model.Case) error {
		err := physics.Check()
		if fields*physics.Points*(physics.Snapshots+1) > MaxValues {
			err = errTooManyValues
		}
		if err == nil && c.HasSurrogate() { // which sees every case on the dataset's grid
			err = physics.On(grid).Check()
		}
		if err != nil {
			return fmt.Errorf("case %s: %w", c.Describe(point), err)
		}
		return nil
	})
}
