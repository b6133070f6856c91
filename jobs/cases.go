package jobs

import (
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

func curveOf(c *configs.Config, name string) solver.Curve {
	return solver.Curve{Y: c.Flow.Table["y"], Values: c.Flow.Table[name]}
}

func tableOf(c *configs.Config) solver.Table {
	return solver.NewTable([...]solver.Curve{curveOf(c, "u"), curveOf(c, "v"), curveOf(c, "w")})
}

// physics is the solver's case at one point of the sweep.
func (j *Job) physics(p configs.Point) solver.Case {
	c := j.Settings
	settings := solver.Case{
		Viscosity: p["viscosity"], Components: c.Flow.Components, Points: c.Grid.Points, Length: c.Grid.Length,
		End: c.Time.End, Snapshots: c.Time.Snapshots, DiffusionNumber: c.Time.DiffusionNumber,
		C: p["c"], Z: p["z"], Beta: p["beta"], Alpha: c.Eddies.Alpha, MaxSize: c.Eddies.MaxSize,
		SpinUp: c.Time.SpinUp, Diagnostics: c.Ensemble.Diagnostics,
	}
	switch c.Flow.Kind {
	case "mixing-layer":
		settings.Flow = solver.MixingLayer{Velocity: p["velocity"], Width: p["width"]}
	case "channel":
		channel := solver.NewChannel(p["re_tau"], c.Grid.Points)
		settings.Flow, settings.Viscosity, settings.Length = channel.Flow, channel.Viscosity, channel.Length
	case "profile":
		settings.Flow, settings.Corners = j.table, c.Flow.Table["y"]
	default:
		settings.Flow = solver.Jet{Velocity: p["velocity"], Width: p["width"]}
	}

	flow, length := settings.Flow, settings.Length
	for _, scalar := range c.Flow.Scalars {
		initial := map[string]func(float64) float64{
			"flow": func(y float64) float64 { return (flow.Initial(0, y) - flow.Initial(0, -length/2)) / flow.Scale() },
			"step": func(y float64) float64 {
				return 0.5 + solver.MixingLayer{Velocity: 1, Width: flow.Thickness()}.Initial(0, y)
			},
			"linear": func(y float64) float64 { return 0.5 + y/length },
			"table":  curveOf(c, scalar.Name).At,
		}[scalar.Profile]
		settings.Scalars = append(settings.Scalars, solver.Scalar{Name: scalar.Name, Schmidt: scalar.Schmidt, Initial: initial})
	}
	return settings
}

// decimals rounds coordinates, so that they are the numbers that a user types.
func decimals(values []float64) []float64 {
	for i, x := range values {
		values[i] = configs.AsTyped(x)
	}
	return values
}

// gridOf describes a case's fields and axes for the files.
func gridOf(c solver.Case) dataset.Grid {
	grid := dataset.Grid{Fields: c.Fields(), Components: c.Components, Y: decimals(c.Y()), Times: decimals(c.Times()), Length: "m", Time: "s"}
	if _, inWallUnits := c.Flow.(solver.Channel); inWallUnits {
		grid.Length, grid.Time = "", ""
	}
	return grid
}

// caseAt is the case at a point within the corners, which opening the job has checked.
func (j *Job) caseAt(p configs.Point, index int) surrogate.Case {
	plan, err := solver.NewPlan(j.physics(p))
	if err != nil {
		panic(err)
	}
	return surrogate.Case{Plan: plan, Parameters: p, Index: index}
}

func (j *Job) caseOf(index int) surrogate.Case { return j.caseAt(j.cases.At(index), index) }

// pass is called for each case of a quick pass over so many. It answers a stop, and shows progress
// if they are enough to take seconds.
func (j *Job) pass(stage string, done, cases int) error {
	const many = 20_000
	if cases >= many {
		j.Progress.Update(stage, float64(done+1)/float64(cases), "cases")
	}
	return j.stopped()
}

// streamOf is a case's stream for the job's seed. Scalars' names enter it in lower case, which is
// all that sampler 1 knew at first.
func (j *Job) streamOf(c solver.Case) solver.Stream {
	c.Scalars = slices.Clone(c.Scalars)
	for i := range c.Scalars {
		c.Scalars[i].Name = strings.ToLower(c.Scalars[i].Name)
	}
	return c.Stream(int64(j.Settings.Ensemble.Seed))
}

func (j *Job) listStreamIDs() []int64 {
	ids := make([]int64, j.cases.Len())
	for index, point := range j.cases.All() {
		ids[index] = j.streamOf(j.physics(point)).ID()
	}
	return ids
}

// columns lists the parameters of the cases from one index up to another.
func (j *Job) columns(from, to int) (columns []dataset.Column) {
	for _, p := range j.Settings.Listed() {
		columns = append(columns, dataset.Column{Name: p.Name, Units: p.Units})
	}
	for index := from; index < to; index++ {
		point := j.cases.At(index)
		for i := range columns {
			columns[i].Values = append(columns[i].Values, point[columns[i].Name])
		}
	}
	return columns
}

func (j *Job) allColumns() []dataset.Column { return j.columns(0, j.cases.Len()) }

// convertEddies copies a log between the solver's type and the files', reusing dst.
func convertEddies[To, From solver.Eddy | dataset.Eddy](dst []To, log []From) []To {
	dst = dst[:0]
	for _, eddy := range log {
		dst = append(dst, To(eddy))
	}
	return dst
}
