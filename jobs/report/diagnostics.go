package report

import (
	"slices"
	"strings"

	"eddyline/internal/figure"
	"eddyline/io/page"
	"eddyline/solver/flows"
	"eddyline/solver/statistics"
)

// This file draws what any flow has besides its means and rms.

// caseView is a case for its figures, which reach so far from the middle of the line.
type caseView struct {
	flows.View
	index int
	reach float64
}

// isSteady reports whether the time averages say all that the snapshots do.
func (v caseView) isSteady() bool { return v.Walls() && v.IsSteady() }

// sharedSections draws the scalars' variances, the fluxes, the dissipation, the eddies and all that was gathered.
func (d *drawer) sharedSections(v caseView) ([]page.Section, error) {
	scalars := page.Section{ID: "scalars", Title: "Mixing of scalars"}
	diagnostics := page.Section{ID: "diagnostics", Title: "Eddies and dissipation"}
	gathered := page.Section{ID: "gathered", Title: "Gathered statistics"}
	noise := []string{"v_flux", "w_flux", "v_favre_mean", "w_favre_mean"} // whose true values are zero
	for _, q := range d.quantities {
		var err error
		switch {
		case isError(q) || slices.Contains(noise, q.Name):
		case q.Coordinates != "":
			var figures []figure.Figure
			figures, err = d.distributionFigures(q, v)
			gathered.Figures = append(gathered.Figures, figures...)
		case !isAlongTimeAndY(q):
		case q.Gathered:
			err = d.addProfile(&gathered, q, v)
		case strings.HasSuffix(q.Name, "_variance"):
			err = d.addProfile(&scalars, q, v)
		default:
			err = d.addProfile(&diagnostics, q, v)
		}
		if err != nil {
			return nil, err
		}
	}
	if places, found := d.quantity("eddies_by_place"); found {
		f := d.alongY(places, v)
		f.ID, f.Title, f.Y.Text, f.Caption = "places", "Eddies by their middle node", "eddies", countedCaption
		diagnostics.Figures = append(diagnostics.Figures, d.eddySizes(v), f)
	}
	return []page.Section{scalars, diagnostics, gathered}, nil
}

func isAlongTimeAndY(q statistics.Quantity) bool {
	return slices.Equal(q.Axes, []statistics.Axis{statistics.Time, statistics.Y})
}

// addProfile draws a quantity at the time that the reader chooses or, in a steady flow, its time average.
func (d *drawer) addProfile(section *page.Section, q statistics.Quantity, v caseView) error {
	if average, found := d.quantity(timeAverageOf(q)); found && v.isSteady() {
		f := d.alongY(average, v)
		f.Caption = "Averaged over the time after the spin-up."
		section.Figures = append(section.Figures, f)
		return nil
	}
	profile := page.Profile{Figure: d.alongY(q, v)}
	if strings.HasSuffix(q.Name, "_flux") || strings.HasSuffix(q.Name, "dissipation") {
		profile.Caption = "The mean over the interval before that time."
	}
	const valueBits, errorBits = 14, 8 // both are far finer than the ensemble's noise
	var err error
	if profile.Values, err = d.scaledMap(q, v.index, valueBits); err != nil {
		return err
	}
	if errors, found := d.quantity(q.Name + statistics.ErrorSuffix); found {
		profile.Errors = new(page.Map)
		*profile.Errors, err = d.scaledMap(errors, v.index, errorBits)
	}
	section.Profiles = append(section.Profiles, profile)
	return err
}

// timeAverageOf names the quantity that stands for one along time in a steady flow.
func timeAverageOf(q statistics.Quantity) string {
	if field, found := strings.CutSuffix(q.Name, "_variance"); found {
		return field + "_time_rms"
	}
	if field, rest, isFavre := strings.Cut(q.Name, "_favre_"); isFavre {
		return field + "_time_favre_" + rest
	}
	if last := strings.LastIndex(q.Name, "_"); q.Gathered {
		return q.Name[:last] + "_time" + q.Name[last:]
	}
	return q.Name + "_time_mean"
}

func (d *drawer) scaledMap(q statistics.Quantity, index, bits int) (page.Map, error) {
	values, err := d.ReadQuantity(d.Statistics, q, index)
	if err != nil {
		return page.Map{}, err
	}
	return page.NewScaledMap(d.shownPart(values), len(d.nodes), bits), nil
}

// withoutTime drops from a name that it is a time average, which a caption says.
var withoutTime = strings.NewReplacer("_time_mean", "", "_time_", "_")

// alongY is the figure of a quantity along y. Its line has no points if it also lies along time.
func (d *drawer) alongY(q statistics.Quantity, v caseView) figure.Figure {
	name := quantityInWords(withoutTime.Replace(q.Name))
	line := figure.Line{Name: name, Colour: figure.Black, Unlisted: true}
	if values := v.Curves[q.Name]; values != nil {
		line.X, line.Y = figure.Pick(v.Y, d.nodes), figure.Pick(values, d.nodes)
	}
	if errors := v.Curves[q.Name+statistics.ErrorSuffix]; errors != nil {
		line.Errors = figure.Pick(errors, d.nodes)
	}
	return figure.Figure{
		ID: q.Name, Title: capitalized(name),
		X:     figure.Axis{Text: d.labels.Y, Range: []float64{-v.reach, v.reach}},
		Y:     figure.Axis{Text: d.axisText(name, q.Unit), Log: v.isSteady() && strings.HasPrefix(q.Name, "dissipation")},
		Lines: []figure.Line{line},
	}
}

const countedCaption = "Eddies a realization, after the spin-up."

func (d *drawer) eddySizes(v caseView) figure.Figure {
	line := figure.Line{Name: "eddies", Colour: figure.Black, Unlisted: true}
	counts, sizeText := v.Curves["eddies_by_size"], "size (nodes)"
	if v.IsAdaptive() {
		sizeText = "size / length of the line"
	}
	for i, size := range d.Sweep.InFiles().EddySizes() {
		if counts[i] > 0 {
			line.X = append(line.X, size)
			line.Y = append(line.Y, counts[i])
		}
	}
	return figure.Figure{
		ID: "sizes", Title: "Eddies by size", Caption: countedCaption,
		X: figure.Axis{Text: sizeText, Log: true}, Y: figure.Axis{Text: "eddies", Log: true},
		Lines: []figure.Line{line},
	}
}
