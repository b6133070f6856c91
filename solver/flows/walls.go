package flows

import (
	"math"

	"eddyline/internal/figure"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// This file has what the flows between walls share.

// wallLayer is the thickness, in wall units, that holds the spacing to its limit.
const wallLayer = model.FewestSpacings * model.MostWallUnits

// pointsBetweenWalls gives the spacing that the constants belong to. That is about one wall unit:
// 1201 points at Re_τ = 587.19.
func pointsBetweenWalls(reTau float64) int { return max(17, 2*int(math.Round(600*reTau/587.19))+1) }

// shownBetweenWalls is the points that show the cells of the adaptive engine. They crowd towards the walls.
const shownBetweenWalls = 401

var (
	bulkVelocity = statistics.Number("bulk_velocity", statistics.Speed, (*statistics.Ensemble).BulkVelocity)
	reTau        = statistics.Number("re_tau", statistics.Unit{}, (*statistics.Ensemble).ReTau)
)

// sameReynolds is how far a case's Reynolds number may be from a DNS's, for their numbers to be compared.
const sameReynolds = 0.02

func isWithin(value, other, tolerance float64) bool { return math.Abs(value/other-1) < tolerance }

// wallFigures draws a flow in the units of its measured friction, if it has a wall at each side.
func wallFigures(v View) []figure.Figure {
	measured := v.Curves["re_tau"]
	if measured == nil || measured[0] == 0 {
		return nil
	}
	wall := newWallView(v, measured[0]*v.Viscosity/(v.Length/2))
	figures := []figure.Figure{wall.meanVelocity(), wall.fluctuations()}
	if v.Diagnostics {
		figures = append(figures, wall.stress())
	}
	for _, field := range wall.scalarsThroughWall() {
		figures = append(figures, wall.meanScalar(field))
	}
	return figures
}

// wallView is the half of a line that is next to the lower wall.
type wallView struct {
	View
	friction float64 // u_τ
	nodes    []int   // that are drawn: all near the wall, and fewer further out
	distance []float64
}

func newWallView(v View, friction float64) wallView {
	w := wallView{View: v, friction: friction}
	wall := 0
	for v.Y[wall] < -v.Length/2*(1+1e-9) { // the dataset's line may be longer than the case's
		wall++
	}
	for _, i := range figure.ThinForLogAxis(1, (len(v.Y)+1)/2-wall) {
		w.nodes = append(w.nodes, wall+i)
		w.distance = append(w.distance, v.Y[wall+i]+v.Length/2)
	}
	return w
}

// line draws the size of (curve − origin)/unit over y⁺.
func (w wallView) line(name, curve string, origin, unit float64, colour string) figure.Line {
	profile := figure.Pick(w.Curves[curve], w.nodes)
	return figure.Line{
		Name: name, Colour: colour,
		X:      figure.Map(w.distance, func(y float64) float64 { return y * w.friction / w.Viscosity }),
		Y:      figure.Map(profile, func(x float64) float64 { return math.Abs((x - origin) / unit) }),
		Errors: w.errors(curve, unit),
	}
}

// errors gives those of a curve in some unit, or nil if the file has none.
func (w wallView) errors(curve string, unit float64) []float64 {
	errors := w.Curves[curve+statistics.ErrorSuffix]
	if errors == nil {
		return nil
	}
	return figure.Map(figure.Pick(errors, w.nodes), func(x float64) float64 { return math.Abs(x / unit) })
}

func (w wallView) axis() figure.Axis {
	middle := w.Length / 2 * w.friction / w.Viscosity
	nearest := 0.9 / math.Cbrt(w.HighestSchmidt())
	return figure.Axis{Text: "y<sup>+</sup>", Log: true, Range: []float64{nearest, max(2, middle)}}
}

func (w wallView) meanVelocity() figure.Figure {
	u := w.Curves["u_time_mean"]
	return figure.Figure{
		ID: "wall-law", Title: "Mean velocity in wall units", Caption: "Relative to the lower wall.",
		X: w.axis(), Y: figure.Axis{Text: "u<sup>+</sup>"},
		Lines: []figure.Line{w.line("u", "u_time_mean", u[w.nodes[0]-1], w.friction, figure.Black)},
	}
}

func (w wallView) fluctuations() figure.Figure {
	f := figure.Figure{
		ID: "wall-rms", Title: "Fluctuations in wall units",
		X: w.axis(), Y: figure.Axis{Text: "rms / u<sub>τ</sub>"},
	}
	for i, name := range model.VelocityNames[:w.Components] {
		f.Lines = append(f.Lines, w.line(name, name+"_time_rms", 0, w.friction, figure.Palette[i]))
	}
	return f
}

// stress needs the diagnostics.
func (w wallView) stress() figure.Figure {
	u, flux := w.Curves["u_time_mean"], w.Curves["u_flux_time_mean"]
	wallStress := w.friction * w.friction
	x := figure.Map(w.distance, func(y float64) float64 { return y / (w.Length / 2) })
	byEddies := figure.Line{Name: "by eddies", X: x, Errors: w.errors("u_flux_time_mean", wallStress), Colour: figure.Blue}
	viscous := figure.Line{Name: "viscous", X: x, Colour: figure.Green}
	total := figure.Line{Name: "total", X: x, Colour: figure.Black}
	for _, j := range w.nodes {
		viscosity := w.Viscosity
		if active := w.ActiveField(); active >= 0 {
			viscosity = w.DiffusivityAt(0, w.Curves[w.Field(active).Name+"_time_mean"][j])
		}
		shear := viscosity * (u[j+1] - u[j-1]) / (w.Y[j+1] - w.Y[j-1])
		byEddies.Y = append(byEddies.Y, -flux[j]/wallStress)
		viscous.Y = append(viscous.Y, shear/wallStress)
		total.Y = append(total.Y, (shear-flux[j])/wallStress)
	}
	return figure.Figure{
		ID: "stress", Title: "Shear stress",
		X: figure.Axis{Text: "distance from the wall / half the line"}, Y: figure.Axis{Text: "stress / wall stress"},
		Lines: []figure.Line{byEddies, viscous, total},
	}
}

// scalarsThroughWall lists the scalars that the lower wall does not insulate.
func (w wallView) scalarsThroughWall() []int {
	var fields []int
	for field := w.Components; field < w.FieldCount(); field++ {
		end := w.Field(field).Ends[model.Lower]
		if end.Kind == model.FixedValue || end.Value != 0 {
			fields = append(fields, field)
		}
	}
	return fields
}

func (w wallView) meanScalar(field int) figure.Figure {
	name := w.Field(field).Name
	curve := name + "_time_mean"
	atWall := w.Curves[curve][w.nodes[0]-1]
	flux := statistics.TimeMean(w.Case, w.Curves[name+"_lower_wall_flux"])[0]
	return figure.Figure{
		ID: name + "-wall-law", Title: "Mean " + name + " in wall units",
		Caption: "The difference from the lower wall, over the flux through it divided by the friction velocity.",
		X:       w.axis(), Y: figure.Axis{Text: name + "<sup>+</sup>"},
		Lines: []figure.Line{w.line(name, curve, atWall, flux/w.friction, figure.Black)},
	}
}
