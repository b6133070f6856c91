package flows

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/internal/figure"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func init() {
	const reTau = 587.19 // that of the DNS on which the constants were calibrated
	defaults, adaptive := NewChannel(reTau, pointsBetweenWalls(reTau)), NewAdaptiveChannel(reTau)
	defaults.Diagnostics, adaptive.Diagnostics = true, true
	register(Kind{
		Name: "channel",
		Parameters: []Parameter{
			{Name: "re_tau", Default: reTau, Low: 1, High: 1e6, Units: "1", Meaning: "friction Reynolds number"},
		},
		Defaults:     defaults,
		Adaptive:     &adaptive,
		Realizations: 16,
		Points:       func(v Values) int { return pointsBetweenWalls(v["re_tau"]) },
		Units:        &Units{Y: "y / h", Time: "t u<sub>τ</sub> / h", Length: "h", Speed: "u_τ"},
		Table:        MayStartFrom,
		Build: func(c *model.Case, in Input) {
			c.Flow, c.Start = Channel{ReTau: in.Values["re_tau"]}, in.Table
			c.Viscosity = 1 / in.Values["re_tau"]
		},
		Figures:   channelFigures,
		Published: channelPublished,
	})
}

// Channel is the flow between two walls, from rest. Lengths are in half-heights and velocities
// in friction velocities, so the line has length 2 and the viscosity is 1/ReTau.
type Channel struct{ ReTau float64 }

// NewChannel returns the settings under which the channel matches DNS at Re_τ = 587.19, on 1201
// points. Keep that spacing of about one wall unit at other Re_τ.
func NewChannel(reTau float64, points int) model.Case {
	return model.Case{
		Flow: Channel{ReTau: reTau}, Viscosity: 1 / reTau, Components: 3,
		Points: points, Length: 2,
		End: 500, SpinUp: 100, Snapshots: 250, DiffusionNumber: 0.4,
		C: 9, Z: 450, Beta: math.Inf(1), Alpha: 2.0 / 3, MaxSize: 1.0 / 3,
	}
}

// NewAdaptiveChannel returns those of the adaptive engine, which serve every Re_τ.
func NewAdaptiveChannel(reTau float64) model.Case {
	c := onAdaptive(NewChannel(reTau, shownBetweenWalls))
	c.C, c.Z, c.Alpha, c.MaxSize = 5.3, 300, 1.0/6, 0.5
	return c
}

// Initial is rest.
func (Channel) Initial(int, float64) float64 { return 0 }

// Scale is the centre velocity by the logarithmic law.
func (c Channel) Scale() float64 { return 2.5*math.Log1p(c.ReTau) + 5.5 }

// Thickness is that of the layer at each wall.
func (c Channel) Thickness() float64 { return wallLayer / c.ReTau }

// Traits declares no-slip walls, and the pressure gradient that balances a wall stress of 1.
func (c Channel) Traits() model.Traits {
	return model.Traits{
		Velocities: [3]model.Conditions{model.Walls(0, 0, model.Source{Rate: 1}), model.Walls(0, 0), model.Walls(0, 0)},
		Symmetry:   model.Mirrored,
		Range:      c.Scale(),
		KeyedOnEnd: true,
	}
}

func (c Channel) String() string { return fmt.Sprintf("channel re_tau=%v", c.ReTau) }

// Quantities leaves out re_tau, which is the channel's parameter.
func (Channel) Quantities(setup *model.Setup) []statistics.Quantity {
	skinFriction := statistics.Number("skin_friction", statistics.Unit{}, func(e *statistics.Ensemble) float64 {
		return channelFriction(e.BulkVelocity())
	})
	return append([]statistics.Quantity{bulkVelocity, skinFriction}, statistics.Nusselt(setup)...)
}

// channelFriction is the skin friction at a bulk velocity in wall units.
func channelFriction(bulk float64) float64 { return 2 / (bulk * bulk) }

// leastTurbulent is the Re_τ from which the laws of turbulent friction hold.
const leastTurbulent = 170

func publishedBulk(bulk float64, credit string) []Published {
	return []Published{
		publishedValue("bulk_velocity", bulk, credit), publishedValue("skin_friction", channelFriction(bulk), credit),
	}
}

