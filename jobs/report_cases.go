package jobs

import (
	"cmp"
	"fmt"
	"slices"

	"eddyline/configs"
	"eddyline/internal/dns"
	"eddyline/internal/threads"
	"eddyline/io/report"
	"eddyline/solver"
	"eddyline/surrogate"
)

// The limits on what a report shows of one run.
const (
	mostTimes, mostNodes = 129, 1281
	fewCases             = 24 // more are shown at half that resolution
	mostListedCases      = 20_000
	mostEddies           = 600 // more would hide the map
)

// portrait draws the cases of a run for its report.
type portrait struct {
	*archive
	model        *surrogate.Model // nil if the run has not been evaluated
	curves       []solver.Quantity
	times, nodes []int // the indices that are shown
}

// thin returns at most about that many indices of [0, n), evenly spaced and with both ends.
func thin(n, most int) (indices []int) {
	for i := 0; i < n-1; i += (n - 2 + most - 1) / (most - 1) {
		indices = append(indices, i)
	}
	return append(indices, n-1)
}

func pick(values []float64, indices []int) (picked []float64) {
	for _, i := range indices {
		picked = append(picked, values[i])
	}
	return picked
}

// addCases adds the simulation and any surrogate that has been evaluated. Maps take at most budget bytes.
func (j *Job) addCases(run *report.Run, model judgedModel, budget int) (err error) {
	p := portrait{}
	if p.archive, err = j.openArchive(j.Settings.Ensemble.Keep > 0); err != nil {
		return err
	}
	defer p.close()
	roleOf, err := p.addModel(run, model)
	if err != nil {
		return err
	}
	// Some held-out cases come first.
	valid, coarseness, held := slices.Clone(p.training), 1, 0
	for i, index := range valid {
		if roleOf(index).heldOut {
			valid[i], valid[held] = valid[held], valid[i]
			held++
		}
	}
	slices.Sort(valid[held:])
	if len(valid) > fewCases {
		coarseness = 2
	}
	grid := j.dataset.Grid
	p.times, p.nodes = thin(len(grid.Times), 1+(mostTimes-1)/coarseness), thin(len(grid.Y), 1+(mostNodes-1)/coarseness)
	run.Fields, run.Times, run.Y, run.Realizations = grid.Fields, pick(grid.Times, p.times), pick(grid.Y, p.nodes), j.Settings.Ensemble.Realizations
	run.Flow, run.Components, run.Units = j.Settings.Flow.Kind, grid.Components, map[string]string{"y": grid.Units(1, 0), "time": grid.Units(0, 1)}
	for field, name := range grid.Fields {
		run.Units[name] = grid.FieldUnits(field)
	}
	p.curves = slices.DeleteFunc(j.quantities(), func(q solver.Quantity) bool { return len(q.Axes) > 1 })
	for _, q := range p.curves {
		run.Units[q.Name] = grid.Units(q.Powers[0], q.Powers[1])
	}
	if run.Sizes = j.caseOf(0).EddySizes(); run.Flow == "channel" {
		run.DNS = dns.Channel()
	}
	note := func(format string, arguments ...any) {
		run.Notes = append(run.Notes, fmt.Sprintf(format, arguments...))
	}
	run.Notes = slices.Insert(run.Notes, 0, fmt.Sprintf(
		"Cases: %d. Realizations a case: %d. Fields are stored here to 16 bits; the HDF5 files have them in full.", j.cases.Len(), run.Realizations))
	run.Versions = append(run.Versions, []string{"the data's commit", p.statistics.Commit}, []string{"sampler version", fmt.Sprint(p.statistics.Sampler)})
	if invalid := j.cases.Len() - len(valid); invalid > 0 {
		note("Invalid cases, which are left out: %d.", invalid)
	}

	order := priorities(len(valid), held)
	for _, parameter := range j.Settings.Swept() {
		run.Parameters = append(run.Parameters, report.Parameter{Name: parameter.Name, Units: parameter.Units})
	}
	for _, i := range order {
		run.Cases = append(run.Cases, listed(valid[i], j.cases.At(valid[i]), roleOf(valid[i]), run.Parameters))
	}
	shown, err := p.addMaps(run.Cases, func(k int) surrogate.Case { return j.caseOf(valid[order[k]]) }, budget)
	slices.SortFunc(run.Cases, func(a, b report.Case) int { return cmp.Compare(a.Index, b.Index) })
	if shown < len(valid) || len(p.times) < len(grid.Times) || len(p.nodes) < len(grid.Y) {
		note("Thinned to keep this file small: maps and profiles show %d of %d cases, %d of %d times and %d of %d nodes. Errors use all.",
			shown, len(valid), len(p.times), len(grid.Times), len(p.nodes), len(grid.Y))
	}
	if len(order) < len(valid) {
		note("The map of errors shows %d of the cases.", len(order))
	}
	return err
}

