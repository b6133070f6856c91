//go:build integration

package tests

import (
	"os"
	"path/filepath"
	"testing"

	"eddyline/io/tensors"
	"eddyline/surrogate/fno"
)

// python runs a script of testdata/, which asserts what it is given to check.
func (b bench) python(script string, arguments ...string) {
	b.Helper()
	words := append([]string{os.Getenv("EDDYLINE_PYTHON"), "-B", filepath.Join(repository, "tests/testdata", script)},
		arguments...)
	p := b.with("PYTHONPATH=" + filepath.Join(repository, "scripts")).startProgram(words...)
	p.wait(0)
	b.Log(p.stdout.String())
}

func TestIntegrationTenStepsMatchPyTorch(t *testing.T) {
	b := newBench(t)
	const samples = 4
	for _, n := range []fno.Network{
		{Points: 1001, Inputs: 3, Outputs: 2, Width: 64, Modes: 32, Layers: 4, Kernel: 1},
		{Points: 250, Inputs: 3, Outputs: 1, Width: 16, Modes: 16, Layers: 2, Kernel: 5},
	} {
		for _, device := range []*fno.Device{nil, fno.GraphCPU()} {
			noise := fno.Network{
				Points: 2, Inputs: 20_000, Outputs: 1, Width: 2, Modes: 1, Layers: 1, Kernel: 1,
			}.InitialWeights(5)
			for i := range noise {
				noise[i] *= 100
			}
			batch := fno.Batch{
				Samples: samples, Inputs: noise[:samples*n.Inputs*n.Points], Targets: noise[1000:][:samples*n.Outputs*n.Points],
			}
			engine := fno.NewEngine(n, fno.SquaredError, fno.NewState(n.InitialWeights(1)), 2, device)

			file := tensors.File{Tensors: map[string]tensors.Tensor{
				"inputs":  {Shape: []int{samples, n.Inputs, n.Points}, Values: batch.Inputs},
				"targets": {Shape: []int{samples, n.Outputs, n.Points}, Values: batch.Targets},
			}}
			record := func(moment string) {
				output := tensors.Tensor{Shape: file.Tensors["targets"].Shape, Values: make([]float32, len(batch.Targets))}
				b.check(engine.Predict(output.Values, batch.Inputs))
				state, err := engine.State()
				b.check(err)
				file.Tensors["output "+moment] = output
				for _, tensor := range n.Tensors() {
					file.Tensors[moment+" "+tensor.Name] = tensors.Tensor{Shape: tensor.Shape, Values: tensor.Gather(state.Weights)}
				}
			}
			record("before")
			losses := make([]float32, 10)
			for step := range losses {
				loss, err := engine.Step(batch, 1.0/samples, 1e-3)
				b.check(err)
				losses[step] = float32(loss)
			}
			record("after")
			file.Tensors["losses"] = tensors.Tensor{Shape: []int{10}, Values: losses}
			b.check(file.Write(b.path("steps.safetensors")))
			b.python("check_steps.py", "steps.safetensors")
		}
	}
}

func TestIntegrationOtherToolsReadTheResults(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.on(2).run("run learn.toml --out a --set ensemble.keep=30 --set training.epochs=50")
	b.run("predict a/model.safetensors --out a/predicted.h5")
	b.run("simulate small.toml --out few")
	b.run("remake few --case 2 --realization 29 --out a/remade.h5")
	b.check(os.Rename(b.path("a"), b.path("moved")))
	b.python("check_files.py", "moved")
	b.startProgram("nccopy", "alone.h5", "copy.nc").wait(0)
	for _, tool := range [][]string{{"h5dump", "-H"}, {"ncdump", "-h"}} {
		for file, name := range map[string]string{"statistics.h5": "u_rms", "realizations.h5": "sign_v"} {
			p := b.startProgram(append(tool, "moved/"+file)...)
			p.wait(0)
			b.contains(p.stdout.String(), name)
		}
	}
}

func TestIntegrationGatheredStatisticsAreNumPys(t *testing.T) {
	b := newBench(t)
	b.on(2).run("simulate small.toml --out a --set ensemble.realizations=200 --set ensemble.keep=200" + gatherAll)
	b.python("check_gathered.py", "a")
}
