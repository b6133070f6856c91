package surrogate_test

import (
	"fmt"
	"log"

	"eddyline/solver"
	"eddyline/surrogate"
	"eddyline/surrogate/fno"
)

// ensemble gives the trainer the statistics of one case.
type ensemble struct{ *solver.Sums }

func (e ensemble) Profile(dst []float64, at surrogate.Address) error {
	if at.Series == surrogate.RMS {
		e.RMS(dst, at.Snapshot, at.Field)
	} else {
		e.Mean(dst, at.Snapshot, at.Field)
	}
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A small operator learns the statistics of one jet.
func Example() {
	settings := solver.NewCase(solver.Jet{Velocity: 6, Width: 0.01})
	settings.Points, settings.Snapshots = 401, 20
	plan, err := solver.NewPlan(settings)
	check(err)
	runner, sums := plan.NewRunner(plan.Euler()), plan.NewSums(nil)
	for index := range 500 {
		sums.Finish(runner.Realize(plan.Stream(1), index, sums.Observe))
	}

	set := surrogate.TrainingSet{Data: ensemble{sums}, Cases: []surrogate.Case{{Plan: plan}}}
	model, err := surrogate.NewModel(surrogate.Statistics, fno.Network{Width: 16, Modes: 24, Layers: 2, Kernel: 1},
		set.Cases)
	check(err)
	options := surrogate.Options{Epochs: 200, Batch: 4, LearningRate: 5e-3, Threads: 1}
	trainer, err := surrogate.NewTrainer(model, set, options, surrogate.Alone{}, nil)
	check(err)
	for done, total := trainer.Progress(); done < total; done++ {
		_, _, err := trainer.Step(false)
		check(err)
	}
	check(trainer.Finish())

	var truth surrogate.Moments
	truth.Set(sums)
	errors := surrogate.MomentErrors(plan, model.NewOperator().Predict(set.Cases[0]), truth)
	fmt.Println("mean u within 3 % at the end:", errors["u"][settings.Snapshots] < 0.03)
	// Output: mean u within 3 % at the end: true
}
