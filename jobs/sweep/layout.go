package sweep

import (
	"fmt"
	"strconv"

	"eddyline/configs"
	"eddyline/internal/version"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// decimals rounds coordinates, so that they are the numbers that a user types.
func decimals(values []float64) []float64 {
	for i, x := range values {
		values[i] = model.AsTyped(x)
	}
	return values
}

// InFiles is a case that has the axes of the files. If the cases end at different times, it ends at 1.
func (s *Sweep) InFiles() model.Case { return s.inFiles().On(s.Grid) }

func (s *Sweep) firstCase() model.Case {
	c := s.Case(s.At(0))
	if s.Config.Sweeps("end") {
		c.End = 1
	}
	return c
}

// AxisValues is the places along an axis of the files.
func (s *Sweep) AxisValues(axis statistics.Axis) []float64 { return decimals(axis.Values(s.InFiles())) }

// Layout describes the fields and the axes of the files.
func (s *Sweep) Layout() dataset.Grid {
	c := s.InFiles()
	grid := dataset.Grid{Fields: c.Fields(), Components: c.Components, Fractions: s.Config.Sweeps("end")}
	grid.IsSpatial = s.Config.IsSpatial()
	grid.Y, grid.Times = decimals(c.Y()), decimals(c.Times())
	if s.Config.FlowKind().Units == nil {
		grid.Length, grid.Time = "m", "s"
	}
	return grid
}

// Dataset is the sweep's, in some files.
func (s *Sweep) Dataset(paths dataset.Paths) dataset.Dataset {
	d := dataset.Dataset{Paths: paths, Grid: s.Layout(), Extended: s.Config.IsExtended()}
	d.Provenance = dataset.Provenance{
		Commit: version.Commit(), Sampler: solver.SamplerVersion, Settings: s.Config.TOML(configs.DataSections),
	}
	switch {
	case !s.Config.Ensemble.Diagnostics:
	case s.sweepsSpinUp: // which is then part of each case's ID
		d.Gathered = "diagnostics"
	default:
		d.Gathered = fmt.Sprint("diagnostics after ", s.At(0)["spin_up"])
	}
	if g := s.Config.Gathering(); g.Statistics != nil || g.Samples > 1 {
		d.Gathered += fmt.Sprintf(" %v at %v, %d bins, by %q, %d samples", g.Statistics, g.At, g.Bins, g.Condition, g.Samples)
	}
	return d
}

// Quantities lists the further statistics that every case has, with their errors.
func (s *Sweep) Quantities() []statistics.Quantity { return statistics.WithErrors(s.Plan(0).Setup) }

// listed is the parameters that the files give for each case. Where the flow has chosen different
// grids, those are among them.
func (s *Sweep) listed() []configs.Parameter {
	listed := s.Config.Listed()
	for _, p := range s.Config.Parameters() {
		if p.Automatic() && !s.Shared {
			listed = append(listed, p)
		}
	}
	return listed
}

// Columns gives the parameters of the cases from one index up to another.
func (s *Sweep) Columns(from, to int) []dataset.Column {
	var columns []dataset.Column
	for _, p := range s.listed() {
		columns = append(columns, dataset.Column{Name: p.Name, Units: p.Units})
	}
	for index := from; index < to; index++ {
		point := s.At(index)
		for i := range columns {
			columns[i].Values = append(columns[i].Values, point[columns[i].Name])
		}
	}
	return columns
}

// AllColumns gives those of every case.
func (s *Sweep) AllColumns() []dataset.Column { return s.Columns(0, s.Len()) }

// FormatNumber writes a number for a table, so that it reads back exactly.
func FormatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// TableColumns returns the headings of a CSV table's columns on cases, and what gives a case's cells.
func (s *Sweep) TableColumns() (headings []string, cells func(index int, point configs.Point) []string) {
	headings = []string{"case"}
	for _, p := range s.Config.Listed() {
		headings = append(headings, p.Name)
	}
	names := headings[1:]
	return headings, func(index int, point configs.Point) []string {
		row := []string{strconv.Itoa(index)}
		for _, name := range names {
			row = append(row, FormatNumber(point[name]))
		}
		return row
	}
}
