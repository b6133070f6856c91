package report

import (
	"fmt"
	"math"
	"slices"

	"eddyline/internal/figure"
	"eddyline/solver/statistics"
)

// This file draws the gathered statistics that lie along bins or modes.

// distribution is a case's values of such a quantity, along [gather time, y, place]. It may lack the first two.
type distribution struct {
	statistics.Quantity
	values, errors []float64 // the second may be nil
	places         []float64
}

func (d *drawer) distributionFigures(q statistics.Quantity, v caseView) (_ []figure.Figure, err error) {
	data := distribution{Quantity: q, places: v.Curves[q.Coordinates]}
	if data.values, err = d.ReadQuantity(d.Statistics, q, v.index); err != nil {
		return nil, err
	}
	if errors, found := d.quantity(q.Name + statistics.ErrorSuffix); found {
		if data.errors, err = d.ReadQuantity(d.Statistics, errors, v.index); err != nil {
			return nil, err
		}
	}
	if slices.Contains(q.Axes, statistics.Y) {
		return d.atPlaces(data, v), nil
	}
	f, moments := d.emptyFigure(data), d.gatherMoments(q, v, len(figure.Sequence))
	for k, m := range moments {
		f.Lines = append(f.Lines, data.line(m.row, m.name, colourOf(k, len(moments))))
	}
	return []figure.Figure{f}, nil
}

// moment is one of the times at which a quantity was gathered, or the time average.
type moment struct {
	row      int // along the axis of gather times
	snapshot int
	name     string
}

// gatherMoments gives at most so many, with the first and the last.
func (d *drawer) gatherMoments(q statistics.Quantity, v caseView, most int) []moment {
	if q.Axes[0] != statistics.GatherTime {
		return []moment{{snapshot: v.Snapshots, name: "after the spin-up"}}
	}
	snapshots := v.GatherSnapshots()
	var moments []moment
	for _, row := range figure.Thin(len(snapshots), most) {
		time := rounded(v.Times[snapshots[row]], 4)
		name := d.labels.Symbol + " = " + followedBy(time, lowered(d.timeUnit()))
		moments = append(moments, moment{row: row, snapshot: snapshots[row], name: name})
	}
	return moments
}

func (d *drawer) emptyFigure(data distribution) figure.Figure {
	coordinates, _ := d.quantity(data.Coordinates)
	name := quantityInWords(data.Name)
	return figure.Figure{
		ID: data.Name, Title: capitalized(name),
		X: figure.Axis{Text: d.axisText(quantityInWords(coordinates.Name), coordinates.Unit), Log: data.isSpectrum()},
		Y: figure.Axis{Text: d.axisText(name, data.Unit), Log: data.isSpectrum()},
	}
}

func (data distribution) isSpectrum() bool { return slices.Contains(data.Axes, statistics.Mode) }

// atPlaces has a figure for each of a few times, with a line for each of a few places along y.
func (d *drawer) atPlaces(data distribution, v caseView) []figure.Figure {
	const mostFigures = 3
	var figures []figure.Figure
	for _, m := range d.gatherMoments(data.Quantity, v, mostFigures) {
		f := d.emptyFigure(data)
		f.ID, f.Title = fmt.Sprintf("%s-%d", f.ID, m.row), f.Title+", "+m.name
		f.Caption = "The places are spread over where u fluctuates."
		nodes := turbulentNodes(v.RMS.At(m.snapshot, 0))
		for k, node := range nodes {
			name := "y = " + followedBy(rounded(v.Y[node], 4), d.unit(statistics.Unit{Length: 1}))
			f.Lines = append(f.Lines, data.line(m.row*len(v.Y)+node, name, colourOf(k, len(nodes))))
		}
		figures = append(figures, f)
	}
	return figures
}

// turbulentNodes returns the nodes below which lie some shares of the variance, or the middle if there is none.
func turbulentNodes(rms []float64) []int {
	below, total := make([]float64, len(rms)), 0.0
	for j, value := range rms {
		if !math.IsNaN(value) { // the dataset's line may be longer than the case's
			total += value * value
		}
		below[j] = total
	}
	if total == 0 {
		return []int{len(rms) / 2}
	}
	var nodes []int
	for _, share := range []float64{0.05, 0.25, 0.5, 0.75, 0.95} {
		node, _ := slices.BinarySearch(below, share*total)
		nodes = append(nodes, node)
	}
	return slices.Compact(nodes)
}

func (data distribution) line(row int, name, colour string) figure.Line {
	start := row * len(data.places)
	values := data.values[start:][:len(data.places)]
	shown := filledBins(values)
	if data.isSpectrum() {
		shown = figure.ThinForLogAxis(1, len(values))
	}
	line := figure.Line{Name: name, Colour: colour, X: figure.Pick(data.places, shown), Y: figure.Pick(values, shown)}
	if data.errors != nil {
		line.Errors = figure.Pick(data.errors[start:], shown)
	}
	return line
}

// filledBins leaves out the empty ones at both ends, but for one on each side.
func filledBins(values []float64) []int {
	isFilled := func(value float64) bool { return value != 0 && !math.IsNaN(value) }
	var bins []int
	for bin := max(0, slices.IndexFunc(values, isFilled)-1); bin < len(values); bin++ {
		bins = append(bins, bin)
		if !slices.ContainsFunc(values[bin:], isFilled) {
			break
		}
	}
	return bins
}
