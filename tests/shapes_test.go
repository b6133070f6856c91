package tests

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

// writeTable samples u from −0.03 to 0.03 m, and writes a config that gives nothing else.
func (b bench) writeTable(name string, u func(y float64) float64) {
	table := "y,u\n"
	for i := -150; i <= 150; i++ {
		y := float64(i) / 5000
		table += fmt.Sprintf("%g,%.8f\n", y, u(y))
	}
	b.write(name+".csv", table)
	b.write(name+".toml", fmt.Sprintf("flow = {kind = \"profile\", profile = \"%s.csv\"}\n", name))
}

func gaussianWake(y float64) float64 { return 12 - 4*math.Exp2(-y*y/(0.004*0.004)) }

func TestProfileGetsTheConstantsOfItsShape(t *testing.T) {
	b := newBench(t)
	b.writeTable("wake", gaussianWake)
	b.contains(b.notes("simulate wake.toml --set ensemble.realizations=4000 --out wake"), "is a wake", "grid.length is")
	if rate := b.number("wake", "spreading_rate"); !(rate > 0.07 && rate < 0.1) {
		t.Errorf("the wake spreads at %g", rate)
	}
	b.writeTable("layer", func(y float64) float64 { return 8 - 3*math.Tanh(y/0.002) })
	b.contains(b.notes("simulate layer.toml --set ensemble.realizations=400 --out layer"), "is a shear layer", "beta = 1,")
	if rate := b.number("layer", "growth_rate"); !(math.Abs(rate-0.014) < 0.002) {
		t.Errorf("the layer grows at %g", rate)
	}
	if notes := b.notes("simulate wake.toml --set eddies.beta=0.9 --out own"); strings.Contains(notes, "beta") {
		t.Errorf("a constant that is given is chosen too: %s", notes)
	}
}

func TestStoredConstantsWinOverThoseOfTheShape(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.writeTable("wake", gaussianWake)
	const learn = " --set surrogate.kind=statistics --set training.epochs=2 --set evaluation.converged=0"
	b.run("run wake.toml --set eddies.beta=1 --out old" + learn)
	results := b.contents("old/statistics.h5", "old/model.safetensors")
	b.contains(b.notes("run wake.toml --out old"+learn), "the stored ones", "eddies.beta = 1")
	b.unchanged(results)
	b.run("predict old/model.safetensors --config wake.toml --out p.h5")

	b.run("simulate wake.toml --out new")
	b.run("simulate wake.toml --out new --set ensemble.realizations=50")

	// A model that knows a range of β takes the shape's.
	b.check(os.CopyFS(b.dir, os.DirFS("testdata/models")))
	b.contains(b.notes("predict profiles.safetensors --set flow.profile=wake.csv --extrapolate --out q.h5"), "is a wake")
}

func TestTurbulentProfileIsAskedForItsAge(t *testing.T) {
	b := newBench(t)
	b.run("simulate jet --out jet --set time.end=0.05 --set time.snapshots=1 --set ensemble.keep=5")
	d, _ := b.open("jet")
	for _, realizations := range b.kept("jet") {
		for _, r := range realizations {
			table := "y,u,v\n"
			for j, y := range d.Y {
				table += fmt.Sprintf("%g,%g,%g\n", y, r.Fields[0][1001+j], r.Fields[1][1001+j])
			}
			b.write("state.csv", table)
			b.fails(2, "simulate jet --set flow.kind=profile --set flow.profile=state.csv", "time.start")
		}
	}
	b.run("plan jet --set flow.kind=profile --set flow.profile=state.csv --set time.start=0.05")
}
