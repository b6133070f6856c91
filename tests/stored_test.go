package tests

import (
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// testdata/format1 was written by the first release, and must open in every later one: a run with
// its model and that model's prediction, and a training on the same data that was stopped.
func TestFormatOneStillOpens(t *testing.T) {
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/format1")))
	b.run("verify run")
	b.run("report run")
	b.run("predict run/model.safetensors --set flow.velocity=5 --time 0.03 --out now.csv")
	for name, want := range b.columns("predicted.csv") {
		if !floats.EqualApprox(b.columns("now.csv")[name], want, 1e-4) {
			t.Errorf("the model's %s has changed", name)
		}
	}

	b.contains(b.run("status stopped"), "checkpoint")
	b.run("train run/config.toml --data run --out stopped")
	if gap := b.weightGap("stopped/model.safetensors", "run/model.safetensors"); !(gap < 1e-4) {
		t.Errorf("the resumed training ends %g from the first release's", gap)
	}
	b.run("simulate run/config.toml --out run --set ensemble.realizations=5 --set ensemble.keep=3")
	b.run("verify run")
}
