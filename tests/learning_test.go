package tests

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

const scattered = `
flow = {velocity = {from = 4, to = 6}, width = 0.008}
sweep.halton = 12
grid = {points = 201, length = 0.05}
time = {end = 0.03, snapshots = 12}
ensemble.realizations = 100
surrogate = {kind = "statistics", layers = 2}
training = {epochs = 400, validation = 0.25}
evaluation = {converged = 3000, between = 3}
`

func TestRunSaysWhatTheSurrogateIsWorth(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("s.toml", scattered)
	b.contains(b.on(2).run("run s.toml --out a"), "The surrogate is good", "Plain interpolation", "is worth", "repaid")
	m := b.metrics("a")
	model, plain := m.Errors["between"]["u"], m.Yardsticks["between"]["interpolation"]["u"]
	if covered := m.Coverage["between"]["u"]; model[2] > plain[2] || floats.Sum(covered[:]) < 3*0.7 {
		t.Errorf("its errors are %v, those of interpolation %v, and its coverage %v", model, plain, covered)
	}
	log := b.columns("a/training.csv")
	if !floats.EqualApprox(log["validation_loss"], m.ValidationLosses, 1e-5) || len(log["loss"]) != 400 ||
		log["step"][0] != 7 || log["learning_rate"][0] != 0.01 { // 9 cases of 12 snapshots, in batches of 16
		t.Errorf("the log is %v", log)
	}
}

func TestTrainingStartsFromAModel(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("s.toml", scattered)
	b.run("run s.toml --out a --set evaluation.converged=0")
	const short = "run s.toml --set flow.velocity={from=5,to=6.3} --set training.epochs=1 --set evaluation.converged=0 "
	b.run(short + "--out fresh --set training.learning_rate=1e-4")
	const tune = short + "--data fresh --out tuned --set training.learning_rate=1e-4 "
	b.on(2).run(tune + "--from a/model.safetensors")
	if tuned, fresh := b.metrics("tuned").Losses[0], b.metrics("fresh").Losses[0]; tuned > fresh/4 {
		t.Errorf("the first epoch's loss is %g, and %g from nothing", tuned, fresh)
	}
	before := b.contents("tuned/model.safetensors")
	b.run(tune + "--from a/model.safetensors")
	b.fails(2, tune+"--from fresh/model.safetensors", "did not start from")
	b.unchanged(before)
	b.fails(2, short+"--out x --from a/model.safetensors --set surrogate.channels=8", "channels = 16")
	b.fails(2, short+"--out y --from nothing.safetensors", "nothing.safetensors")
	if b.glob("[xy]") != nil {
		t.Error("a simulation was started")
	}
}

func TestAnyModelAndAnyProgramAreJudgedAlike(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a --set surrogate.kind=statistics --set training.epochs=20")
	b.on(2).run("evaluate a/model.safetensors --data a --out again")
	ours := b.metrics("a").Errors
	delete(ours, "held_out_converged")
	delete(ours, "between")
	if got := b.metrics("again").Errors; !reflect.DeepEqual(got, ours) {
		t.Errorf("evaluate MODEL gives %v, and the run %v", got, ours)
	}

	for _, errors := range ours { // another program is judged by its fields alone
		delete(errors, "spreading_rate")
	}

	// As another program might write them: other cases first, and only the times that count.
	b.run("predict a/model.safetensors --out p.h5")
	b.run("predict a/model.safetensors --set flow.velocity=[6,5,4] --time 0.0075,0.015,0.03 --out p.csv")
	for _, file := range []string{"p.h5", "p.csv"} {
		b.run("score %s --data a --out scored", file)
		for comparison, want := range ours {
			for name, triple := range b.metrics("scored").Errors[comparison] {
				if expected := want[name]; !floats.EqualApprox(triple[:], expected[:], 1e-5) {
					t.Errorf("%s: %s of %s is %v, not %v", file, name, comparison, triple, expected)
				}
			}
		}
		if len(b.metrics("scored").Errors["held_out"]) != len(ours["held_out"]) {
			t.Errorf("%s: got only %v", file, b.metrics("scored").Errors)
		}
	}

	b.run("simulate small.toml --out b --set flow.velocity=[4.5,6.2]")
	b.contains(b.run("evaluate a/model.safetensors --data b"), "held_out")
	b.fails(2, "score p.h5 --data b", "not one of the dataset's")
	b.run("predict a/model.safetensors --time 0.03 --out late.csv")
	b.fails(2, "score late.csv --data a", "25, 50 and 100 %")
	b.write("cut.csv", strings.Join(strings.SplitAfter(string(b.read("p.csv")), "\n")[:700], ""))
	b.fails(2, "score cut.csv --data a", "rows")
	b.fails(2, "score learn.toml --data a", "not a whole HDF5 file")
	b.fails(2, "score p.h5 --data a --out a", "would be replaced")
	b.run("simulate small.toml --out c --set eddies.z=50")
	b.fails(2, "evaluate a/model.safetensors --data c", "does not fit", "eddies.z = 40 only")
}

