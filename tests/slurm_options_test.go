//go:build integration

package tests

import (
	"strings"
	"testing"
)

func TestIntegrationSLURMUsersOptionsWin(t *testing.T) {
	c := newCluster(t, 64)
	// In place of the launcher and of the program, this prints the tasks and the memory of its job.
	c.write("show", "#!/bin/sh\necho \"tasks=$SLURM_NTASKS memory=$SLURM_MEM_PER_NODE.\" \"$@\"\n")
	c.do("chmod +x show")
	c.bench = c.with("EDDYLINE_LAUNCHER=./show", "EDDYLINE=./show")

	wanted := map[string]string{} // by job
	for _, test := range []struct{ script, options, want string }{
		{"ensemble", "--nodes=1 --ntasks-per-node=64", "-n 64 "},
		{"train", "--nodes=1 --ntasks-per-node=8", "-n 8 "},
		{"train-gpu", "--nodes=1 --ntasks-per-node=2", "-n 2 "},
		{"scale", "--nodes=1 --ntasks-per-node=48", "tasks=48 "},

		{"ensemble", "--mem=4G", "memory=4096."},
		{"train", "--mem=4G", "memory=4096."},
		{"train-gpu", "--mem=4G", "memory=4096."},
		{"scale", "--mem=4G", "memory=4096."},

		{"ensemble", "--exclusive --cpus-per-task=4", "-n 16 "},
		{"train", "--exclusive", "-n 1 "},
		{"train-gpu", "--ntasks=2", "-n 2 "},

		{"ensemble", "", "this job has one core"},
		{"train", "", "-n 1 "},
		{"train-gpu", "", "--threads 4"},
		{"scale", "", "tasks=64 "},
	} {
		job := c.do(`sbatch --parsable %s "$EDDYLINE_SLURM/%s.sbatch" learn.toml`, test.options, test.script)
		wanted[job] = test.want
	}
	// As from the shell of an interactive job of two tasks.
	study := c.do(`SLURM_NTASKS=2 sbatch --parsable "$EDDYLINE_SLURM/scale.sbatch" learn.toml`)
	wanted[study] = "tasks=64 "
	ensemble, _ := c.chain("--mem=4G", "learn.toml")
	wanted[ensemble] = "tasks=32 memory=4096."
	ensemble, _ = c.chain("--nodes=1 --ntasks-per-node=64", "learn.toml")
	wanted[ensemble] = "-n 64 "

	for job, want := range wanted {
		c.await(job, "COMPLETED")
		c.contains(string(c.read("slurm-"+job+".out")), want)
	}
}

func TestIntegrationSLURMRunsThePlansLines(t *testing.T) {
	c := newCluster(t, 2)
	_, lines, _ := strings.Cut(c.run("plan learn.toml --out a"), "source slurm/site.sh\n")
	output := c.do(`ln -s "$EDDYLINE_SLURM" slurm; %s`, lines)
	training := strings.TrimPrefix(output, "Submitted batch job ")
	c.await(training, "COMPLETED")
	if c.glob("a/model.safetensors") == nil {
		t.Error("no model was trained")
	}
}
