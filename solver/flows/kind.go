// Package flows holds the flows that a config can name, a file each. A file has the flow's physics,
// as a [model.Flow], and registers the [Kind] that the schema, the stages and the report go by.
package flows

import (
	"maps"
	"slices"

	"eddyline/internal/figure"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// Kind is a value of flow.kind.
type Kind struct {
	Name string
	// Parameters are the flow's own keys under [flow], from the one that a sweep varies slowest.
	Parameters []Parameter
	// Defaults holds the grid, the times and the constants that a config need not give.
	Defaults model.Case
	// Adaptive, if not nil, replaces them on that engine, for a flow whose constants differ there.
	Adaptive     *model.Case
	Realizations int
	// Points, if not nil, chooses a case's points when the config leaves that to the flow.
	Points func(Values) int
	// FilePoints, if not 0, is the points of the files, however many the cases compute on.
	FilePoints int
	// Units is nil for a flow in SI. One in its own units has no grid.length to set.
	Units *Units
	Table TableUse
	// WallDefaults, if not nil, lets a config give the velocities ends and sources. Its constants
	// are the defaults if they then have a wall.
	WallDefaults *model.Case
	// ByShape, if not nil, names the shape of a table's u, and gives the constants that suit it.
	ByShape func(u []float64) (shape string, constants model.Case)

	// Build completes a case, whose grid, times and constants are set.
	Build func(c *model.Case, in Input)
	// Figures, if not nil, draws a case for the report.
	// A comparison of runs overlays the first line of each figure, so that should be the case's own.
	Figures func(View) []figure.Figure
	// Published, if not nil, gives what others have found for a case's single numbers.
	Published func(*model.Setup) []Published
}

// OnAdaptive returns the kind with the defaults of the adaptive engine.
func (k Kind) OnAdaptive() Kind {
	if k.Adaptive != nil {
		k.Defaults = *k.Adaptive
	}
	k.Defaults, k.Points = onAdaptive(k.Defaults), nil
	if k.WallDefaults != nil {
		k.WallDefaults = new(NewAdaptiveChannel(1))
	}
	return k
}

// onAdaptive gives a case the usual numerical settings of that engine.
func onAdaptive(c model.Case) model.Case {
	c.Resolution, c.DiffusionNumber = 1, 0.45
	return c
}

// Published is a value from the literature, or a range of them. A quantity may have several.
type Published struct {
	Quantity  string  // the name of one of the flow's single numbers
	Low, High float64 // equal for one value
	Credit    string  // what kind of work it is, its authors, and where it appeared
}

func publishedValue(quantity string, value float64, credit string) Published {
	return Published{Quantity: quantity, Low: value, High: value, Credit: credit}
}

// Parameter is a number that a config may set or sweep.
type Parameter struct {
	Name      string
	Default   float64
	Low, High float64 // zero for any positive value
	Units     string
	Meaning   string
}

// Values holds parameters by name.
type Values = map[string]float64

// Units labels the axes of a flow without dimensions.
type Units struct {
	Y, Time       string
	Length, Speed string // the symbols of its units, in plain text, as "h" and "u_τ"; empty if they have none
}

// TableUse says what a flow does with flow.profile.
type TableUse int

// The uses of a table.
const (
	NoTable      TableUse = iota
	MayStartFrom          // it replaces the initial state
	NeedsTable            // it is the flow
)

// Input is what a config says of one case's flow.
type Input struct {
	Values     Values
	Table      *model.Table // nil without flow.profile
	Velocities [model.MaxComponents]model.Conditions
}

// View is one case's results, for its figures.
type View struct {
	*model.Setup
	Y, Times  []float64
	TimeLabel string
	Mean, RMS statistics.Trajectory
	Predicted statistics.Trajectory // a surrogate's mean; it has no fields if there is none
	// Curves holds the quantities that lie along at most one axis, by name.
	Curves map[string][]float64
}

var kinds = map[string]Kind{}

func register(kind Kind) { kinds[kind.Name] = kind }

// Names lists all kinds.
func Names() []string { return slices.Sorted(maps.Keys(kinds)) }

// Named returns the kind of that name, or the zero Kind.
func Named(name string) Kind { return kinds[name] }

// viscosity is the parameter of every flow in SI.
var viscosity = Parameter{Name: "viscosity", Default: 4e-5, Units: "m2/s", Meaning: "kinematic viscosity, m²/s"}
