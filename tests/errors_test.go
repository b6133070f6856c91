package tests

import (
	"os"
	"strings"
	"testing"
)

func TestBadInputGivesOneClearMessageAndNoFiles(t *testing.T) {
	t.Parallel()
	for _, ranks := range []int{1, 3} {
		b := newBench(t).on(ranks)
		b.write("file", "")
		for _, bad := range []struct {
			code         int
			line, saying string
		}{
			{2, "run learn.toml --set flow.velocty=3", "unknown key flow.velocty"},
			{2, "run learn.toml --set grid.points=true", "grid.points must be a number"},
			{2, "run learn.toml --set flow.viscosity=-4e-5", "flow.viscosity must be positive"},
			{2, "run learn.toml --set time.end=nan", "not nan"},
			{2, "run learn.toml --set time.diffusion_number=0.51", "unstable"},
			{2, "run learn.toml --set time.end=1e9", "Euler steps"},
			{1, "run learn.toml --set flow.width=0.001", "cannot resolve"},
			{1, "run learn.toml --set flow.width=0.05", "cannot hold"},
			{2, "run learn.toml --set surrogate.hold_out={velocity=7}", "not a case of the sweep"},
			{2, "run learn.toml --out file/a", "file/a"},
			{1, "run learn.toml --out /proc/eddyline", "/proc/eddyline"},
			{
				1, "run learn.toml --set ensemble.realizations=1e9 --set ensemble.keep=1e9 --set time.snapshots=1000",
				"no space left",
			},
			{2, "run nothing.toml", "neither a file nor a preset"},
			{2, "run learn.toml --data nowhere", "holds no dataset"},
			{2, "run learn.toml --colour", "unknown flag"},
			{2, "simulat small.toml", "simulate"},
			{2, "train small.toml", "no [surrogate] section"},
			{1, "train learn.toml", "simulate first"},
		} {
			b.fails(bad.code, bad.line, bad.saying)
		}
		if left := b.glob("runs"); left != nil {
			t.Errorf("refused runs made %v", left)
		}
	}
}

// A limit on the size of files makes writes fail as they do on a full disk or quota.
func TestFailedWritesLeaveARunResumable(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const line = "run learn.toml --set ensemble.keep=30 --set surrogate.channels=64 " + manyCases + " --set " +
		"surrogate.hold_out=[] --out "
	b.run(line + "whole")
	for _, ranks := range []int{1, 3} {
		for _, limit := range []struct{ kilobytes, file string }{{"64", "data/"}, {"400", "shards/"}} {
			limited := b.on(ranks).with("OMPI_MCA_btl=self,tcp", "PMIX_MCA_gds=hash") // shared memory is a file too
			limited.launcher = append(limited.launcher, "bash", "-c", `ulimit -f `+limit.kilobytes+`; exec "$@"`, "bash")
			limited.fails(1, line+"a", "cannot write", limit.file, "file too large")
			if left := b.glob("a/*.h5"); left != nil || b.glob("a/data/*/.*") != nil {
				t.Errorf("the failed run left %v %v", left, b.glob("a/data/*/.*"))
			}
		}
		b.on(ranks).run(line + "a")
		b.sameData("a", "whole")
		b.check(os.RemoveAll(b.path("a")))
	}
}

func TestDivergingTrainingSavesNoModel(t *testing.T) {
	t.Parallel()
	for _, ranks := range []int{1, 3} {
		b := newBench(t).on(ranks)
		b.fails(1, "run learn.toml --set training.learning_rate=1e12 --checkpoint-every 0s", "loss became",
			"training.learning_rate")
		if left := b.glob("runs/learn/m*"); left != nil {
			t.Errorf("it left %v", left)
		}
		b.run("run learn.toml --retrain")
	}
}

func TestUsersFilesAreNotReplaced(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("config.toml", small)
	b.fails(2, "simulate config.toml --out . --set ensemble.keep=2", "config.toml was not written by a run here")
	b.run("simulate config.toml --out .")
	b.check(os.Mkdir(b.path("mine"), 0o777))
	b.write("mine/report.html", "mine")
	b.fails(2, "run small.toml --out mine", "report.html was not written by a run here")
	b.run("simulate small.toml --out a")
	b.fails(2, "remake a --out a/statistics.h5", "a new file")
	b.fails(2, "remake a --realization 30 --out new.h5", "realizations 0 to 29")
	if string(b.read("config.toml")) != small {
		t.Error("the user's config was changed")
	}
}

func TestWrongLauncherIsRefused(t *testing.T) {
	b := newBench(t)
	for _, variable := range []string{"SLURM_STEP_NUM_TASKS=4", "PMI_SIZE=4"} {
		b.with(variable).fails(2, "simulate small.toml", "4 processes", "mpirun", "srun --mpi=")
	}
}

func TestInitAndDoctor(t *testing.T) {
	b := newBench(t)
	b.write("edited.toml", strings.Replace(b.run("init scenario1"), "realizations = 40", "realizations = 2", 1))
	b.contains(b.run("simulate edited.toml"), "runs/edited: 1 case of 2 realizations")
	b.contains(b.on(2).run("doctor --threads 3"), "HDF5", "MPI", "rank 1", "threads 3")
	b.contains(b.with("EDDYLINE_VECTOR=plain").run("doctor"), "vector path plain")
	b.contains(b.run("--version"), "commit", "HDF5")
}
