package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/surrogate"
	"eddyline/surrogate/kinds"
)

// withIdleGPUs puts testdata/idle_gpus.c in the place of NVIDIA's libraries.
func (b bench) withIdleGPUs() bench {
	dir := b.standIn(b.TempDir(), "libcuda.so.1")
	for _, name := range []string{"libcublas.so.13", "libcublasLt.so.13"} {
		b.check(os.Symlink("libcuda.so.1", filepath.Join(dir, name)))
	}
	return b.withLibraries(dir)
}

func TestMissingGPUIsNeverAQuietRunOnTheCPU(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	granted := b.with("SLURM_JOB_GPUS=0")
	b.contains(b.run("doctor"), "GPU none found")
	b.fails(1, "run learn.toml --set training.device=cuda", "cannot train on a GPU", "none found")
	if b.glob("runs") != nil {
		t.Error("the run began to simulate")
	}
	b.run("simulate learn.toml")
	b.on(2).fails(1, "train learn.toml --set training.device=cuda", "cannot train on a GPU")
	granted.fails(1, "train learn.toml", "cannot train on a GPU")
	granted.fails(1, "plan learn.toml", "cannot train on a GPU")
	granted.run("train learn.toml --set training.device=cpu")

	const predict = "predict runs/learn/model.safetensors --out p.csv "
	b.fails(1, predict+"--set training.device=cuda", "cannot predict on a GPU")
	b.fails(2, predict+"--set training.device=gpu", "training.device", "cuda")
	granted.fails(1, predict, "cannot predict on a GPU")
	if b.glob("p.csv") != nil {
		t.Error("a prediction was written")
	}
	granted.run(predict + "--set training.device=cpu")
	b.run("run learn.toml --set training.device=cuda") // a finished model needs none
}

func TestRanksTakeTheVisibleGPUsInTurn(t *testing.T) {
	b := newBench(t).withIdleGPUs()
	for visible, cards := range map[string][]string{"4,7": {"4", "7", "4"}, "5,-1,6": {"5", "5", "5"}} {
		ranks := strings.Split(b.on(3).with("CUDA_VISIBLE_DEVICES="+visible).run("doctor"), "\nrank ")[1:]
		for rank, card := range cards {
			// To be found wrong, a GPU must have taken the whole network forward and back.
			b.contains(ranks[rank], "unusable", "the output on idle card "+card+" differs from the CPU's")
		}
	}
}

func TestFaultyGPUIsNamedAndNotUsed(t *testing.T) {
	t.Parallel()
	b := newBench(t).withIdleGPUs().with("CUDA_VISIBLE_DEVICES=0,1")
	b.run("simulate learn.toml")
	for fault, cause := range map[string]string{
		"none": "differs from the CPU's", "cuInit": "driver does not start: planted fault", "cublasCreate_v2": "cuBLAS",
		"cuMemAlloc_v2": "allocating",
	} {
		faulty := b.with("IDLE_FAULT=" + fault)
		faulty.contains(faulty.run("doctor"), "unusable", cause)
		faulty.fails(1, "train learn.toml --set training.device=cuda", "cannot train on a GPU", cause)
	}
	b.with("CUDA_VISIBLE_DEVICES=-1").fails(1, "train learn.toml --set training.device=cuda", "none found",
		`CUDA_VISIBLE_DEVICES="-1"`)

	// Only rank 1 hears of the grant, and rank 0 has no GPU.
	p := b.startProgram(append(b.on(2).launcher, "bash", "-c",
		`if [ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 1 ]; then export SLURM_STEP_GPUS=0; else CUDA_VISIBLE_DEVICES=; fi; `+
			`exec "$0" train learn.toml`, binary)...)
	p.wait(1)
	b.contains(p.stderr.String(), "none found")
	if b.glob("runs/learn/*.safetensors") != nil {
		t.Error("a model was written")
	}
}

// cpu-graph takes the path of a GPU, on GoMLX's Go backend.
func TestCheckpointsAndModelsMoveBetweenDevices(t *testing.T) {
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format1")))
	b.on(2).run("train run/config.toml --data run --out stopped --set training.device=cpu-graph")
	if gap := b.weightGap("stopped/model.safetensors", "run/model.safetensors"); !(gap < 1e-4) {
		t.Errorf("the CPU's checkpoint, finished by the graph, ends %g from the CPU's model", gap)
	}

	b.run("train run/config.toml --data run --out whole --set training.validation=0.5")
	const train = "train run/config.toml --data run --out back --set training.validation=0.5"
	p := b.start(train + " --set training.device=cpu-graph --checkpoint-every 1ms")
	b.awaitFile("back/checkpoint.safetensors")
	b.check(p.Process.Signal(os.Interrupt))
	p.wait(75)
	b.run(train + " --evaluate")
	gap, devices := b.weightGap("back/model.safetensors", "whole/model.safetensors"), b.metrics("back").Devices
	if !(gap < 1e-4) || !slices.Equal(devices, []string{"CPU (GoMLX)", "CPU"}) {
		t.Errorf("the graph's checkpoint ends %g from the CPU's model, after training on %q", gap, devices)
	}
	b.fails(2, train+" --set training.tf32=true", "training.tf32", "--retrain")
}

func TestEveryKindPredictsOnADevice(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate learn.toml")
	for _, kind := range kinds.All() {
		if kind == surrogate.Diffusion || kind == surrogate.Realization {
			continue // one can only follow recorded eddies; the other knows one case, and predicts as Mean does
		}
		cases := "flow.velocity={from=4,to=6,count=70}" // more than two batches
		if kind.NeedsEddies() {
			cases = "flow.velocity=5 --set ensemble.realizations=3"
		}
		if kind.Spec().AnyProfile {
			cases += " --config small.toml"
		}
		b.run("train learn.toml --data runs/learn --out %s --set surrogate.kind=%[1]s --set surrogate.kernel=5 "+
			"--set training.epochs=8%[2]s", kind, kindFlags[string(kind)])
		for _, device := range []string{"cpu", "cpu-graph"} {
			b.run("predict %s/model.safetensors --set %s --set training.device=%s --out %[3]s.csv", kind, cases, device)
		}
		got := b.columns("cpu-graph.csv")
		for name, want := range b.columns("cpu.csv") {
			if !floats.EqualApprox(got[name], want, 1e-3) {
				t.Errorf("%s: %s differs by %g", kind, name, floats.Distance(got[name], want, 2))
			}
		}
	}
}

func TestPlanAsksForGPUsFromALoginNode(t *testing.T) {
	b := newBench(t)
	b.contains(b.run("plan learn.toml --set training.device=cuda"), "assumed speeds", "recommended: batch 5 on 1 GPU",
		"slurm/train-gpu.sbatch learn.toml")
	b.contains(b.run("plan learn.toml --set training.epochs=100000 --set training.batch=2"),
		"--set training.batch=16 --set training.learning_rate=0.0028")
	if text := b.run("plan learn.toml --set training.device=cpu"); strings.Contains(text, "GPU") {
		t.Errorf("a plan for the CPU speaks of GPUs:\n%s", text)
	}
}
