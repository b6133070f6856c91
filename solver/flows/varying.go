package flows

import (
	"eddyline/internal/figure"
	"eddyline/solver/flows/reference"
	"eddyline/solver/model"
)

// This file draws a channel or a pipe whose properties follow a scalar.

// varyingDNS lists the simulations of such channels. Their walls are at 1, and their Prandtl number is 1 there.
var varyingDNS = []struct {
	reference.Data
	model.Exponents
	heating float64 // the source times Re_τ
}{
	{reference.PatelGas, model.Exponents{Density: -1, Viscosity: 0.7}, 75},
	{reference.PatelLiquid, model.Exponents{Viscosity: -1}, 62},
}

// findVaryingDNS returns the one of a case's set-up, if there is one.
func findVaryingDNS(setup *model.Setup) (_ reference.Data, found bool) {
	heat, reTau := setup.Field(setup.ActiveField()), 1/setup.Viscosity
	if setup.Geometry() != model.Planar || !isEvenlyHeated(heat) || heat.Ends[0].Value != 1 || heat.Schmidt != 1 {
		return reference.Data{}, false
	}
	for _, dns := range varyingDNS {
		isAlike := isWithin(reTau, dns.ReTau, sameReynolds) && isWithin(heat.SourceRate()*reTau, dns.heating, sameReynolds)
		if isAlike && setup.Exponents() == dns.Exponents {
			return dns.Data, true
		}
	}
	return reference.Data{}, false
}

func varyingPublished(setup *model.Setup) []Published {
	data, found := findVaryingDNS(setup)
	if !found {
		return nil
	}
	dns := data.Columns()
	return []Published{publishedValue("bulk_velocity", reference.Bulk(dns["y"], dns["u"]), dnsCredit(data))}
}

// varyingFigures goes by the wall units of the fluid in which the scalar is 1.
func varyingFigures(v View) []figure.Figure {
	wall, name := newWallView(v, 1), v.Field(v.ActiveField()).Name
	mean := wall.meanVelocity()
	active := figure.Figure{
		ID: name + "-wall-law", Title: "Mean " + name, X: wall.axis(), Y: figure.Axis{Text: name},
		Lines: []figure.Line{wall.line(name, name+"_time_mean", 0, 1, figure.Black)},
	}
	if data, found := findVaryingDNS(v.Setup); found {
		dns := data.Columns()
		yPlus := figure.Map(dns["y"], func(y float64) float64 { return y * data.ReTau })
		mean.Caption, active.Caption = dnsCaption(data), dnsCaption(data)
		mean.Lines = append(mean.Lines, dnsLine(mean.Lines[0], yPlus, dns["u"]))
		active.Lines = append(active.Lines, dnsLine(active.Lines[0], yPlus, dns["theta"]))
	}
	return []figure.Figure{mean, active, wall.fluctuations()}
}
