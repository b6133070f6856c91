package report

import (
	"slices"

	"eddyline/internal/figure"
	"eddyline/solver/flows"
	"eddyline/solver/statistics"
)

// diagnostics draws the fluxes, the dissipation and the eddies of any flow, as far from the middle as reach.
func (d *drawer) diagnostics(v flows.View, reach float64) []figure.Figure {
	alongY := func(name, title, symbol string) figure.Figure {
		return figure.Figure{
			ID: name, Title: title, Caption: "Averaged over the time after the spin-up.",
			X: figure.Axis{Text: d.labels.Y, Range: []float64{-reach, reach}},
			Y: figure.Axis{Text: d.withUnit(symbol, name)},
			Lines: []figure.Line{{
				Name: name, X: figure.Pick(v.Y, d.nodes), Y: figure.Pick(v.Curves[name], d.nodes),
				Colour: figure.Black, Unlisted: true,
			}},
		}
	}
	dissipation := alongY("dissipation_time_mean", "Dissipation", "ε")
	dissipation.Y.Log = v.Walls()
	figures := []figure.Figure{alongY("u_flux_time_mean", "Flux of u by eddies", "flux"), dissipation}
	for _, scalar := range v.Scalars {
		figures = append(figures,
			alongY(scalar.Name+"_flux_time_mean", "Flux of "+scalar.Name+" by eddies", "flux"),
			alongY(scalar.Name+"_dissipation_time_mean", "Dissipation of "+scalar.Name, "χ"))
	}
	places := alongY("eddies_by_place", "Eddies by their middle node", "eddies")
	places.ID, places.Caption = "places", countedCaption
	return append(figures, d.eddySizes(v), places)
}

const countedCaption = "Eddies a realization, after the spin-up."

func (d *drawer) eddySizes(v flows.View) figure.Figure {
	line := figure.Line{Name: "eddies", Colour: figure.Black, Unlisted: true}
	counts := v.Curves["eddies_by_size"]
	for i, size := range d.Sweep.Grid.EddySizes() {
		if counts[i] > 0 {
			line.X = append(line.X, size)
			line.Y = append(line.Y, counts[i])
		}
	}
	return figure.Figure{
		ID: "sizes", Title: "Eddies by size", Caption: countedCaption,
		X: figure.Axis{Text: "size (nodes)", Log: true}, Y: figure.Axis{Text: "eddies", Log: true},
		Lines: []figure.Line{line},
	}
}

// withUnit follows a symbol with the unit of one of the curves, if that has any.
func (d *drawer) withUnit(symbol, curve string) string {
	unit := d.curves[slices.IndexFunc(d.curves, func(q statistics.Quantity) bool { return q.Name == curve })].Unit
	text := unitText(d.Dataset.Units(unit.Length, unit.Time))
	if text == "" {
		return symbol
	}
	return symbol + " (" + text + ")"
}
