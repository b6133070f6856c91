package flows

import (
	"fmt"
	"math"

	"eddyline/internal/figure"
	"eddyline/solver/model"
)

func init() {
	register(Kind{
		Name: "jet",
		Parameters: []Parameter{
			{Name: "velocity", Default: 10, Units: "m/s", Meaning: "U, m/s"},
			{Name: "width", Default: 0.01, Units: "m", Meaning: "D, m"},
			viscosity,
		},
		Defaults:     model.NewCase(nil),
		Realizations: 40,
		Build: func(c *model.Case, in Input) {
			c.Flow = Jet{Velocity: in.Values["velocity"], Width: in.Values["width"]}
			c.Viscosity = in.Values["viscosity"]
		},
		Figures: jetFigures,
	})
}

// Jet is a temporal plane jet: a top hat in u with smooth edges, in fluid at rest.
type Jet struct {
	Velocity float64 // U, m/s
	Width    float64 // D, m
}

// Initial is u = U/2·[tanh((y + D/2)/0.1D) − tanh((y − D/2)/0.1D)], and zero for v and w.
func (j Jet) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	edge := 0.1 * j.Width
	return j.Velocity / 2 * (model.Tanh((y+j.Width/2)/edge) - model.Tanh((y-j.Width/2)/edge))
}

// Scale is U.
func (j Jet) Scale() float64 { return j.Velocity }

// Thickness is D.
func (j Jet) Thickness() float64 { return j.Width }

// Traits declares that it is the same on both sides.
func (Jet) Traits() model.Traits { return model.Traits{Symmetry: model.Mirrored, KeyedOnEnd: true} }

func (j Jet) String() string { return fmt.Sprintf("jet velocity=%v width=%v", j.Velocity, j.Width) }

// centreVelocity is u at y = 0.
func centreVelocity(_, u []float64) float64 { return (u[(len(u)-1)/2] + u[len(u)/2]) / 2 }

// halfWidth is half the width of the part where u is above half its centre value.
func halfWidth(y, u []float64) float64 {
	half, width := centreVelocity(y, u)/2, 0.0
	for j := 1; j < len(u); j++ {
		low, high := min(u[j-1], u[j]), max(u[j-1], u[j])
		if low >= half {
			width += y[j] - y[j-1]
		} else if high > half {
			width += (y[j] - y[j-1]) * (high - half) / (high - low)
		}
	}
	return width / 2
}

func jetFigures(v View) []figure.Figure {
	width := jetLaw(v, halfWidth, 0.5, "t<sup>1/2</sup>")
	width.ID, width.Title, width.Y.Text = "halfWidth", "Half-width", "b (m)"
	centre := jetLaw(v, centreVelocity, -0.5, "t<sup>−1/2</sup>")
	centre.ID, centre.Title, centre.Y.Text = "centre", "Centre velocity", "u<sub>c</sub> (m/s)"
	return []figure.Figure{width, centre, jetCollapse(v)}
}

// jetLaw draws a measure of the mean over time, beside the power law that it should tend to.
func jetLaw(v View, measure func(y, u []float64) float64, power float64, law string) figure.Figure {
	mean := figure.Line{Name: "ensemble mean", Colour: figure.Black, X: v.Times[1:]}
	predicted := figure.Line{Name: "prediction", Colour: figure.Orange, X: v.Times[1:]}
	for snapshot := 1; snapshot < len(v.Times); snapshot++ {
		mean.Y = append(mean.Y, measure(v.Y, v.Mean.At(snapshot, 0)))
		if v.Predicted.Fields != nil {
			predicted.Y = append(predicted.Y, measure(v.Y, v.Predicted.At(snapshot, 0)))
		}
	}
	lines := []figure.Line{mean}
	if predicted.Y != nil {
		lines = append(lines, predicted)
	}
	last := mean.Y[len(mean.Y)-1]
	lines = append(lines, figure.Line{
		Name: law, Colour: figure.Blue, Dashed: true,
		X: []float64{v.End / 5, v.End}, Y: []float64{last * math.Pow(5, -power), last},
	})
	return figure.Figure{
		Caption: "The law of a turbulent plane jet, drawn through the last point.",
		X:       figure.Axis{Text: v.TimeLabel, Log: true},
		Y:       figure.Axis{Log: true},
		Lines:   lines,
	}
}

func jetCollapse(v View) figure.Figure {
	const reach = 3 // half-widths
	f := figure.Figure{
		ID: "collapse", Title: "Collapse of the mean profiles",
		Caption: "b is where the mean falls to half its centre value.",
		X:       figure.Axis{Text: "y / b", Range: []float64{-reach, reach}},
		Y:       figure.Axis{Text: "u / u<sub>c</sub>"},
	}
	count := min(len(figure.Sequence), v.Snapshots)
	for k := range count {
		snapshot := v.Snapshots * (k + 1) / count
		u := v.Mean.At(snapshot, 0)
		width, centre := halfWidth(v.Y, u), centreVelocity(v.Y, u)
		line := figure.Line{Name: fmt.Sprintf("%.3g s", v.Times[snapshot]), Colour: figure.Sequence[k]}
		for j, y := range v.Y {
			if math.Abs(y) <= reach*width {
				line.X, line.Y = append(line.X, y/width), append(line.Y, u[j]/centre)
			}
		}
		f.Lines = append(f.Lines, line.Thinned(150))
	}
	return f
}
