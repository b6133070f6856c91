package main

import (
	"github.com/spf13/cobra"

	"eddyline/configs"
	"eddyline/jobs"
)

// configCommand is a command that takes a CONFIG and the flags that go with one.
func (t *terminal) configCommand(name, summary string, do func(*jobs.Job) error) *cobra.Command {
	var request jobs.Request
	command := &cobra.Command{
		Use: name + " CONFIG", Short: summary, Args: cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(configs.Presets(), cobra.ShellCompDirectiveDefault),
		RunE: func(_ *cobra.Command, arguments []string) error {
			request.Config = arguments[0]
			job, err := t.Open(request)
			if err != nil {
				return err
			}
			return do(job)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Out, "out", "", "the run's directory (default runs/<config's name>)")
	flags.StringVar(&request.Data, "data", "", "use the dataset in another run's directory")
	flags.StringArrayVar(&request.Overrides, "set", nil, "change a setting: section.key=value, repeatable")
	if name == "run" || name == "train" {
		flags.BoolVar(&request.Retrain, "retrain", false, "replace a model that has other settings or data")
	}
	if name == "run" || name == "simulate" {
		flags.BoolVar(&request.Drop, "drop", false, "let the sweep leave out cases that are finished")
	}
	return command
}

func (t *terminal) stageCommands() []*cobra.Command {
	return []*cobra.Command{
		t.configCommand("run", "Simulate, train, evaluate and report, going on where an earlier run stopped", func(j *jobs.Job) error {
			outcome, err := j.Run()
			t.printSimulated(outcome.Simulated)
			t.printMetrics(outcome.Metrics)
			if outcome.Report != "" {
				t.printf("\nreport: %s\n", outcome.Report)
			}
			return err
		}),
		t.configCommand("simulate", "Compute the ensembles", func(j *jobs.Job) error {
			simulated, err := j.Simulate()
			if t.printSimulated(simulated); err != nil {
				return err
			}
			return t.ReportTiming(simulated.Timing)
		}),
		t.trainCommand(),
		t.configCommand("evaluate", "Measure a trained surrogate's errors and costs", t.evaluate),
		t.configCommand("plan", "Estimate a run's time, memory and disk, and give its sbatch line", func(j *jobs.Job) error {
			plan, err := j.Plan()
			t.printPlan(plan)
			return err
		}),
		t.scaleCommand(),
	}
}

func (t *terminal) trainCommand() *cobra.Command {
	var thenEvaluate bool
	command := t.configCommand("train", "Train the surrogate on a finished simulation", func(j *jobs.Job) error {
		trained, err := j.Train()
		if err != nil {
			return err
		}
		if t.World.Leads() { // a rank that was idle has no losses
			t.printTrained(j.Out, trained)
		}
		if thenEvaluate {
			return t.evaluate(j)
		}
		return t.ReportTiming(trained.Timing, trained.Devices...)
	})
	command.Flags().BoolVar(&thenEvaluate, "evaluate", false, "evaluate the model too")
	return command
}

func (t *terminal) evaluate(j *jobs.Job) error {
	metrics, err := j.Evaluate()
	t.printMetrics(metrics)
	return err
}

func (t *terminal) scaleCommand() *cobra.Command {
	var study jobs.Study
	command := t.configCommand("scale", "Measure strong and weak scaling; start it without a launcher", func(j *jobs.Job) error {
		table, err := j.Scale(study)
		t.printScaling(table)
		return err
	})
	flags := command.Flags()
	flags.IntSliceVar(&study.Ranks, "ranks", nil, "the rank counts (default: powers of two up to the allocation's tasks, or the cores)")
	flags.IntVar(&study.Threads, "rank-threads", 1, "threads of each rank")
	flags.Float64Var(&study.Seconds, "seconds", 30, "the least time that a point should take")
	flags.IntVar(&study.Repeats, "repeats", 3, "runs of each point")
	flags.StringVar(&study.Launcher, "launcher", "mpirun --bind-to none", "the command that starts ranks, to which -n RANKS is added")
	return command
}
