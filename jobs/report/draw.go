package report

import (
	"math"
	"slices"
	"strings"

	"eddyline/internal/figure"
	"eddyline/io/page"
	"eddyline/jobs/results"
	"eddyline/solver"
	"eddyline/solver/adaptive"
	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
)

// drawer gives the cases of a run their maps and figures.
type drawer struct {
	*results.Archive
	model        *kinds.Model // nil if none is shown
	roleOf       func(index int) role
	valid        []int // the cases that have results
	labels       page.Labels
	quantities   []statistics.Quantity // those that the file has
	times, nodes []int                 // the indices that are shown
}

func newDrawer(archive *results.Archive, shown *kinds.Model, roleOf func(index int) role) *drawer {
	d := &drawer{Archive: archive, model: shown, roleOf: roleOf}
	d.labels = page.Labels{Y: "y (m)", Time: "t (s)", Symbol: "t"}
	d.valid = archive.Training // the data's own settings hold no case out
	if units := archive.Sweep.Config.FlowKind().Units; units != nil {
		d.labels.Y, d.labels.Time = units.Y, units.Time
	}
	if archive.Dataset.IsSpatial {
		d.labels.Time, d.labels.Symbol = "x (m)", "x"
	}
	d.quantities = slices.DeleteFunc(archive.Sweep.Quantities(), func(q statistics.Quantity) bool {
		return !archive.Statistics.HasQuantity(q.Name)
	})
	coarseness, thinNodes := 1, figure.Thin
	if len(d.valid) > fewCases {
		coarseness = 2
	}
	if archive.Sweep.Plan(0).Walls() && archive.Sweep.Grid.Stretch == 0 {
		thinNodes = figure.ThinBetweenWalls
	}
	d.times = figure.Thin(len(d.Dataset.Times), 1+(mostTimes-1)/coarseness)
	d.nodes = thinNodes(len(d.Dataset.Y), 1+(mostNodes-1)/coarseness)
	return d
}

func isError(q statistics.Quantity) bool { return strings.HasSuffix(q.Name, statistics.ErrorSuffix) }

func (d *drawer) quantity(name string) (q statistics.Quantity, found bool) {
	i := slices.IndexFunc(d.quantities, func(q statistics.Quantity) bool { return q.Name == name })
	if i < 0 {
		return q, false
	}
	return d.quantities[i], true
}

// unit is plain text, and empty for a pure number.
func (d *drawer) unit(unit statistics.Unit) string {
	if own := d.Sweep.Config.FlowKind().Units; own != nil && own.Speed != "" {
		return unitText(ownUnit(unit, own.Length, own.Speed))
	}
	return unitText(d.Dataset.Units(unit.Length, unit.Time))
}

func (d *drawer) axisText(name string, unit statistics.Unit) string {
	return withUnit(name, lowered(d.unit(unit)))
}

// addAxes adds what all cases share.
func (d *drawer) addAxes(run *page.Run) {
	grid := d.Dataset.Grid
	run.Fields, run.Components = grid.Fields, grid.Components
	run.Times, run.Y = figure.Pick(grid.Times, d.times), figure.Pick(grid.Y, d.nodes)
	run.Labels, run.TimeUnits = d.labels, d.timeUnit()
	run.Labels.Time = d.timeLabel()
	if grid.Fractions {
		run.TimeUnits = "of the end"
	}
	run.Units = map[string]string{}
	setup := d.Sweep.Plan(0).Setup
	for field, name := range grid.Fields {
		run.Units[name] = lowered(d.unit(statistics.UnitOf(setup.Field(field))))
	}
}

func (d *drawer) timeUnit() string {
	if d.Dataset.IsSpatial {
		return d.unit(statistics.Unit{Length: 1})
	}
	return d.unit(statistics.Unit{Time: 1})
}

// timeLabel is that of the files' time, which is a fraction if the cases end at different times.
func (d *drawer) timeLabel() string {
	if d.Dataset.Fractions {
		return d.labels.Symbol + " / " + d.labels.Symbol + "<sub>end</sub>"
	}
	return d.labels.Time
}

// caseData is what is drawn of one case, on the dataset's grid. What the run lacks has no fields.
type caseData struct {
	actual, predicted statistics.Moments
	realization       statistics.Trajectory // the first
	log               []solver.Eddy
}