// channelPublished has the DNS at the case's Re_τ, if there is one, and Dean's fit to experiments.
func channelPublished(setup *model.Setup) []Published {
	if setup.ActiveField() >= 0 {
		return varyingPublished(setup)
	}
	var all []Published
	reTau := 1 / setup.Viscosity
	if data := reference.Nearest(reference.Channels, reTau); isWithin(reTau, data.ReTau, sameReynolds) {
		dns := data.Columns()
		all = publishedBulk(reference.Bulk(dns["y"], dns["u"]), dnsCredit(data))
	}

	if reTau >= leastTurbulent {
		// C_f = 0.073·Re^(−1/4), where Re = 2·Re_τ·U_b is on the gap.
		bulk := math.Pow(2/0.073*math.Pow(2*reTau, 0.25), 1/1.75)
		all = append(all, publishedBulk(bulk, "a fit to experiments, by Dean, J. Fluids Eng. 100, 215 (1978)")...)
	}
	if len(setup.Scalars) > 0 && isPatels(setup.Field(setup.Components), reTau, sameReynolds) {
		dns := reference.Patel.Columns()
		carried := floats.MulTo(make([]float64, len(dns["u"])), dns["u"], dns["theta"])
		bulkHeat := reference.Bulk(dns["y"], carried) / reference.Bulk(dns["y"], dns["u"])
		all = append(all, publishedValue("nusselt", 4*reference.Patel.ReTau/bulkHeat, dnsCredit(reference.Patel)))
	}
	return all
}

func channelFigures(v View) []figure.Figure {
	if v.ActiveField() >= 0 {
		return varyingFigures(v)
	}
	return ductFigures(v, reference.Nearest(reference.Channels, 1/v.Viscosity))
}

// ductFigures draws a channel or a pipe beside a DNS.
func ductFigures(v View, data reference.Data) []figure.Figure {
	dns, wall := data.Columns(), newWallView(v, 1)
	caption := dnsCaption(data)
	dnsYPlus := figure.Map(dns["y"], func(y float64) float64 { return y * data.ReTau })

	mean := wall.meanVelocity()
	mean.Caption = caption
	mean.Lines = append(mean.Lines, dnsLine(mean.Lines[0], dnsYPlus, dns["u"]))

	rms := wall.fluctuations()
	rms.Caption = caption + " ODT treats v and w alike."
	for _, line := range rms.Lines {
		rms.Lines = append(rms.Lines, dnsLine(line, dnsYPlus, figure.Map(dns[line.Name+line.Name], math.Sqrt)))
	}

	figures := []figure.Figure{mean, rms}
	if v.Diagnostics {
		stress := wall.stress()
		stress.Caption = caption + " The total should be 1 − y/h."
		byEddies := figure.Map(dns["uv"], func(uv float64) float64 { return -uv })
		stress.Lines = append(stress.Lines, dnsLine(stress.Lines[0], dns["y"], byEddies))
		figures = append(figures, stress)
	}
	for _, field := range wall.scalarsThroughWall() {
		f := wall.meanScalar(field)
		if v.Geometry() == model.Planar {
			f = withHeatedDNS(f, v.Field(field), 1/v.Viscosity)
		}
		figures = append(figures, f)
	}
	return figures
}

// isEvenlyHeated reports whether a scalar is set up as in the DNS of heated channels.
func isEvenlyHeated(scalar model.Field) bool {
	hasEvenSource := len(scalar.Sources) == 1 && !scalar.Sources[0].FollowsU && scalar.SourceRate() != 0
	return hasEvenSource && scalar.Ends[0].Kind == model.FixedValue && scalar.Ends[0] == scalar.Ends[1]
}

func isPatels(scalar model.Field, reTau, tolerance float64) bool {
	return isEvenlyHeated(scalar) && scalar.Schmidt == 1 && isWithin(reTau, reference.Patel.ReTau, tolerance)
}

// withHeatedDNS adds the DNS to a scalar's figure, if there is one of that set-up.
func withHeatedDNS(f figure.Figure, scalar model.Field, reTau float64) figure.Figure {
	const tolerance = 0.1 // a profile in wall units changes little with Re_τ
	if isPatels(scalar, reTau, tolerance) {
		dns := reference.Patel.Columns()
		yPlus := figure.Map(dns["y"], func(y float64) float64 { return y * reference.Patel.ReTau })
		f.Caption += " " + dnsCaption(reference.Patel)
		f.Lines = append(f.Lines, dnsLine(f.Lines[0], yPlus, dns["theta"]))
	}
	dns := reference.KimMoin.Columns()
	theta := dns[fmt.Sprint("T_pr", scalar.Schmidt)]
	if isEvenlyHeated(scalar) && isWithin(reTau, reference.KimMoin.ReTau, tolerance) && theta != nil {
		f.Caption += " " + dnsCaption(reference.KimMoin)
		f.Lines = append(f.Lines, dnsLine(f.Lines[0], dns["y_plus"], theta))
	}
	return f
}

func dnsCredit(d reference.Data) string {
	return fmt.Sprintf("DNS at a friction Reynolds number of %.0f, by %s", d.ReTau, d.Credit)
}

func dnsCaption(d reference.Data) string { return "Dashed: " + dnsCredit(d) + "." }

// dnsLine is the DNS's counterpart of one of our lines. It leaves out the point on the wall.
func dnsLine(ours figure.Line, x, y []float64) figure.Line {
	return figure.Line{Name: ours.Name + ", DNS", X: x[1:], Y: y[1:], Colour: ours.Colour, Dashed: true}
}
