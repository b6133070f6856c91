package tests

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// The corner of 14 m/s and 1e-5 m²/s has too many eddies at the grid's scale.
const withInvalidCorner = `
flow = {velocity = [2, 14], viscosity = [1e-5, 4e-5]}
time.snapshots = 4
ensemble.realizations = 10
surrogate = {kind = "statistics", channels = 8, modes = 8}
training.epochs = 1
evaluation = {converged = 10, between = 12}
`

func TestInvalidCaseIsNeitherPredictedNorAReference(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("corner.toml", withInvalidCorner)
	b.fails(1, "run corner.toml --out a", "case 2 (velocity = 14, width = 0.01, viscosity = 1e-05) is invalid",
		"whose reference is invalid")
	leftOut := len(b.metrics("a").LeftOut)
	if scored := strings.Count(string(b.read("a/errors.csv")), ",between,u,0.1,"); leftOut == 0 || scored != 12-leftOut {
		t.Errorf("%d references were scored, and %d left out", scored, leftOut)
	}

	const predict = "predict a/model.safetensors --out p.csv --time 0.1 "
	for _, velocity := range []string{"14", "13.5"} {
		b.fails(1, predict+"--set flow.viscosity=1e-5 --set flow.velocity="+velocity, "is invalid", "raise grid.points",
			"nothing was written")
	}
	b.run(predict + "--set flow.viscosity=3e-5 --set flow.velocity=3")
	b.fails(1, predict, "case 2 ", "the other cases are predicted")
	for index, u := range b.columns("p.csv")["u_mean"] {
		if math.IsNaN(u) != (index/1001 == 2) {
			t.Fatalf("case %d has a mean of %g", index/1001, u)
		}
	}
}

func TestUnresolvedScalarsAreInvalid(t *testing.T) {
	b := newBench(t)
	b.fails(1, `simulate small.toml --set flow.scalars={name="dye",schmidt=1000}`, "scalar dye", "raise grid.points to")
	b.fails(1, `simulate small.toml --set flow.scalars={name="heat",schmidt=0.005}`, "heat reached an end",
		"raise grid.length")
	const table = `flow = {kind = "profile", scalars = [{name = "dye", profile = %q}], profile = {y = [-0.07, -0.01, ` +
		`2e-5, 6e-5, 1e-4, 0.01, 0.07], %s}}`
	b.write("spike.toml", fmt.Sprintf(table, "table", "u = [0, 0, 5, 5, 5, 0, 0], dye = [0, 0, 0, 1, 0, 0, 0]"))
	b.fails(1, "simulate spike.toml", "initial profile of dye", "raise grid.points")
	b.write("flat.toml", fmt.Sprintf(table, "step", "u = [5, 5, 5, 5, 5, 5, 5]"))
	b.fails(1, "simulate flat.toml", "the initial u is the same all along")
}

func TestModelOfAHaltonSampleServesItsWholeRange(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a --set flow.velocity={from=4,to=6} --set sweep.halton=3 --set surrogate.hold_out=[]")
	const predict = "predict a/model.safetensors --out p.h5 "
	b.contains(b.run(predict+"--set flow.velocity=6"), "1 case")
	b.contains(b.run(predict+"--set sweep.halton=20"), "20 cases")
	b.run(predict + "--set flow.velocity=4 --set flow.width=0.008000000000000002")
	b.fails(2, predict+"--set flow.velocity=6.1", "outside the training range, 4 to 6")
}
