package flows

import (
	"fmt"
	"slices"

	"eddyline/internal/figure"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func init() {
	defaults := NewRoundJet()
	jet := defaults.Flow.(RoundJet)
	register(Kind{
		Name: "round-jet",
		Parameters: []Parameter{
			{Name: "velocity", Default: jet.Velocity, Units: "m/s", Meaning: "U, at the nozzle and above the co-flow, m/s"},
			{Name: "width", Default: jet.Diameter, Units: "m", Meaning: "D, the nozzle's diameter, m"},
			{Name: "co_flow", Default: jet.CoFlow, Low: -1e15, High: 1e15, Units: "m/s", Meaning: "u outside the jet, m/s"},
			{Name: viscosity.Name, Default: defaults.Viscosity, Units: viscosity.Units, Meaning: viscosity.Meaning},
		},
		Defaults:     defaults,
		Realizations: 256,
		Build: func(c *model.Case, in Input) {
			c.Flow = RoundJet{Velocity: in.Values["velocity"], Diameter: in.Values["width"], CoFlow: in.Values["co_flow"]}
			c.Viscosity = in.Values["viscosity"]
		},
		Figures:   roundJetFigures,
		Published: roundJetPublished,
	})
}

// RoundJet leaves a nozzle into a slow stream. The line is a diameter, and is marched downstream in x.
type RoundJet struct {
	Velocity float64 // U, above the co-flow, m/s
	Diameter float64 // D, m
	CoFlow   float64 // m/s
}

// NewRoundJet returns the air jet that Hussein, Capp and George measured, as far as x = 100 D.
func NewRoundJet() model.Case {
	c := model.NewCase(RoundJet{Velocity: 56.2, Diameter: 0.0254, CoFlow: 0.04})
	c.Viscosity, c.Components = 1.534e-5, 3
	c.Points, c.Length, c.End = 401, 4, 2.54
	c.C, c.Z, c.Beta, c.Alpha = 7.3, 400, 0.286, 2.0/3
	return onAdaptive(c)
}

// Initial is the co-flow and U/2·[tanh((y + D/2)/0.05D) − tanh((y − D/2)/0.05D)] for u, and zero for v and w.
func (j RoundJet) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	return j.CoFlow + float64(j.Velocity*topHat(y, j.Diameter, 0.05*j.Diameter))
}

// Scale is U.
func (j RoundJet) Scale() float64 { return j.Velocity }

// Thickness is D.
func (j RoundJet) Thickness() float64 { return j.Diameter }

// Traits declares its geometry, and that it is marched in x.
func (RoundJet) Traits() model.Traits {
	return model.Traits{Symmetry: model.Mirrored, Geometry: model.Round, IsSpatial: true}
}

func (j RoundJet) String() string {
	return fmt.Sprintf("round-jet velocity=%v width=%v co_flow=%v", j.Velocity, j.Diameter, j.CoFlow)
}

// Quantities is its width, its spreading, and the B of its decay U_c/U = B·D/(x − x₀).
func (RoundJet) Quantities(setup *model.Setup) []statistics.Quantity {
	decay := statistics.Quantity{Name: "decay_constant", Of: func(e *statistics.Ensemble) []float64 {
		jet := e.Flow.(RoundJet)
		return []float64{1 / (jet.Diameter * e.LateSlope(figure.Map(e.CentreVelocity(), jet.decay)))}
	}}
	return append(statistics.Spreading(setup), statistics.OfHistory(decay))
}

// decay is U over the centre's excess.
func (j RoundJet) decay(centre float64) float64 { return j.Velocity / (centre - j.CoFlow) }

// Hussein, Capp and George fitted these to their jet. The origin is in diameters.
const husseinSpreading, husseinDecay, husseinOrigin = 0.094, 5.8, 4

func roundJetPublished(setup *model.Setup) []Published {
	const mostCoFlow = 0.005 // of U; a faster one slows the spreading
	if jet := setup.Flow.(RoundJet); jet.CoFlow > mostCoFlow*jet.Velocity || setup.DensityVaries() {
		return nil
	}
	credit := "a jet measured by " + reference.Hussein.Credit
	return []Published{
		publishedValue("spreading_rate", husseinSpreading, credit), publishedValue("decay_constant", husseinDecay, credit),
	}
}

func roundJetFigures(v View) []figure.Figure {
	jet, points := v.Flow.(RoundJet), "Points: measured by "+reference.Hussein.Credit+"."
	width := figure.Figure{
		ID: "halfWidth", Title: "Half-width", Caption: "Dashed: the line fitted by " + reference.Hussein.Credit + ".",
		X: figure.Axis{Text: v.TimeLabel}, Y: figure.Axis{Text: "b (m)", FromZero: true},
		Lines: append(v.history("half_width", 0, unchanged), figure.Line{
			Name: "slope 0.094", Colour: figure.Blue, Dashed: true,
			X: []float64{husseinOrigin * jet.Diameter, v.End},
			Y: []float64{0, husseinSpreading * (v.End - husseinOrigin*jet.Diameter)},
		}),
	}

	ours, theirs := v.history("centre_velocity", 0, jet.decay), measured(reference.Hussein, "decay", figure.Blue)
	ours[0].Errors = slices.Clone(ours[0].Errors)
	for i := range ours[0].Errors {
		ours[0].Errors[i] *= ours[0].Y[i] * ours[0].Y[i] / jet.Velocity
	}
	theirs.X = figure.Map(theirs.X, func(x float64) float64 { return x * jet.Diameter })
	decay := figure.Figure{
		ID: "decay", Title: "Decay on the axis", Caption: points,
		X: figure.Axis{Text: v.TimeLabel}, Y: figure.Axis{Text: "U / U<sub>c</sub>", FromZero: true},
		Lines: append(ours, theirs),
	}
	return []figure.Figure{width, decay, wakeCollapse(v), roundJetProfile(v, points)}
}

// roundJetProfile sets the last station beside the measured profiles, on the scale of each one's own half-width.
func roundJetProfile(v View, caption string) figure.Figure {
	const reach = 3 // half-widths
	excess, width := v.Curves["centre_velocity"][v.Snapshots]-v.Level(0), v.Curves["half_width"][v.Snapshots]
	f := figure.Figure{
		ID: "similarity", Title: "Mean and rms of u at the end", Caption: caption,
		X: figure.Axis{Text: "y / b", Range: []float64{-reach, reach}}, Y: figure.Axis{Text: "over U<sub>c</sub>"},
	}
	add := func(name string, profile []float64, origin float64, colour string) {
		ours, theirs := v.similar(profile, origin, excess, 0, width, reach), measured(reference.Hussein, "u_"+name, colour)
		ours.Name, ours.Colour, theirs.Name = name, colour, name+", measured"
		theirs.X = figure.Map(theirs.X, func(x float64) float64 { return x / husseinSpreading })
		f.Lines = append(f.Lines, ours, theirs)
	}
	add("mean", v.Mean.At(v.Snapshots, 0), v.Level(0), figure.Black)
	add("rms", v.RMS.At(v.Snapshots, 0), 0, figure.Blue)
	return f
}
