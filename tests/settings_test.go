package tests

import (
	"testing"
)

func TestFutileSettingsAreRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.fails(2, "run small.toml --set eddies.max_size=0.001", "eddies.max_size", "eddies.c = 0")
	const learn = "run small.toml --set surrogate.kind=statistics --set "
	b.fails(2, learn+"eddies.beta=[1,inf]", "eddies.beta")
	b.fails(2, learn+"training.residual_weight=1", "training.residual_weight")
	if b.glob("runs") != nil {
		t.Error("a run was started")
	}
}

func TestScalarsInCapitalsGoThroughARun(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("heat.toml", small+tinySurrogate)
	b.run(`run heat.toml --out a --set training.epochs=2 --set flow.scalars=[{name="T"},{name="C"}] ` +
		"--set eddies.c=[9,10] --set ensemble.diagnostics=true")
	b.run("verify a")
	b.run("predict a/model.safetensors --out p.csv")
	columns := b.columns("p.csv")
	if columns["T_mean"] == nil || columns["C_rms"] == nil || columns["t_mean"] != nil {
		t.Error("the scalars have other names")
	}
}
