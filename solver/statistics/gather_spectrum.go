package statistics

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// The statistic "spectrum" has the powers of each field's Fourier coefficients, with their real and
// imaginary parts in turn. The variance of a coefficient is then the spectrum of the fluctuations.

const wavenumberName = "wavenumber"

func init() {
	register(statistic{
		name:     "spectrum",
		values:   func(setup *model.Setup) int { return setup.FieldCount() * limbs * spectrumWidth(setup.Grid()) },
		newAdder: newSpectrumAdder,
		outputs:  spectrumOutputs,
		coordinates: func(*model.Setup) []Quantity {
			return []Quantity{{Name: wavenumberName, Axes: []Axis{Mode}, Unit: Unit{Length: -1}, Of: wavenumbers}}
		},
	})
}

// period is the length of the transform. That is the line without its last node, which makes the
// line's length the period, and then zeros up to a length that transforms quickly.
func period(grid model.Grid) int {
	for length := grid.Points - 1; ; length++ {
		rest := length
		for _, prime := range []int{2, 3, 5} {
			for rest%prime == 0 {
				rest /= prime
			}
		}
		if rest == 1 {
			return length
		}
	}
}

func modeCount(grid model.Grid) int     { return period(grid)/2 + 1 }
func spectrumWidth(grid model.Grid) int { return kernel.Granules(2 * modeCount(grid)) }

// lowestWavenumber is also the distance between any two, in 1/m.
func lowestWavenumber(grid model.Grid) float64 {
	return 2 * math.Pi / (float64(period(grid)) * grid.Spacing())
}

func wavenumbers(e *Ensemble) []float64 {
	values := make([]float64, modeCount(e.Grid()))
	for mode := range values {
		values[mode] = float64(mode) * lowestWavenumber(e.Grid())
	}
	return values
}

func newSpectrumAdder(setup *model.Setup) adder {
	length, width := period(setup.Grid()), spectrumWidth(setup.Grid())
	transform, values := fourier.NewFFT(length), make([]float64, length)
	coefficients, parts := make([]complex128, modeCount(setup.Grid())), make([]float64, width)
	return func(sums []int64, f *frame) {
		for field, q := range f.even {
			for j := range setup.Points - 1 {
				values[j] = float64(q[j])
			}
			for mode, c := range transform.Coefficients(coefficients, values) {
				parts[2*mode], parts[2*mode+1] = real(c), imag(c)
			}
			// Over the length, no coefficient is larger than the largest q, so they all fit.
			powersIn(sums, field, width, 0, float64(length)).add(parts, width, nil)
		}
	}
}

func spectrumOutputs(setup *model.Setup) []output {
	var all []output
	for field, name := range setup.Fields() {
		unit := UnitOf(setup.Field(field))
		all = append(all, output{
			subject: name, name: "spectrum", axes: []Axis{Mode}, coordinates: wavenumberName,
			unit: unit.Times(unit).Times(Unit{Length: 1}),
			of:   func(e *Ensemble, p pool) []float64 { return spectrum(e.Grid(), p, field) },
		})
	}
	return all
}

// spectrum is one-sided. Its sum times the lowest wavenumber is the variance, averaged along the line.
func spectrum(grid model.Grid, p pool, field int) []float64 {
	coefficients := powersIn(p.values, field, spectrumWidth(grid), 0, p.powers[field].step)
	coefficients.count = p.powers[field].count
	rms, density := make([]float64, 2*modeCount(grid)), make([]float64, modeCount(grid))
	coefficients.rms(rms)
	length := period(grid)
	factor := float64(length) / float64(grid.Points-1) / lowestWavenumber(grid)
	for mode := range density {
		density[mode] = factor * (rms[2*mode]*rms[2*mode] + rms[2*mode+1]*rms[2*mode+1])
		if mode > 0 && 2*mode < length { // it stands for the negative wavenumber too
			density[mode] *= 2
		}
	}
	return density
}
