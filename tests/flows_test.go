package tests

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

const tinySurrogate = "[surrogate]\nkind = \"statistics\"\nchannels = 16\nmodes = 16\nlayers = 2\n" +
	"[training]\nepochs = 200\nbatch = 4\n[evaluation]\nconverged = 20\nbetween = 1\n"

var otherFlows = map[string]string{
	"channel": `
flow = {kind = "channel", re_tau = [100, 120], scalars = [{name = "heat", schmidt = 2, profile = "linear"}]}
time = {end = 40, spin_up = 20, snapshots = 10}
ensemble.realizations = 40
`,
	"couette": `
flow = {kind = "couette", reynolds = 1500, scalars = [{name = "heat", schmidt = [0.7, 1], walls = [300, 310]}]}
time = {end = 1500, spin_up = 750, snapshots = 10}
ensemble.realizations = 100
`,
	"pipe": `
flow.kind = "pipe"
flow.re_tau = [100, 130]
flow.scalars = [{name = "heat", walls = [1, 1], source = 0.2, density_exponent = -1}]
grid.points = 65
time = {end = 24, spin_up = 12, snapshots = 8}
ensemble.realizations = 40
`,
	"round-jet": `
flow = {kind = "round-jet", velocity = [1, 1.2], width = 0.02, co_flow = 0.02, scalars = [{name = "dye"}]}
grid = {points = 101, length = 0.6}
time = {end = 0.15, snapshots = 6}
ensemble.realizations = 60
`,
	"mixing-layer": `
flow = {kind = "mixing-layer", velocity = [5, 6], scalars = [{name = "dye", schmidt = 0.7}]}
grid = {points = 301, length = 0.045}
time = {end = 0.02, snapshots = 10}
ensemble = {realizations = 100, diagnostics = true}
`,
	"wake-flow": `
flow = {kind = "wake", velocity = [5, 6], width = 0.006, scalars = [{name = "dye"}]}
grid = {points = 401, length = 0.08}
time = {end = 0.02, snapshots = 10}
ensemble.realizations = 400
`,
	"profile": `
flow = {
	kind = "profile", profile = "start.csv", viscosity = [4e-5, 6e-5], scalars = [{name = "dye", profile = "table"}],
}
grid.points = 301
time = {end = 0.02, snapshots = 10}
ensemble.realizations = 100
`,
}

func (b bench) writeFlow(name string) {
	table := "Y;U;V;Dye\n"
	for y := 0.03; y > -0.0301; y -= 0.0005 {
		bump := math.Exp(-y * y / 1e-5)
		table += strings.ReplaceAll(fmt.Sprintf("%.4f;%.6f;%.6f;%.6f\r\n", y, 5*bump, y*300*bump, 300+20*bump), ".", ",")
	}
	b.write("start.csv", table)
	b.write(name+".toml", otherFlows[name]+tinySurrogate)
}

func TestEveryFlowGoesThroughEveryStage(t *testing.T) {
	t.Parallel()
	for name := range otherFlows {
		b := newBench(t)
		b.writeFlow(name)
		b.run("run %s.toml --out a", name)
		b.check(os.Remove(b.path("start.csv")))
		b.on(3).run("simulate a/config.toml --out b --set ensemble.realizations=7")
		b.on(2).run("simulate a/config.toml --out b")
		b.sameData("b", "a")
		b.run("verify a")
		b.run("predict a/model.safetensors --out p.csv")

		_, config := b.open("a")
		scalar := config.Flow.Scalars[0].Name
		errors := b.metrics("a").Errors["training"]
		if u, mixed := errors["u"], errors[scalar]; slices.Max(u[:]) > 0.06 || slices.Max(mixed[:]) > 0.06 ||
			slices.Max(b.columns("p.csv")[scalar+"_rms"]) <= 0 {
			t.Errorf("%s: the surrogate's errors are %v", name, errors)
		}
		b.fails(2, "run a/config.toml --out c --set surrogate.kind=mean", "use the kind statistics")
	}
}

func TestCoarseChannelIsRefused(t *testing.T) {
	newBench(t).fails(1, "simulate channel --set grid.points=601", "1.96 wall units", "raise grid.points to 941")
}
