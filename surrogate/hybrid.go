package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
)

// The kind Hybrid maps one field's second difference, scaled to ±1, to its increment over some
// Euler steps. Diffusion is linear, so the scale of a sample says nothing and is put back after.

// longestAdvance is the most ν·t/Δy² of one evaluation. Diffusion then reaches about as far as
// the network's short convolutions do.
const longestAdvance = 2

func mostSteps(r float64) int { return int(max(1, min(longestAdvance/r, solver.MaxSteps))) }

func (m *Model) hybridTask(set TrainingSet, _ Options) (task, error) {
	first := set.Cases[0].Planned()
	fields, states := first.Components, first.Snapshots+1
	state, later, scratch := solver.NewLine(fields, first.Points), solver.NewLine(1, first.Points), make([]float64, first.Points)

	t := task{samples: len(set.Cases) * set.Realizations * states * fields, targets: 1, loss: relativeLoss(0.01), fresh: true}
	t.fill = func(d draw, input, target sample) error {
		c, at := set.locate(d.index/fields, set.Realizations, states)
		if err := set.read(state.Fields, at); err != nil {
			return err
		}
		profile, euler, random := state.Fields[d.index%fields], c.Euler(), rand.New(rand.NewPCG(d.random, 0))
		// In use the operator mostly starts right after an eddy, on kinks that no snapshot has kept.
		if random.IntN(2) == 0 {
			replay, err := c.NewReplay([]solver.Eddy{likelyEddy(profile, scratch, random)})
			if err != nil {
				return err
			}
			replay.Stir(state, 0)
		}
		steps := 1 + random.IntN(min(c.Steps, mostSteps(euler.R)))
		unit := setHybridInput(input, profile, scratch, euler.R, steps)
		copy(later.Fields[0], profile)
		euler.Advance(later, steps)
		floats.Sub(later.Fields[0], profile)
		target.setScaled(0, later.Fields[0], unit)
		return nil
	}
	return t, nil
}

// likelyEddy draws an eddy of 6 to 72 nodes, centred where the profile is curved.
func likelyEddy(profile, scratch []float64, random *rand.Rand) solver.Eddy {
	secondDifference(scratch, profile)
	total := 0.0
	for j, value := range scratch {
		total += math.Abs(value)
		scratch[j] = total
	}
	centre, _ := slices.BinarySearch(scratch, random.Float64()*total)
	size := 3 * min(int(2*math.Pow(12, random.Float64())), len(profile)/3)
	return solver.Eddy{Start: min(max(0, centre-size/2), len(profile)-size), Size: size}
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
			// True diffusion keeps the output within ±1, and the unit within 8 × the velocity.
			if a.evaluate(); unit > 10*a.scale || slices.ContainsFunc(a.output.values, func(x float32) bool { return !(x*x < 100) }) {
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
