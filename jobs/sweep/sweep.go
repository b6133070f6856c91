// Package sweep turns a config into what the stages work on: plans for the solver, their streams,
// and the layout of their dataset.
//
// Each case has its own grid, and its sums there. The files and the surrogates have one
// grid for all cases, to which their profiles are interpolated.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"eddyline/configs"
	"eddyline/jobs/session"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
)

// Sweep is the cases of a config that has passed [configs.Config.CheckCases].
type Sweep struct {
	configs.CaseList
	Config *configs.Config

	Grid   model.Grid // of the files
	Shared bool       // all cases compute on that grid
	// IDs returns what every case is filed under.
	IDs func() []int64

	sweepsSpinUp bool
	inFiles      func() model.Case
}

// New lists a config's cases.
func New(config *configs.Config) *Sweep {
	s := &Sweep{CaseList: config.Cases(), Config: config, sweepsSpinUp: config.Sweeps("spin_up")}
	s.Grid, s.Shared = s.CaseList.Grid()
	s.IDs, s.inFiles = sync.OnceValue(s.listIDs), sync.OnceValue(s.firstCase)
	return s
}

// PutOn makes the grid of the files another, which is that of a model.
func (s *Sweep) PutOn(grid model.Grid) error {
	s.Grid = grid
	return s.EachExtreme(func(point configs.Point, physics model.Case) error {
		if err := physics.On(grid).Check(); err != nil {
			return fmt.Errorf("case %s: %w", s.Config.Describe(point), err)
		}
		return nil
	})
}

func mustPlan(c solver.Case) *solver.Plan {
	plan, err := solver.NewPlan(c)
	if err != nil {
		panic(err) // the config's extremes have been checked
	}
	return plan
}

// PlanAt is the plan of the case at a point within the sweep's extremes.
func (s *Sweep) PlanAt(point configs.Point) *solver.Plan { return mustPlan(s.Case(point)) }

// Plan is that of one of the cases.
func (s *Sweep) Plan(index int) *solver.Plan { return s.PlanAt(s.At(index)) }

// ForModel is the case at a point as a surrogate sees it, which is on the grid of the files.
func (s *Sweep) ForModel(point configs.Point, index int) kinds.Case {
	c := s.Case(point).On(s.Grid)
	c.Gathering = model.Gathering{}
	return kinds.Case{Plan: mustPlan(c), Parameters: point, Index: index}
}

// Regrid carries a case's results to the grid of the files.
func (s *Sweep) Regrid(c solver.Case) statistics.Regrid {
	return statistics.Regrid{From: c.Grid(), To: s.Grid}
}

// ID is what the case at a point is filed under. Cases that differ only in their spin-up have one
// stream, but not the same sums. So do adaptive cases that differ only in their points.
func (s *Sweep) ID(point configs.Point) int64 {
	stream := s.Stream(point)
	if s.sweepsSpinUp {
		stream = stream.Branch(fmt.Sprint("spin_up ", point["spin_up"]))
	}
	if s.Config.IsAdaptive() {
		stream = stream.Branch(fmt.Sprint("points ", point["points"]))
	}
	return stream.ID()
}

func (s *Sweep) listIDs() []int64 {
	ids := make([]int64, s.Len())
	for index, point := range s.All() {
		ids[index] = s.ID(point)
	}
	return ids
}

// Describe names one of the cases.
func (s *Sweep) Describe(index int) string {
	return fmt.Sprintf("case %d (%s)", index, s.Config.Describe(s.At(index)))
}

// DescribeFault says why one of the cases is invalid.
func (s *Sweep) DescribeFault(index int, fault solver.Fault) string {
	return s.Describe(index) + " is invalid: " + fault.Reason
}

// Fit returns the cases that pass the tests before a run, costliest first, and the others' faults.
func (s *Sweep) Fit(ctx context.Context, in session.Session) ([]int, session.Messages, error) {
	var order []int
	var faults session.Messages
	costs := make([]float64, s.Len())
	for index := range costs {
		if err := in.Pass(ctx, "check", index, len(costs)); err != nil {
			return nil, faults, err
		}
		plan := s.Plan(index)
		if fault := plan.Unfit(); fault.Status != solver.Valid {
			faults.Add(func() string { return s.DescribeFault(index, fault) })
			continue
		}
		order = append(order, index)
		costs[index] = roughCost(plan)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	return order, faults, nil
}

// roughCost ranks cases by their node-steps and their eddies, which follow the Reynolds number.
func roughCost(p *solver.Plan) float64 {
	if p.IsAdaptive() {
		return float64(p.AllSteps()) * p.ExpectedCells() * p.Resolution * p.Resolution
	}
	reynolds := p.Flow.Scale() * p.Flow.Thickness() / p.Viscosity
	return float64(p.AllSteps()*p.Points) + 80*p.C*reynolds
}
