package tests

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// standIn builds testdata/idle_gpus.c as a library of that name, in a folder that it returns.
func (b bench) standIn(folder, name string) string {
	b.check(os.MkdirAll(folder, 0o777))
	source := filepath.Join(repository, "tests/testdata/idle_gpus.c")
	b.startProgram("cc", "-shared", "-fPIC", "-o", filepath.Join(folder, name), source).wait(0)
	return folder
}

func (b bench) withLibraries(folder string) bench {
	return b.with("LD_LIBRARY_PATH=" + strings.TrimSuffix(folder+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
}

// notes returns the standard error of a command that must succeed.
func (b bench) notes(line string) string {
	b.Helper()
	p := b.start(line)
	p.wait(0)
	return p.stderr.String()
}

func TestOldDriverOrCardIsNamed(t *testing.T) {
	t.Parallel()
	b := newBench(t).withIdleGPUs().with("CUDA_VISIBLE_DEVICES=0")
	for setting, cause := range map[string]string{
		"IDLE_DRIVER=12030": "driver is too old: it runs CUDA 12.3, and 12.4",
		"IDLE_DRIVER=11080": "driver is too old: it runs CUDA 11.8, and 12.4",
		"IDLE_DRIVER=12040": "differs from the CPU's",
		"IDLE_CAPABILITY=7": "idle card 0 is too old: its compute capability is 7.0, and 7.5",
	} {
		b.contains(b.with(setting).run("doctor"), "unusable", cause)
		b.with(setting).fails(1, "run learn.toml --set training.device=cuda", "cannot train on a GPU", cause)
	}
}

// The loader's trace tells which cuBLAS a process has started.
func TestCuBLASIsFoundInWheels(t *testing.T) {
	b := newBench(t)
	const wheel12, wheel13 = "nvidia/cublas/lib/libcublas.so.12", "nvidia/cu13/lib/libcublas.so.13"
	install := func(packages string, libraries ...string) string {
		for _, library := range libraries {
			b.standIn(filepath.Join(packages, filepath.Dir(library)), filepath.Base(library))
		}
		return packages
	}
	started := func(b bench) string {
		for line := range strings.Lines(b.with("LD_DEBUG=libs").notes("doctor")) {
			_, path, _ := strings.Cut(strings.TrimSpace(line), "calling init: ")
			if strings.HasPrefix(filepath.Base(path), "libcublas.so") {
				return path
			}
		}
		return ""
	}
	b = b.with("CUDA_VISIBLE_DEVICES=0", "PYTHONUSERBASE="+b.path("home"))
	driver := b.standIn(t.TempDir(), "libcuda.so.1")
	bare := b.withLibraries(driver)
	install(b.dir, wheel13) // the working directory is no place to load code from
	if own := started(bare); strings.HasPrefix(own, b.dir) || own != "" && !filepath.IsAbs(own) {
		t.Fatalf("%s was loaded from the working directory", own)
	} else if own != "" {
		t.Skip("this machine has a cuBLAS of its own:", own)
	}

	// An environment that is only first on the PATH, and has not been activated.
	b.startProgram("python3", "-m", "venv", "--without-pip", "venv").wait(0)
	inVenv := bare.with("PATH=" + b.path("venv/bin") + ":" + os.Getenv("PATH"))
	venv := install(b.path(b.glob("venv/lib/python*/site-packages")[0]), wheel12, wheel13)

	// The user's own packages, with no environment.
	ask := b.startProgram("python3", "-m", "site", "--user-site")
	ask.wait(0)
	user := install(strings.TrimSpace(ask.stdout.String()), wheel12)

	module := b.standIn(t.TempDir(), "libcublas.so.12")
	for want, machine := range map[string]bench{
		filepath.Join(venv, wheel13): inVenv,
		filepath.Join(venv, wheel12): inVenv.with("IDLE_DRIVER=12080"),
		filepath.Join(user, wheel12): bare,
		module + "/libcublas.so.12":  inVenv.withLibraries(driver + ":" + module),
	} {
		if got := started(machine); got != want {
			t.Errorf("got the library %q, want %q", got, want)
		}
	}
}

// The stand-in would compile for longer than any command of a test may take.
func TestCompilationIsAnnouncedAndCanBeStopped(t *testing.T) {
	b := newBench(t).withIdleGPUs().with("CUDA_VISIBLE_DEVICES=0", "IDLE_COMPILE_SECONDS=600")
	b.run("run learn.toml --set training.device=cpu")
	for line, code := range map[string]int{
		"run learn.toml --out new --set training.device=cuda": 75,
		"train learn.toml --data runs/learn --out new":        75,
		"plan learn.toml": 1,
		"predict runs/learn/model.safetensors --out p.h5 --set training.device=cuda": 1,
	} {
		b.write("log", "")
		p := b.startProgram("bash", "-c", `exec "$0" `+line+" 2>log", binary)
		for !strings.Contains(string(b.read("log")), "compiling for idle card 0") {
			b.check(p.Process.Signal(syscall.Signal(0))) // fails once the command has been given up
			time.Sleep(10 * time.Millisecond)
		}
		b.check(p.Process.Signal(syscall.SIGUSR1))
		p.wait(code)
	}
}

func TestAutoTriesAWorkstationsGPUAndSaysWhyItIsNotUsed(t *testing.T) {
	t.Parallel()
	b := newBench(t).withIdleGPUs()
	b.run("simulate learn.toml")
	train := func(b bench, out string) string { return b.notes("train learn.toml --data runs/learn --out " + out) }
	withCard := b.with("CUDA_VISIBLE_DEVICES=0")

	b.contains(train(withCard.on(2), "wrong"), "using the CPU", "differs from the CPU's")
	b.contains(train(withCard.with("IDLE_DRIVER=12020"), "old"), "using the CPU", "driver is too old")
	for out, machine := range map[string]bench{
		"none": b, "slurm": withCard.with("SLURM_JOB_ID=7"), "pbs": withCard.with("PBS_JOBID=7.head"),
	} {
		if notes := train(machine, out); strings.Contains(notes, "note:") {
			t.Errorf("%s: no GPU should have been tried:\n%s", out, notes)
		}
	}
	if gap := b.weightGap("old/model.safetensors", "none/model.safetensors"); gap != 0 {
		t.Errorf("the model differs by %g from one of a machine without a GPU", gap)
	}

	const predict = "predict none/model.safetensors --out p.csv"
	if notes := withCard.notes(predict); strings.Contains(notes, "note:") {
		t.Errorf("a short prediction has waited for a GPU:\n%s", notes)
	}
	b.run("train learn.toml --data runs/learn --out wide --set surrogate.channels=128 --set training.epochs=1")
	const long = "predict wide/model.safetensors --out p.h5 --threads 1 --set flow.velocity={from=4,to=6,count=900}"
	b.contains(withCard.notes(long), "using the CPU", "differs from the CPU's")
}
