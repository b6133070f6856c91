package kinds

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/surrogate/score"
)

// Hybrid maps one field's second difference, scaled to ±1, to its increment over some Euler steps,
// so that eddies happen at their own steps. Diffusion is linear, so the scale of a sample says
// nothing and is put back after.
const Hybrid Kind = "hybrid"

func init() {
	defaults := ArticlesDefaults()
	defaults.Channels, defaults.Modes, defaults.Kernel = 16, 16, 5
	defaults.Realizations, defaults.Epochs, defaults.LearningRate, defaults.Sampled = 10, 10, 3e-3, 1000
	specs[Hybrid] = Spec{
		Defaults:     defaults,
		Keys:         []string{RealizationsKey, ValidationKey, ConvergedKey, CasesKey, SampledKey},
		NeedsOwnGrid: true,
		PredictsRMS:  true,
		MakesEddies:  true,
		// The inputs are the second difference, and the lengths of the advance and of a step.
		shape: func(m *Model, c Case) { m.setShape(c.Points, 3, 1) },
		task:  hybridTask,
		advancer: func(o *Operator, c Case) solver.Advancer {
			return &hybridDiffuser{Operator: o, r: c.Euler().R, scale: c.Scale(0), scratch: make([]float64, c.Points)}
		},
		replay: Case.Record,
		Trials: hybridTrials,
		Evaluations: func(s Size) float64 {
			replayed := s.Cases * s.Realizations * (s.Snapshots + s.Eddies)
			return s.Components * (replayed + s.Sampled*s.Steps*s.Snapshots)
		},
	}
}

func hybridTrials(x *Examination) []Trial {
	var trials []Trial
	for _, c := range x.Referenced {
		trials = append(trials, func(*Operator) ([]score.Row, error) { return sampledTrial(x, c) })
	}
	asRecorded := func(recorded []solver.Eddy) map[string][]solver.Eddy { return map[string][]solver.Eddy{"": recorded} }
	return append(trials, replayTrials(x, asRecorded)...)
}

// sampledTrial judges the ensemble that the model has made with its own eddies.
func sampledTrial(x *Examination, c Case) ([]score.Row, error) {
	truth, err := x.Converged(c)
	if err != nil {
		return nil, err
	}
	if truth.Fault.Status != solver.Valid {
		return x.leftOut(score.HeldOutSampled, c, truth.Fault), nil
	}
	own, err := x.Sampled(c)
	if err != nil {
		return nil, err
	}
	row := score.Row{
		Comparison: score.HeldOutSampled, Method: score.ByModel, Case: c.Index,
		Errors:  score.Moments(c.Plan, own.Moments, truth.Moments),
		Seconds: own.Seconds, ReferenceSeconds: truth.Seconds, Eddies: [2]float64{own.Eddies, truth.Eddies},
	}
	sampling := score.Sampling(c.Plan, truth.Moments, float64(own.Realizations))
	return []score.Row{row, row.Yardstick(score.BySampling, sampling)}, nil
}

// longestAdvance is the most ν·t/Δy² of one evaluation. Diffusion then reaches about as far as
// the network's short convolutions do.
const longestAdvance = 2

func mostSteps(r float64) int { return int(max(1, min(longestAdvance/r, model.MaxSteps))) }

func hybridTask(_ *Model, set TrainingSet, _ Recipe) (Task, error) {
	first := set.Cases[0].Planned()
	fields, states := first.Components, first.Snapshots+1
	state, later := model.NewLine(fields, first.Points), model.NewLine(1, first.Points)
	scratch := make([]float64, first.Points)

	t := Task{
		Samples: len(set.Cases) * set.Realizations * states * fields, Targets: 1, Loss: RelativeLoss(0.01), Fresh: true,
	}
	t.Fill = func(d Draw, input, target Sample) error {
		c, at := set.locate(d.Index/fields, set.Realizations, states)
		if err := set.read(state.Fields, at); err != nil {
			return err
		}
		profile, euler, random := state.Fields[d.Index%fields], c.Euler(), rand.New(rand.NewPCG(d.Random, 0))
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
func setHybridInput(input Sample, profile, scratch []float64, r float64, steps int) float64 {
	secondDifference(scratch, profile)
	largest := 1e-100 // for a flat profile
	for _, value := range scratch {
		if math.Abs(value) > largest {
			largest = math.Abs(value)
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
			a.evaluate()
			// True diffusion keeps the output within ±1, and the unit within 8 × the velocity.
			isWild := func(x float32) bool { return !(x*x < 100) }
			if unit > 10*a.scale || slices.ContainsFunc(a.output.Values, isWild) {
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
