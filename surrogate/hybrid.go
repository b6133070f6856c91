package surrogate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
)

// The kind Hybrid maps one field's second difference, scaled to ±1, to its increment over some
// Euler steps. Diffusion is linear, so the scale of a sample says nothing and is put back after.

// longestAdvance is the most ν·t/Δy² of one evaluation. Diffusion then reaches about as far as
// the network's short convolutions do.
const longestAdvance = 2

func mostSteps(r float64) int { return int(max(1, min(longestAdvance/r, solver.MaxSteps))) }

func (m *Model) hybridTask(set TrainingSet) task {
	first := set.Cases[0]
	fields, states := first.Components, first.Snapshots+1
	line, state, scratch := solver.NewLine(1, first.Points), make([]float64, first.Points), make([]float64, first.Points)

	t := task{samples: len(set.Cases) * set.Realizations * states * fields, targets: 1, loss: relativeLoss(0.01)}
	t.fill = func(d draw, input, target sample) error {
		c, at := set.locate(d.index/fields, set.Realizations, states)
		at.Field = d.index % fields
		if err := set.Profile(state, at); err != nil {
			return err
		}
		euler := c.Euler()
		steps := 1 + int(d.random%uint64(min(c.Steps, mostSteps(euler.R))))
		unit := setHybridInput(input, state, scratch, euler.R, steps)
		copy(line.Fields[0], state)
		euler.Advance(line, steps)
		floats.Sub(line.Fields[0], state)
		target.setScaled(0, line.Fields[0], unit)
		return nil
	}
	return t
}

// setHybridInput returns the unit of the output, in m/s.
func setHybridInput(input sample, profile, scratch []float64, r float64, steps int) float64 {
	secondDifference(scratch, profile)
	largest := 1e-100 // for a flat profile
	for _, value := range scratch {
		if value = math.Abs(value); value > largest {
			largest = value
		}
	}
	length := r * float64(steps)
	input.setScaled(0, scratch, largest)
	input.setConstants(1, length, r)
	return largest * length
}

// diverged replaces a field that has blown up, whose eddy rate would grow without end. Being flat
// it has no eddies, and it is too large to pass as a result.
const diverged = 1e100

type hybridDiffuser struct {
	*Operator
	r       float64
	scale   float64 // of the flow, m/s
	scratch []float64
}

func (a *hybridDiffuser) Advance(line *solver.Line, steps int) {
	for most := mostSteps(a.r); steps > 0; steps -= most {
		for _, profile := range line.Fields {
			unit := setHybridInput(a.input, profile, a.scratch, a.r, min(steps, most))
			if a.evaluate(); !(unit < 100*a.scale && math.Abs(float64(a.output.values[0])) < math.MaxFloat32) {
				for j := range profile {
					profile[j] = diverged
				}
				continue
			}
			a.output.addTo(profile, 0, unit)
		}
	}
}

// Horizon is 1: a network promises nothing about what it does to the rates.
func (*hybridDiffuser) Horizon() int { return 1 }
