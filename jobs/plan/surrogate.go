package plan

import (
	"context"

	"eddyline/internal/scatter"
	"eddyline/jobs/results"
	"eddyline/jobs/train"
	"eddyline/solver"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
	"eddyline/surrogate/kinds"
)

// addSurrogate adds the stages after the simulation, and the advice on GPUs.
func (p *planner) addSurrogate(ctx context.Context, simulation Stage) error {
	var training []int
	for index, held := range p.config.HeldOut() {
		if !held {
			training = append(training, index)
		}
	}
	model, err := p.timeTraining(training)
	if err != nil {
		return err
	}
	network := model.Network
	weightBytes := 4 * float64(network.Size())
	p.Stages = append(p.Stages, Stage{
		Name:    "train",
		Seconds: float64(p.config.Training.Epochs*p.Samples) * p.PerSample,
		Memory:  simulation.Memory + 2*(8*weightBytes+p.activationBytes(network)) + 1.5*p.cacheBytes(),
	})

	held := min(p.config.Evaluation.Cases, p.Cases-len(training))
	references := float64(p.references(model, held))
	solving := references * float64(p.config.Evaluation.Converged) * p.PerRealization / p.fit
	p.Stages = append(p.Stages, Stage{
		Name:    "evaluate",
		Seconds: solving + model.Kind.Spec().Evaluations(p.size(held))*timeForward(network),
		Memory:  simulation.Memory + 8*weightBytes,
	})
	p.Disk += weightBytes + references*p.data.Sizes().Sums

	if p.Devices.WantsGPU() || p.Devices.IsAutomatic() {
		p.GPU, err = p.adviseOnGPUs(ctx, network)
	}
	return err
}

func (p *planner) activationBytes(n fno.Network) float64 {
	channels := n.Width*(2*n.Layers+8) + p.config.Training.Batch*(n.Inputs+2*n.Outputs)
	return 4 * float64(n.Points*channels)
}

// cacheBytes is the training data that a rank keeps in memory.
func (p *planner) cacheBytes() float64 {
	series := 2 // of a case: its means and its rms
	if p.config.NeedsRealizations() {
		series = p.config.Surrogate.Realizations
	}
	return min(results.CacheBytes, float64(p.Cases*series)*p.data.Sizes().Realization)
}

// references is the number of converged ensembles, given the held-out cases that get one.
func (p *planner) references(model *kinds.Model, held int) int {
	switch kind := model.Kind; {
	case !kind.Uses(kinds.ConvergedKey):
		return 0
	case kind.Spec().SingleCase:
		return 1
	case kind.Uses(kinds.BetweenKey) && len(model.Ranges) > 0:
		return held + p.config.Evaluation.Between
	}
	return held
}

func (p *planner) size(held int) kinds.Size {
	return kinds.Size{
		Cases:        float64(p.Cases),
		Snapshots:    float64(p.config.Time.Snapshots),
		Components:   float64(p.config.Flow.Components),
		Realizations: float64(p.config.Surrogate.Realizations),
		Sampled:      float64(held * p.config.Evaluation.Sampled),
		Steps:        float64(p.Sweep.Plan(0).Steps),
		Eddies:       p.eddies,
	}
}

// decay stands in for data when timing a network: the initial profile, fading with time.
type decay struct{ *solver.Plan }

func (d decay) Profile(dst []float64, at kinds.Address) error {
	for j, u := range d.Initial()[0] {
		dst[j] = u / float64(1+at.Snapshot)
	}
	return nil
}

// timeTraining takes a few steps on one core, with some of the training cases.
func (p *planner) timeTraining(training []int) (*kinds.Model, error) {
	first, defining := p.Sweep.ForModel(p.Sweep.At(0), 0), p.config.Defining()
	const mostCases = 16
	var cases []kinds.Case
	for _, i := range scatter.Indices(len(training), mostCases) {
		cases = append(cases, kinds.Case{Plan: first.Plan, Parameters: p.Sweep.At(training[i]).Only(defining)})
	}
	model, err := train.NewModel(p.config, cases)
	if err != nil {
		return nil, err
	}
	set := kinds.TrainingSet{Data: decay{first.Plan}, Cases: cases, Realizations: p.config.Surrogate.Realizations}
	trainer, err := surrogate.NewTrainer(model, set, train.Options(p.config, p.Devices.CPU(), 1), surrogate.Alone{}, nil)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	step := func(int) { _, _, _ = trainer.Step(false) } // only its time matters
	step(0)
	p.Samples = trainer.Samples() / len(cases) * len(training)
	p.PerSample = timeEach(step) / float64(min(trainer.Samples(), p.config.Training.Batch))
	return model, nil
}

func timeForward(n fno.Network) float64 {
	predictor := fno.NewPredictor(n, n.InitialWeights(0))
	input, output := make([]float32, n.Inputs*n.Points), make([]float32, n.Outputs*n.Points)
	return timeEach(func(int) { _ = predictor.Predict(output, input) })
}
