package flows

import (
	"fmt"
	"math"

	"eddyline/internal/figure"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// This file draws the free flows, whose numbers [statistics.Spreading] lists.

// spreadingFigures goes by the flow's shape.
func spreadingFigures(v View) []figure.Figure {
	switch {
	case v.Curves["half_width"] != nil:
		return wakeFigures(v)
	case v.Curves["momentum_thickness"] != nil:
		return layerFigures(v)
	}
	return nil
}

// spreadingPublished gives the measured rates of a flow of its shape.
func spreadingPublished(setup *model.Setup) []Published {
	switch {
	case setup.Walls():
		return nil
	case model.IsShearLayer(setup.Initial()[0]):
		return []Published{
			publishedValue("growth_rate", rogersMoserRate, "DNS by Rogers and Moser, Phys. Fluids 6, 903 (1994)"),
			publishedValue("growth_rate", delvilleRate, "from the thicknesses measured by "+reference.Delville.Credit),
		}
	}
	return []Published{{
		Quantity: "spreading_rate", Low: 0.073, High: 0.103,
		Credit: "plane wakes measured by Wygnanski, Champagne and Marasli, J. Fluid Mech. 168, 31 (1986)",
	}}
}

// The growth rates of two mixing layers. The second is dθ/dx from x = 0.3 m on, times the streams' mean speed
// over their difference.
const rogersMoserRate, delvilleRate = 0.014, 0.0175

// history draws a quantity over time, from some snapshot on, and any prediction of it.
func (v View) history(name string, from int, change func(float64) float64) []figure.Line {
	mean := figure.Line{Name: "ensemble mean", Colour: figure.Black, X: v.Times[from:]}
	mean.Y = figure.Map(v.Curves[name][from:], change)
	if errors := v.Curves[name+statistics.ErrorSuffix]; errors != nil {
		mean.Errors = errors[from:]
	}
	if v.Predicted.Fields == nil || v.Predicted.Points != v.Points {
		return []figure.Line{mean}
	}
	values := statistics.Named(v.Setup, name).OfMoments(v.Setup, statistics.Moments{Mean: v.Predicted})
	predicted := figure.Line{Name: "prediction", Colour: figure.Orange, X: mean.X, Y: figure.Map(values[from:], change)}
	return []figure.Line{mean, predicted}
}

func unchanged(x float64) float64 { return x }

func wakeFigures(v View) []figure.Figure {
	excess := func(u float64) float64 { return math.Abs(u - v.Level(0)) }
	width := powerLaw(v, v.history("half_width", 1, unchanged), 0.5, "t<sup>1/2</sup>")
	width.ID, width.Title, width.Y.Text = "halfWidth", "Half-width", "b (m)"
	centre := powerLaw(v, v.history("centre_velocity", 1, excess), -0.5, "t<sup>−1/2</sup>")
	centre.ID, centre.Title, centre.Y.Text = "centre", "The centre's excess over the free stream", "U<sub>c</sub> (m/s)"
	return []figure.Figure{width, centre, wakeCollapse(v)}
}

// powerLaw sets lines over time beside the law that they should tend to.
func powerLaw(v View, lines []figure.Line, power float64, law string) figure.Figure {
	last := lines[0].Y[len(lines[0].Y)-1]
	return figure.Figure{
		Caption: "The law of a turbulent plane wake or temporal jet, drawn through the last point.",
		X:       figure.Axis{Text: v.TimeLabel, Log: true},
		Y:       figure.Axis{Log: true},
		Lines: append(lines, figure.Line{
			Name: law, Colour: figure.Blue, Dashed: true,
			X: []float64{v.End / 5, v.End}, Y: []float64{last * math.Pow(5, -power), last},
		}),
	}
}

// similar draws a profile as (value − origin)/unit over (y − middle)/width, as far as some reach.
func (v View) similar(profile []float64, origin, unit, middle, width, reach float64) figure.Line {
	var line figure.Line
	for j, y := range v.Y {
		if math.Abs(y-middle) <= reach*width {
			line.X, line.Y = append(line.X, (y-middle)/width), append(line.Y, (profile[j]-origin)/unit)
		}
	}
	return line.Thinned(150)
}

func wakeCollapse(v View) figure.Figure {
	const reach = 3 // half-widths
	f := figure.Figure{
		ID: "collapse", Title: "Collapse of the mean profiles",
		Caption: "b is where the mean's excess over the free stream is half that at the centre.",
		X:       figure.Axis{Text: "y / b", Range: []float64{-reach, reach}},
		Y:       figure.Axis{Text: "excess / U<sub>c</sub>"},
	}
	middle := statistics.Centre(v.Setup)
	count, unit := min(len(figure.Sequence), v.Snapshots), "s"
	if v.IsSpatial() {
		unit = "m"
	}
	for k := range count {
		snapshot := v.Snapshots * (k + 1) / count
		excess := v.Curves["centre_velocity"][snapshot] - v.Level(0)
		line := v.similar(v.Mean.At(snapshot, 0), v.Level(0), excess, middle, v.Curves["half_width"][snapshot], reach)
		line.Name, line.Colour = fmt.Sprintf("%.3g %s", v.Times[snapshot], unit), figure.Sequence[k]
		f.Lines = append(f.Lines, line)
	}
	return f
}

func layerFigures(v View) []figure.Figure {

	lower, upper := v.Streams()
	last := v.Curves["momentum_thickness"][v.Snapshots]
	halfway := last - rogersMoserRate*math.Abs(upper-lower)*v.End/2
	thickness := figure.Figure{
		ID: "thickness", Title: "Momentum thickness",
		Caption: "The slope is that of the DNS by Rogers and Moser (1994), drawn through the last point.",
		X:       figure.Axis{Text: v.TimeLabel},
		Y:       figure.Axis{Text: "θ (m)", FromZero: true},
		Lines: append(v.history("momentum_thickness", 0, unchanged), figure.Line{
			Name: "slope 0.014 U", X: []float64{v.End / 2, v.End}, Y: []float64{halfway, last},
			Colour: figure.Blue, Dashed: true,
		}),
	}
	return append([]figure.Figure{thickness}, layerProfiles(v)...)
}

// layerProfiles sets the last snapshot beside measured layers, with the faster stream on the right.
func layerProfiles(v View) []figure.Figure {
	const reach = 6 // momentum thicknesses
	lower, upper := v.Streams()
	slower, difference := min(lower, upper), math.Abs(upper-lower)
	middle := (0.5 - (v.LineMean(v.Initial()[0])-lower)/(upper-lower)) * v.Length
	ours := func(name string, profile []float64, origin float64, colour string) figure.Line {
		line := v.similar(profile, origin, difference, middle, v.Curves["momentum_thickness"][v.Snapshots], reach)
		line.Name, line.Colour = name, colour
		line.X = figure.Map(line.X, func(x float64) float64 { return x * math.Copysign(1, upper-lower) })
		return line
	}
	axis := figure.Axis{Text: "y / θ", Range: []float64{-reach, reach}}
	mean := figure.Figure{
		ID: "layer-mean", Title: "Mean velocity at the end",
		Caption: "Points: measured by " + reference.Delville.Credit + ".",
		X:       axis, Y: figure.Axis{Text: "(u − slower stream) / U"},
		Lines: []figure.Line{ours("ensemble mean", v.Mean.At(v.Snapshots, 0), slower, figure.Black)},
	}
	mean.Lines = append(mean.Lines, measured(reference.Delville, "u_mean", figure.Blue))
	rms := figure.Figure{
		ID: "layer-rms", Title: "Fluctuations of u at the end",
		Caption: fmt.Sprintf("Points: measured by %s, and by %s.", reference.Delville.Credit, reference.BellMehta.Credit),
		X:       axis, Y: figure.Axis{Text: "rms / U", FromZero: true},
		Lines: []figure.Line{
			ours("ensemble", v.RMS.At(v.Snapshots, 0), 0, figure.Black),
			measured(reference.Delville, "u_rms", figure.Blue), measured(reference.BellMehta, "u_rms", figure.Green),
		},
	}
	return []figure.Figure{mean, rms}
}

func measured(layer reference.Layer, quantity, colour string) figure.Line {
	curve := layer.Profile(quantity)
	return figure.Line{Name: layer.Name, X: curve.Y, Y: curve.Values, Colour: colour, Markers: true}.Thinned(40)
}
