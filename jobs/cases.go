package jobs

import (
	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// physics is the solver's case at one point of a config's sweep.
func physics(c *configs.Config, p configs.Point) solver.Case {
	return solver.Case{
		Flow: solver.Jet{Velocity: p["velocity"], Width: p["width"]}, Viscosity: p["viscosity"], Components: c.Flow.Components,
		Points: c.Grid.Points, Length: c.Grid.Length,
		End: c.Time.End, Snapshots: c.Time.Snapshots, DiffusionNumber: c.Time.DiffusionNumber,
		C: p["c"], Z: p["z"], Beta: p["beta"], Alpha: c.Eddies.Alpha, MaxSize: c.Eddies.MaxSize,
	}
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
