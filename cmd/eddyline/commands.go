package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eddyline/configs"
	"eddyline/jobs"
)

// terminal is the command line of one process. Only rank 0's output is shown.
type terminal struct {
	jobs.Session
	out     io.Writer
	started bool // the command line was understood
}

func (t *terminal) execute() error {
	threads := t.World.Threads
	root := &cobra.Command{
		Use:   "eddyline",
		Short: "Ensembles of One-Dimensional Turbulence, and neural surrogates of them",
		Long: "Ensembles of One-Dimensional Turbulence, and neural surrogates of them.\n\n" +
			"CONFIG is a TOML file or a preset: " + strings.Join(configs.Presets(), ", ") + ".\n" +
			"Exit codes: 0 done, 1 failed, 2 bad usage or config, 75 stopped and resumable.",
		Version:       versionText(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if threads < 1 || threads > 4096 {
				return errors.New("--threads must be from 1 to 4096")
			}
			t.World.Threads, t.started = threads, true
			runtime.GOMAXPROCS(threads + 1) // one more for writing and for answering other ranks
			return nil
		},
	}
	root.PersistentFlags().IntVar(&threads, "threads", threads, "threads of each rank")
	root.PersistentFlags().DurationVar(&t.Checkpoint, "checkpoint-every", 30*time.Second, "the most work that a kill may lose")
	root.SetOut(t.out)
	root.AddCommand(t.stageCommands()...)
	root.AddCommand(t.inspectionCommands()...)
	root.AddCommand(t.predictCommand(), t.reportCommand(), t.remakeCommand(), t.initCommand(), &cobra.Command{
		Use: "doctor", Short: "Show MPI, HDF5, and each rank's cores, vector path and GPU", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { t.printPairs(t.Doctor()) },
	})
	command, err := root.ExecuteC()
	if err != nil && !t.started {
		return jobs.Usage(fmt.Errorf("%w\nusage: %s (see --help)", err, command.UseLine()))
	}
	return err
}

func versionText() string {
	var parts []string
	for _, pair := range jobs.Versions() {
		parts = append(parts, pair[0]+" "+pair[1])
	}
	return strings.Join(parts, ", ")
}

func (t *terminal) inspectionCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "status DIR", Short: "Show how far a run has come", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			pairs, err := t.Status(arguments[0])
			t.printPairs(pairs)
			return err
		},
	}, {
		Use: "verify DIR", Short: "Test that a dataset is whole and replays, and set damaged files aside", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			job, err := t.OpenDirectory(arguments[0])
			if err == nil {
				err = job.Verify()
			}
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
			if err == nil {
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