// priorities orders the valid cases so that any first few are spread over the sweep, and some of
// them held out.
func priorities(valid, heldOut int) []int {
	order := make([]int, valid)
	for i := range order {
		order[i] = i
	}
	const golden = 0x9e3779b97f4a7c15 // multiples of it, modulo 1, are evenly spread
	rank := func(i int) uint64 {
		if i < min(heldOut, 8) {
			return 0
		}
		return uint64(i) * golden
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return order[:min(len(order), mostListedCases)]
}

func listed(index int, point configs.Point, r role, parameters []report.Parameter) report.Case {
	entry := report.Case{Index: index, HeldOut: r.heldOut, Error: r.error}
	for _, parameter := range parameters {
		entry.Values = append(entry.Values, formatFloat(point[parameter.Name]))
	}
	return entry
}

// addMaps fills in entries, from the first, until the budget is spent, and returns how many.
func (p portrait) addMaps(entries []report.Case, caseOf func(int) surrogate.Case, budget int) (shown int, err error) {
	operators := make([]*surrogate.Operator, min(p.job.World.Threads, 8))
	if p.model != nil {
		operators = p.model.NewOperators(len(operators), nil)
	}
	whole := budget
	defer p.job.Progress.Update("report", 1, "")
	for shown < len(entries) {
		done := max(float64(shown)/float64(len(entries)), 1-float64(budget)/float64(whole))
		p.job.Progress.Update("report", min(done, 0.99), "")
		group := slices.Clone(entries[shown:min(shown+2*len(operators), len(entries))])
		first := shown
		err := threads.Each(len(group), len(operators), func(thread, i int) error {
			if err := p.job.stopped(); err != nil {
				return err
			}
			return p.draw(&group[i], caseOf(first+i), operators[thread])
		})
		for _, entry := range group {
			if budget -= entry.Bytes(); err != nil || budget < 0 && shown > 0 {
				return shown, err
			}
			entries[shown] = entry
			shown++
		}
	}
	return shown, nil
}

// draw gives an entry its maps, its eddies and its errors.
func (p portrait) draw(entry *report.Case, c surrogate.Case, o *surrogate.Operator) error {
	moments, err := p.moments(c)
	if err != nil {
		return err
	}
	var realization surrogate.Trajectory
	var log []solver.Eddy
	if p.realizations != nil {
		if realization, log, err = p.realization(c, 0); err != nil {
			return err
		}
	}
	y := p.job.dataset.Y
	for i := 0; i < len(log); i += 1 + len(log)/mostEddies {
		eddy := log[i]
		entry.Eddies = append(entry.Eddies, [3]float32{float32(eddy.Time), float32(y[eddy.Start]), float32(y[min(eddy.Start+eddy.Size, len(y))-1])})
	}
	entry.EddyCount, entry.Viscosity, entry.Velocity, entry.Curves = len(log), c.Viscosity, c.Flow.Scale(), map[string][]float64{}
	for _, q := range p.curves {
		values := make([]float64, p.job.sizeOf(q))
		if err := p.statistics.ReadQuantity(values, q.Name, 1, c.Index); err != nil {
			return err
		}
		if shown := map[string][]int{"y": p.nodes, "time": p.times}[q.Axes[0]]; shown != nil {
			values = pick(values, shown)
		}
		entry.Curves[q.Name] = values
	}

	var predicted surrogate.Moments
	if o != nil {
		if o.Kind.NeedsEddies() {
			predicted.Mean, err = o.Kind.Replay(c, o.Advancer(c), log)
		} else {
			predicted = o.Predict(c)
		}
		if err = cmp.Or(err, p.job.checkFinite(predicted.Mean, c)); err != nil {
			return err
		}
		entry.Errors = map[string]map[string][]float64{"mean": p.thinErrors(surrogate.MomentErrors(c.Plan, predicted, moments))}
		if realization.Fields != nil {
			entry.Errors["realization"] = p.thinErrors(surrogate.RealizationErrors(c.Plan, predicted.Mean, realization))
		}
	}

	entry.Maps = map[string][]report.Map{}
	for name, t := range map[string]surrogate.Trajectory{
		"realization": realization, "mean": moments.Mean, "rms": moments.RMS, "prediction": predicted.Mean, "predictedRMS": predicted.RMS,
	} {
		for field := range t.Fields {
			values := make([]float64, 0, len(p.times)*len(p.nodes))
			for _, time := range p.times {
				profile := t.At(time, field)
				for _, node := range p.nodes {
					values = append(values, profile[node])
				}
			}
			entry.Maps[name] = append(entry.Maps[name], report.NewMap(values))
		}
	}
	return nil
}

func (p portrait) thinErrors(errors surrogate.Errors) surrogate.Errors {
	for field := range errors {
		errors[field] = pick(errors[field], p.times)
	}
	return errors
}
