package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"eddyline/internal/figure"
	"eddyline/internal/scatter"
	"eddyline/internal/threads"
	"eddyline/io/page"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/jobs/sweep"
	"eddyline/surrogate/kinds"
)

// The limits on what a report shows of one run.
const (
	mostTimes, mostNodes = 129, 1281
	fewCases             = 24 // more are shown at half that resolution
	mostListedCases      = 20_000
	heldOutFirst         = 8 // are shown before any other case
)

// addCases adds the simulation and any surrogate that has been evaluated, in about budget bytes.
func addCases(ctx context.Context, run *page.Run, data *results.Results, model judgedModel, budget int) error {
	access := results.Access{Realizations: data.Sweep.Config.Ensemble.Keep > 0, Borrowed: data.Dir != model.dir}
	archive, err := data.Open(ctx, access)
	if err != nil {
		return err
	}
	defer archive.Close()
	run.Realizations = data.Realizations()
	run.Note(fmt.Sprintf("Cases: %d. Realizations a case: %d. Fields are stored here to 16 bits; "+
		"the HDF5 files have them in full.", data.Sweep.Len(), run.Realizations))
	roleOf, err := model.addTo(run, data)
	if err != nil {
		return err
	}
	run.Versions = append(run.Versions,
		[]string{"the data's commit", archive.Statistics.Commit},
		[]string{"sampler version", fmt.Sprint(archive.Statistics.Sampler)})

	valid := archive.Training // the data's own settings hold no case out
	d := newDrawer(archive, model.shownModel(run, data), len(valid))
	d.addAxes(run)
	listCases(run, data.Sweep, inOrderOfInterest(valid, roleOf), roleOf)
	shown, err := d.drawWithin(ctx, run.Cases, budget)
	slices.SortFunc(run.Cases, func(a, b page.Case) int { return cmp.Compare(a.Index, b.Index) })
	d.noteOmissions(run, len(valid), shown)
	return err
}

// inOrderOfInterest puts some held-out cases first, and the others so that any first few are spread
// over the sweep.
func inOrderOfInterest(valid []int, roleOf func(index int) role) []int {
	var first, others []int
	for _, index := range valid {
		if len(first) < heldOutFirst && roleOf(index).heldOut {
			first = append(first, index)
		} else {
			others = append(others, index)
		}
	}
	order := first
	for _, i := range scatter.Indices(len(others), mostListedCases-len(first)) {
		order = append(order, others[i])
	}
	return order
}

func listCases(run *page.Run, cases *sweep.Sweep, indices []int, roleOf func(index int) role) {
	for _, p := range cases.Config.Swept() {
		run.Parameters = append(run.Parameters, page.Parameter{Name: p.Name, Units: p.Units})
	}
	for _, index := range indices {
		r, point := roleOf(index), cases.At(index)
		entry := page.Case{Index: index, HeldOut: r.heldOut, Error: r.error}
		for _, p := range run.Parameters {
			entry.Values = append(entry.Values, sweep.FormatNumber(point[p.Name]))
		}
		run.Cases = append(run.Cases, entry)
	}
}

// addAxes adds what all cases share.
func (d *drawer) addAxes(run *page.Run) {
	grid := d.Dataset.Grid
	run.Fields, run.Components = grid.Fields, grid.Components
	run.Times, run.Y = figure.Pick(grid.Times, d.times), figure.Pick(grid.Y, d.nodes)
	run.Labels = d.labels
	run.Units = map[string]string{}
	_, timeUnits := grid.TimeAxis()
	run.TimeUnits = unitText(timeUnits)
	if grid.Fractions {
		run.Labels.Time = "t / t<sub>end</sub>"
	}
	for field, name := range grid.Fields {
		run.Units[name] = unitText(grid.FieldUnits(field))
	}
}

// drawWithin fills in entries, from the first, until the budget is spent, and returns how many.
func (d *drawer) drawWithin(ctx context.Context, entries []page.Case, budget int) (shown int, err error) {
	operators := make([]*kinds.Operator, min(d.Session.World.Threads, 8))
	if d.model != nil {
		operators = d.model.NewOperators(len(operators), nil)
	}
	defer d.Session.Progress.Update("report", 1, "")
	spent := 0
	for shown < len(entries) {
		done := max(float64(shown)/float64(len(entries)), float64(spent)/float64(budget))
		d.Session.Progress.Update("report", min(done, 0.99), "")
		group := slices.Clone(entries[shown:min(shown+2*len(operators), len(entries))])
		err := threads.Each(len(group), len(operators), func(thread, i int) error {
			if err := session.Stopped(ctx); err != nil {
				return err
			}
			return d.draw(&group[i], operators[thread])
		})
		if err != nil {
			return shown, err
		}
		for _, entry := range group {
			spent += entry.Bytes()
			if spent > budget && shown > 0 {
				return shown, nil
			}
			entries[shown] = entry
			shown++
		}
	}
	return shown, nil
}

func (d *drawer) noteOmissions(run *page.Run, valid, shown int) {
	grid := d.Dataset.Grid
	if valid < d.Sweep.Len() {
		run.Note(fmt.Sprintf("Invalid cases, which are left out: %d.", d.Sweep.Len()-valid))
	}
	if shown < valid || len(d.times) < len(grid.Times) || len(d.nodes) < len(grid.Y) {
		run.Note(fmt.Sprintf("Thinned to keep this file small: maps and profiles show %d of %d cases, "+
			"%d of %d times and %d of %d nodes. Errors use all.",
			shown, valid, len(d.times), len(grid.Times), len(d.nodes), len(grid.Y)))
	}
	if len(run.Cases) < valid {
		run.Note(fmt.Sprintf("The map of errors shows %d of the cases.", len(run.Cases)))
	}
}