// draw takes a nil operator if no model is shown.
func (d *drawer) draw(index int, operator *kinds.Operator) (page.Case, error) {
	entry, own := page.Case{Index: index, Maps: map[string][]page.Map{}}, d.Sweep.Plan(index)
	data, err := d.read(kinds.Case{Plan: own, Index: index})
	if err != nil {
		return entry, err
	}
	if operator != nil {
		c := d.Case(index)
		if err := d.predict(c, &data, operator); err != nil {
			return entry, err
		}
		entry.Errors = d.errorFigures(c, data)
	}
	for name, t := range map[string]statistics.Trajectory{
		"realization": data.realization, "mean": data.actual.Mean, "rms": data.actual.RMS,
		"prediction": data.predicted.Mean, "predictedRMS": data.predicted.RMS,
	} {
		for _, values := range t.Fields {
			entry.Maps[name] = append(entry.Maps[name], page.NewMap(d.shownPart(values)))
		}
	}
	entry.Reach = d.reach(own.Setup, data.actual.Mean)
	entry.EddyCount, entry.Eddies = len(data.log), d.eddyBars(own.Case, data.log)
	entry.LogIsCut = own.IsAdaptive() && len(data.log) == adaptive.MostLogged
	entry.Sections, err = d.sections(entry, own.Setup, data)
	return entry, err
}

func (d *drawer) read(c kinds.Case) (data caseData, err error) {
	data.actual, err = d.Moments(c)
	if err == nil && d.Sweep.Config.Ensemble.Keep > 0 {
		data.realization, data.log, err = d.Realization(c, 0)
	}
	return data, err
}

// shownPart thins values along [time, y].
func (d *drawer) shownPart(values []float64) []float64 {
	shown := make([]float64, 0, len(d.times)*len(d.nodes))
	for _, time := range d.times {
		shown = append(shown, figure.Pick(values[time*len(d.Dataset.Y):], d.nodes)...)
	}
	return shown
}

// reach is how far from the middle the flow has come at the end, with a margin.
func (d *drawer) reach(setup *model.Setup, mean statistics.Trajectory) float64 {
	const noticeable, margin = 0.002, 1.25
	half, reach := setup.Length/2, 0.0
	if setup.Walls() {
		return half
	}
	var within []int // the dataset's line may be longer than the case's
	for j, u := range mean.At(0, 0) {
		if !math.IsNaN(u) {
			within = append(within, j)
		}
	}
	y, u := figure.Pick(d.Dataset.Y, within), figure.Pick(mean.At(setup.Snapshots, 0), within)
	least := noticeable * model.Spread(u)
	for j := range u {
		outside := u[0]
		if y[j] >= 0 {
			outside = u[len(u)-1]
		}
		if math.Abs(u[j]-outside) > least {
			reach = max(reach, margin*math.Abs(y[j]))
		}
	}
	if reach == 0 {
		return half
	}
	return min(reach, half)
}

// eddyBars gives an even choice of eddies their time, on the dataset's axis, and y at both ends.
func (d *drawer) eddyBars(c model.Case, log []solver.Eddy) [][3]float32 {
	const most = 600 // more would hide the map
	timeUnit := 1.0
	if d.Dataset.Fractions {
		timeUnit = c.End
	}
	var bars [][3]float32
	for i := 0; i < len(log); i += 1 + len(log)/most {
		eddy := log[i]
		from, to := c.EddyEnds(eddy)
		bars = append(bars, [3]float32{float32(eddy.Time / timeUnit), float32(from), float32(to)})
	}
	return bars
}

func (d *drawer) sections(entry page.Case, setup *model.Setup, data caseData) (_ []page.Section, err error) {
	view := flows.View{
		Setup: setup, Y: d.Dataset.Y, Times: setup.Times(), TimeLabel: d.labels.Time,
		Mean: data.actual.Mean, RMS: data.actual.RMS, Curves: map[string][]float64{},
	}
	if d.model != nil && !d.model.Kind.NeedsEddies() {
		view.Predicted = data.predicted.Mean
	}
	for _, q := range d.quantities {
		if len(q.Axes) > 1 {
			continue
		}
		if view.Curves[q.Name], err = d.ReadQuantity(d.Statistics, q, entry.Index); err != nil {
			return nil, err
		}
	}
	d.deriveMissing(view.Curves, setup, data.actual)
	flow := page.Section{ID: "flow", Title: "The flow", Tables: d.numbersTable(view)}
	if figures := d.Sweep.Config.FlowKind().Figures; figures != nil {
		flow.Figures = figures(view)
	}
	shared, err := d.sharedSections(caseView{View: view, index: entry.Index, reach: entry.Reach})
	return append([]page.Section{flow}, shared...), err
}

// deriveMissing adds the curves that an earlier release did not store, if they follow from the moments.
func (d *drawer) deriveMissing(curves map[string][]float64, setup *model.Setup, moments statistics.Moments) {
	if setup.Grid() != d.Sweep.Grid {
		return
	}
	for _, q := range statistics.FromMoments(setup) {
		if len(q.Axes) <= 1 && curves[q.Name] == nil {
			curves[q.Name] = q.OfMoments(setup, moments)
		}
	}
}
