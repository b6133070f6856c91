package statistics

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// The statistic "favre" is gathered whenever the density varies. It has the powers of ρ, and then of
// ρ·φ and √ρ·φ for each field φ, and last the number of rows that did not fit.

const favreName = "favre"

func init() {
	register(statistic{
		name: favreName, everySnapshot: true, isAutomatic: func(setup *model.Setup) bool { return setup.DensityVaries() },
		values: func(setup *model.Setup) int {
			return (1+2*setup.FieldCount())*limbs*kernel.Granules(setup.Points) + 1
		},
		newAdder: newFavreAdder,
		outputs:  favreOutputs,
	})
}

// densityUnit is a power of four, well above the highest density at the start.
func densityUnit(setup *model.Setup) float64 {
	highest := 0.0
	for _, active := range setup.Initial()[setup.ActiveField()] {
		highest = max(highest, model.Power(active, setup.Exponents().Density))
	}
	_, doublings := math.Frexp(highest)
	return math.Ldexp(1, 2*(doublings/2)+4)
}

func favrePowers(setup *model.Setup, sums []int64, row int) powers {
	step := 1.0 // as the fields are in steps already
	if row == 0 {
		step = 0x1p-31
	}
	return powersIn(sums, row, kernel.Granules(setup.Points), 0, step)
}

func newFavreAdder(setup *model.Setup) adder {
	unit, row := densityUnit(setup), make([]float64, kernel.Granules(setup.Points))
	return func(sums []int64, f *frame) {
		add := func(index int, of func(density float64, node int) float64) {
			for node, density := range f.line.Density {
				row[node] = of(density/unit, node)
			}
			if !favrePowers(setup, sums, index).add(row, setup.Points, nil) {
				sums[len(sums)-1]++
			}
		}
		add(0, func(density float64, _ int) float64 { return density })
		for field, q := range f.q {
			add(1+2*field, func(density float64, node int) float64 { return density * float64(q[node]) })
			add(2+2*field, func(density float64, node int) float64 { return math.Sqrt(density) * float64(q[node]) })
		}
	}
}

// favreRow gives the mean and the rms of one of the rows.
func favreRow(e *Ensemble, p pool, row int) (mean, rms []float64) {
	own := favrePowers(e.Setup, p.values, row)
	own.count = p.powers[0].count
	mean, rms = make([]float64, e.Points), make([]float64, e.Points)
	own.mean(mean)
	own.rms(rms)
	if p.values[len(p.values)-1] > 0 {
		FillNaN(mean)
		FillNaN(rms)
	}
	return mean, rms
}

func densityMoments(e *Ensemble, p pool) (mean, rms []float64) {
	mean, rms = favreRow(e, p, 0)
	floats.Scale(densityUnit(e.Setup), mean)
	floats.Scale(densityUnit(e.Setup), rms)
	return mean, rms
}

// favreMoments is ⟨ρ·φ⟩/⟨ρ⟩, and the root of ⟨ρ·(φ − that)²⟩/⟨ρ⟩.
func favreMoments(e *Ensemble, p pool, field int) (mean, rms []float64) {
	density, _ := favreRow(e, p, 0)
	mean, _ = favreRow(e, p, 1+2*field)
	roots, rms := favreRow(e, p, 2+2*field)
	for j := range mean {
		inSteps := mean[j] / density[j]
		variance := (roots[j]*roots[j]+rms[j]*rms[j])/density[j] - inSteps*inSteps
		mean[j] = p.powers[field].offset + p.powers[field].step*inSteps
		rms[j] = p.powers[field].step * math.Sqrt(max(0, variance))
	}
	return mean, rms
}

func favreOutputs(setup *model.Setup) []output {
	var all []output
	add := func(subject, prefix string, unit Unit, of func(e *Ensemble, p pool) (mean, rms []float64)) {
		mean := func(e *Ensemble, p pool) []float64 {
			values, _ := of(e, p)
			return values
		}
		rms := func(e *Ensemble, p pool) []float64 {
			_, values := of(e, p)
			return values
		}
		all = append(all,
			output{subject: subject, name: prefix + "mean", axes: []Axis{Y}, unit: unit, of: mean},
			output{subject: subject, name: prefix + "rms", axes: []Axis{Y}, unit: unit, of: rms})
	}
	add("density", "", Unit{}, densityMoments)
	for field, name := range setup.Fields() {
		moments := func(e *Ensemble, p pool) (mean, rms []float64) { return favreMoments(e, p, field) }
		add(name, "favre_", UnitOf(setup.Field(field)), moments)
	}
	return all
}
