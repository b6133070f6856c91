package tests

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// fewProfiles shrinks the preset profiles to seconds.
const fewProfiles = "--set sweep.halton=200 --set ensemble.realizations=30 --set time.snapshots=4 " +
	"--set flow.reynolds={from=500,to=4000} --set flow.age={from=5,to=60} --set eddies.beta={from=1,to=3} " +
	"--set surrogate.channels=16 --set surrogate.modes=16 --set training.epochs=20 --set training.batch=16 " +
	"--set evaluation.between=1 --set evaluation.converged=100"

// writeWake writes a Gaussian wake in a stream of 20 m/s, with its lengths and velocities multiplied.
func (b bench) writeWake(length, velocity float64) {
	table := "y,u\n"
	for i := -120; i <= 120; i++ {
		y := float64(i) * 5e-4
		table += fmt.Sprintf("%.12g,%.12g\n", y*length, velocity*(20-4*math.Exp(-y*y/4e-5)))
	}
	b.write("wake.csv", table)
}

func TestOperatorServesAProfileThatItHasNotSeen(t *testing.T) {
	b := newBench(t)
	b.on(2).run("run profiles --out a " + fewProfiles)
	b.writeWake(1, 1)
	b.write("wake.toml", "flow = {kind = \"profile\", profile = \"wake.csv\"}\ngrid.points = 601\neddies.beta = 2\n"+
		"time.snapshots = 4\nensemble.realizations = 1000\n")
	b.run("simulate wake.toml --out wake")
	b.run("evaluate a/model.safetensors --data wake --out judged")
	if errors := b.metrics("judged").Errors["held_out"]["u"]; slices.Max(errors[:]) > 0.08 {
		t.Errorf("its deficit is off by %v", errors)
	}

	const predict = "predict a/model.safetensors --config wake.toml --out p.csv "
	b.run(predict + "--time 0.1")
	deficit := b.columns("p.csv")["u_mean"]
	floats.AddConst(-20, deficit)
	if momentum := floats.Sum(deficit) * 2e-4; !(math.Abs(momentum/(-4*math.Sqrt(math.Pi*4e-5))-1) < 1e-3) {
		t.Errorf("the wake's momentum has become %g", momentum)
	}

	// The same flow a thousand times as wide, a tenth as fast, and the other way.
	b.writeWake(1000, -0.1)
	b.run(predict + "--time 1000 --set flow.viscosity=4e-3")
	other := b.columns("p.csv")["u_mean"]
	floats.Scale(-10, other)
	floats.AddConst(-20, other)
	if !floats.EqualApprox(other, deficit, 1e-4) {
		t.Error("the prediction depends on the units")
	}

	b.writeWake(1, 1)
	b.fails(2, predict+"--set flow.viscosity=1e-6", "ΔU·D/ν", "outside the training range")
	b.fails(2, predict+"--time 10", "the time 10 s")
	b.fails(2, predict+"--set eddies.beta=4", "eddies.beta = 4")
	b.fails(2, predict+"--set eddies.c=5", "eddies.c = 10 only")
	b.fails(2, predict+`--set flow.scalars={name="T"}`, "flow.scalars")
	b.fails(2, "predict a/model.safetensors --out p.csv", "flow.profile")
	for message, shape := range map[string]func(y float64) float64{
		"rises and falls": func(y float64) float64 { return math.Sin(1500*y) * math.Exp(-y*y/1e-4) },
		"fills":           func(y float64) float64 { return math.Exp(-math.Pow((math.Abs(y)-0.01)/3e-4, 2)) },
	} {
		table := "y,u\n"
		for y := -0.05; y < 0.05; y += 1e-4 {
			table += fmt.Sprintf("%g,%g\n", y, 4*shape(y))
		}
		b.write("wake.csv", table)
		b.fails(2, predict, "unlike any", message)
		b.run(predict + "--extrapolate")
	}
}