// The errors were once given against the free stream, and looked thirty times too small.
func TestFreeStreamAndUnitsChangeNoSurrogate(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	errorsOf := func(stream, length float64) []float64 {
		table := "y,u,heat\n"
		for i := -50; i <= 50; i++ {
			bump := math.Exp(-float64(i*i) / 80)
			table += fmt.Sprintf("%.12g,%.12g,%.12g\n", float64(i)*5e-4*length, stream-4*bump, 30*stream+bump/100)
		}
		b.write("wake.csv", table)
		b.write("wake.toml", fmt.Sprintf(`
flow = {kind = "profile", profile = "wake.csv", viscosity = [%g, %g], scalars = [{name = "heat", profile = "table"}]}
grid.points = 201
time = {end = %g, snapshots = 8}
ensemble.realizations = 1000
`, 3e-5*length, 5e-5*length, 0.04*length)+tinySurrogate)
		b.check(os.RemoveAll(b.path("a")))
		b.run("run wake.toml --out a --set evaluation.converged=4000")
		errors := b.metrics("a").Errors["between"]
		return []float64{errors["u"][2], errors["heat"][2], errors["u_rms"][2]}
	}
	still, moving := errorsOf(0, 1), errorsOf(1000, 50)
	for i := range still { // their realizations differ
		if ratio := moving[i] / still[i]; !(ratio > 1.0/3 && ratio < 3) || moving[i] > 0.06 {
			t.Errorf("the errors are %v at rest, and %v in a stream", still, moving)
		}
	}
}

// sweptPlates is laminar. One wall's speed and a heat flux both pass through zero.
const sweptPlates = `
[flow]
kind = "profile"
profile = {y = [-0.01, 0.01], u = [0, 0]}
viscosity = 1e-6
u = {lower_wall = 0, upper_wall = [-0.03, 0.01, 0.03]}
scalars = [{name = "T", lower_flux = [-1e-4, 1e-4], upper_flux = 0, source = 0.002}]
[grid]
points = 101
[time]
end = 200
snapshots = 20
[eddies]
c = 0
[ensemble]
realizations = 1
`

func TestPredictionKeepsWallsAndBudgets(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write("plates.toml", sweptPlates+tinySurrogate)
	b.run("run plates.toml --out a")
	b.run("predict a/model.safetensors --set flow.u.upper_wall=0.02 --set flow.scalars.T.lower_flux=5e-5 " +
		"--time 155 --out p.csv")
	p := b.columns("p.csv")
	u, heat := p["u_mean"], p["T_mean"]
	content := 2e-4 * (floats.Sum(heat) - heat[0]/2 - heat[100]/2)
	if u[0] != 0 || math.Abs(u[100]-0.02) > 1e-9 || math.Abs(content/(155*(5e-5+0.002*0.02))-1) > 1e-6 {
		t.Errorf("the walls have the speeds %g and %g, and the heat is %g", u[0], u[100], content)
	}
	if math.Abs(u[50]-0.01) > 1e-3 || slices.Min(p["u_rms"]) < 0 || !(p["bulk_velocity_error"][0] > 0) {
		t.Errorf("the middle has the speed %g, and the bulk velocity the error %g", u[50], p["bulk_velocity_error"][0])
	}
}
