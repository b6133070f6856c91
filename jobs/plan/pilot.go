package plan

import (
	"context"
	"fmt"
	"math"
	"time"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/internal/scatter"
	"eddyline/jobs/ensemble"
	"eddyline/solver"
	"eddyline/solver/statistics"
)

const (
	pilotTime  = 150 * time.Millisecond // that each measurement goes on for, unless one repeat takes longer
	pilotsTime = 3 * time.Second        // the most that all pilots together may take over their first realizations

	mostCorners, mostPilots = 16, 24 // a sweep with more corners has pilots at some of its cases
)

// pilot is a short trial of the solver at one point of the sweep.
type pilot struct {
	point           configs.Point
	seconds, eddies float64      // a realization
	fault           solver.Fault // of its ensemble
	share           float64      // of a realization that the trial got through; 1 if it finished any
}

func (p pilot) doubts(name string) []string {
	var found []string
	if p.fault.Status != solver.Valid {
		found = append(found, fmt.Sprintf("the pilot at %s would be invalid: %s", name, p.fault.Reason))
	}
	if p.share < 1 {
		found = append(found, fmt.Sprintf("the pilot at %s was timed over the first %.2g%% of a realization, "+
			"so its cost is only a rough guess", name, 100*p.share))
	}
	return found
}

func (p *planner) pilotPoints() []configs.Point {
	var points []configs.Point
	corners, cornerAt := p.Sweep.Extremes()
	if corners <= mostCorners {
		for i := range corners {
			points = append(points, cornerAt(i))
		}
		return points
	}
	for _, index := range scatter.Indices(p.Sweep.Len(), mostPilots) {
		points = append(points, p.Sweep.At(index))
	}
	return points
}

func (p *planner) runPilots(ctx context.Context) ([]pilot, error) {
	points := p.pilotPoints()
	pilots := make([]pilot, len(points))
	for i, point := range points {
		p.session.Progress.Update("pilot", float64(i)/float64(len(points)), "")
		pilots[i] = runPilot(ctx, p.Sweep.PlanAt(point), pilotsTime/time.Duration(len(points)))
		pilots[i].point = point
		if ctx.Err() != nil {
			return nil, failure.ErrInterrupted
		}
	}
	p.session.Progress.Update("pilot", 1, "")
	return pilots, nil
}

// runPilot goes by the beginning of a realization that takes longer than the limit.
func runPilot(ctx context.Context, plan *solver.Plan, limit time.Duration) pilot {
	made := computeFor(ctx, plan, 1, limit)
	if paused := made.Paused; paused != nil {
		share := float64(paused.Step) / float64(plan.AllSteps())
		seconds := max(paused.Seconds/share, developedSeconds(plan))
		return pilot{seconds: seconds, eddies: float64(len(paused.Log)) / share, share: share}
	}
	if ctx.Err() == nil && made.Seconds < pilotTime.Seconds() {
		made = computeFor(ctx, plan, int(math.Ceil(pilotTime.Seconds()/made.Seconds)), pilotsTime)
	}
	count := float64(made.Sums.Count(statistics.Realizations))
	p := pilot{seconds: made.Seconds / count, eddies: made.Sums.MeanEddies(), share: 1}
	if plan.Unfit().Status == solver.Valid { // else the survey names the fault
		p.fault = made.Sums.Unfit()
	}
	return p
}

// developedSeconds is about what a realization between walls takes on the adaptive engine. Its beginning says
// little, as a fluid at rest has few cells.
func developedSeconds(plan *solver.Plan) float64 {
	const perCellAndStep = 4e-6 // in a channel at Re_τ = 5200, on a core of an AMD Zen 3
	if !plan.IsAdaptive() || !plan.Walls() || plan.C == 0 {
		return 0
	}
	return perCellAndStep * plan.ExpectedCells() * float64(plan.AllSteps())
}

// computeFor stops an ensemble after some time. It allows more if nothing has begun by then.
func computeFor(ctx context.Context, plan *solver.Plan, realizations int, limit time.Duration) ensemble.Result {
	wanted := ensemble.Of(plan, plan.Stream(0).Branch("pilot"), realizations)
	for ; ; limit *= 2 {
		limited, cancel := context.WithTimeout(ctx, limit)
		made, _ := ensemble.InMemory(limited, wanted, 1) // whose only error is the stop
		cancel()
		hasBegun := made.Paused != nil && realizations == 1 || made.Sums.Count(statistics.Realizations) > 0
		if hasBegun || ctx.Err() != nil {
			return made
		}
	}
}

// costModel interpolates between the pilots. Costs follow power laws, so it works with logarithms.
type costModel struct {
	pilots []pilot
	axes   []axis
	spline *scatter.Spline // through the pilots' places
}

// axis is the span of a swept parameter.
type axis struct {
	name      string
	low, high float64
}

// place runs from 0 to 1. If the axis ends at infinity, all finite values are at 0.
func (a axis) place(x float64) float64 {
	switch {
	case x == a.high:
		return 1
	case a.low > 0:
		return math.Log(x/a.low) / math.Log(a.high/a.low)
	}
	return (x - a.low) / (a.high - a.low)
}

func newCostModel(config *configs.Config, pilots []pilot) (m costModel, err error) {
	m.pilots = pilots
	for _, p := range config.Swept() {
		low, high := config.Span(p)
		m.axes = append(m.axes, axis{name: p.Name, low: low, high: high})
	}
	var places [][]float64
	for _, p := range pilots {
		places = append(places, m.place(p.point))
	}
	m.spline, err = scatter.NewSpline(places)
	return m, err
}

func (m costModel) place(point configs.Point) []float64 {
	place := make([]float64, len(m.axes))
	for i, a := range m.axes {
		place[i] = a.place(point[a.name])
	}
	return place
}

// at gives a case's seconds and eddies a realization.
func (m costModel) at(point configs.Point) (seconds, eddies float64) {
	weights := m.spline.Weights(m.place(point))
	var logSeconds, logEddies float64
	for i, p := range m.pilots {
		logSeconds += weights[i] * math.Log(p.seconds)
		logEddies += weights[i] * math.Log1p(p.eddies)
	}
	return math.Exp(logSeconds), max(0, math.Expm1(logEddies))
}
