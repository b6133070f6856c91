package main

import (
	"io"

	"github.com/spf13/cobra"

	"eddyline/configs"
	"eddyline/jobs"
)

func (t *terminal) inspectionCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "status DIR", Short: "Show how far a run has come", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			pairs, err := t.Status(arguments[0])
			t.printPairs(pairs)
			return err
		},
	}, {
		Use: "verify DIR", Short: "Test that a run is whole and replays, and set damaged data aside", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			err := t.Verify(arguments[0])
			if err == nil {
				t.printf("%s is whole: its checksums and counts are right, and its kept realizations replay\n", arguments[0])
			}
			return err
		},
	}}
}

func (t *terminal) predictCommand() *cobra.Command {
	var p jobs.Prediction
	command := &cobra.Command{
		Use: "predict MODEL --out FILE", Short: "Write a model's prediction for one case or a sweep", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			p.Model = arguments[0]
			cases, err := t.Predict(p)
			if cases > 0 {
				t.printf("%s: %s\n", p.Out, counted(cases, "case"))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&p.Out, "out", "", "a .h5 or .csv file")
	flags.StringArrayVar(&p.Overrides, "set", nil, "choose the cases, as in flow.velocity=12, or training.device; repeatable")
	flags.Float64SliceVar(&p.Times, "time", nil, "times in s instead of the snapshots, for the kind statistics")
	flags.BoolVar(&p.Extrapolate, "extrapolate", false, "allow parameters outside the training range")
	flags.BoolVar(&p.Overwrite, "overwrite", false, "replace a file that is not an earlier prediction")
	return command
}

func (t *terminal) reportCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use: "report DIR...", Short: "Write one run's report, or one that compares several", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, dirs []string) error {
			path, err := t.Report(dirs, out)
			if err == nil {
				t.printf("report: %s\n", path)
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "a .html file (default DIR/report.html, or comparison.html for several)")
	return command
}

func (t *terminal) remakeCommand() *cobra.Command {
	var index, realization int
	var out string
	command := &cobra.Command{
		Use: "remake DIR --out FILE", Short: "Compute one realization of a dataset again, kept or not", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			job, err := t.OpenDirectory(arguments[0])
			if err != nil {
				return err
			}
			return job.Remake(index, realization, out)
		},
	}
	command.Flags().IntVar(&index, "case", 0, "the case's index")
	command.Flags().IntVar(&realization, "realization", 0, "the realization's index")
	command.Flags().StringVar(&out, "out", "", "a new .h5 file")
	return command
}

func (t *terminal) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init PRESET", Short: "Print a preset as an annotated config, to edit", Args: cobra.ExactArgs(1), ValidArgs: configs.Presets(),
		RunE: func(_ *cobra.Command, arguments []string) error {
			text, err := configs.Annotated(arguments[0])
			if err != nil {
				return jobs.Usage(err)
			}
			_, err = io.WriteString(t.out, text)
			return err
		},
	}
}
