package jobs

import (
	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// physics is the solver's case at one point of a config's sweep.
func physics(c *configs.Config, p configs.Point) solver.Case {
	settings := solver.Case{
		Viscosity: p["viscosity"], Components: c.Flow.Components, Points: c.Grid.Points, Length: c.Grid.Length,
		End: c.Time.End, Snapshots: c.Time.Snapshots, DiffusionNumber: c.Time.DiffusionNumber,
		C: p["c"], Z: p["z"], Beta: p["beta"], Alpha: c.Eddies.Alpha, MaxSize: c.Eddies.MaxSize,
		SpinUp: c.Time.SpinUp, Diagnostics: c.Ensemble.Diagnostics,
	}
	curve := func(name string) solver.Curve { return solver.Curve{Y: c.Flow.Table["y"], Values: c.Flow.Table[name]} }
	switch c.Flow.Kind {
	case "mixing-layer":
		settings.Flow = solver.MixingLayer{Velocity: p["velocity"], Width: p["width"]}
	case "channel":
		channel := solver.NewChannel(p["re_tau"], c.Grid.Points)
		settings.Flow, settings.Viscosity, settings.Length = channel.Flow, channel.Viscosity, channel.Length
	case "profile":
		settings.Flow = solver.NewTable([...]solver.Curve{curve("u"), curve("v"), curve("w")})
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
			"table":  curve(scalar.Name).At,
		}[scalar.Profile]
		settings.Scalars = append(settings.Scalars, solver.Scalar{Name: scalar.Name, Schmidt: scalar.Schmidt, Initial: initial})
	}
	return settings
}

// gridOf describes a case's fields and axes for the files.
func gridOf(c solver.Case) dataset.Grid {
	grid := dataset.Grid{Fields: c.Fields(), Components: c.Components, Y: c.Y(), Times: c.Times(), Length: "m", Time: "s"}
	if _, inWallUnits := c.Flow.(solver.Channel); inWallUnits {
		grid.Length, grid.Time = "", ""
	}
	return grid
}

// caseAt is the case at a point, which opening the job has checked.
func (j *Job) caseAt(p configs.Point, index int) surrogate.Case {
	plan, err := solver.NewPlan(physics(j.Settings, p))
	if err != nil {
		panic(err)
	}
	return surrogate.Case{Plan: plan, Parameters: p, Index: index}
}

func (j *Job) caseOf(index int) surrogate.Case { return j.caseAt(j.points[index], index) }

func (j *Job) stream(index int) solver.Stream {
	return physics(j.Settings, j.points[index]).Stream(int64(j.Settings.Ensemble.Seed))
}

func (j *Job) streamIDs() []int64 {
	ids := make([]int64, len(j.points))
	for index := range ids {
		ids[index] = j.stream(index).ID()
	}
	return ids
}

// columns lists the parameters of every case.
func (j *Job) columns() (columns []dataset.Column) {
	for _, p := range j.Settings.Listed() {
		column := dataset.Column{Name: p.Name, Units: p.Units}
		for _, point := range j.points {
			column.Values = append(column.Values, point[p.Name])
		}
		columns = append(columns, column)
	}
	return columns
}

// convertEddies copies a log between the solver's type and the files', reusing dst.
func convertEddies[To, From solver.Eddy | dataset.Eddy](dst []To, log []From) []To {
	dst = dst[:0]
	for _, eddy := range log {
		dst = append(dst, To(eddy))
	}
	return dst
}
