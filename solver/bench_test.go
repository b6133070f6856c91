package solver

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"eddyline/internal/vector"
	"eddyline/solver/flows"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

func benchmarkRealizations(b *testing.B, c Case) {
	plan := mustPlan(b, c)
	runner, sums, stream := plan.NewRunner(plan.Euler()), plan.NewSums(nil), plan.Stream(1)
	for i := 0; b.Loop(); i++ {
		sums.Finish(runner.Realize(stream, i, sums.Observe))
	}
	b.ReportMetric(float64(sums.Count(statistics.Eddies))/float64(b.N), "eddies")
	b.ReportMetric(float64(plan.Points), "points")
	b.ReportMetric(float64(plan.TotalSteps()*plan.Points*plan.Components), "node-steps")
}

// BenchmarkRealization times the default jet, statistics included.
func BenchmarkRealization(b *testing.B) {
	vector.Each(func(path vector.Path) {
		b.Run(path.String(), func(b *testing.B) { benchmarkRealizations(b, defaultJet()) })
	})
}

// BenchmarkChannel times 150 units of time at Re_τ = 587, from rest.
func BenchmarkChannel(b *testing.B) {
	c := flows.NewChannel(587.19, 1201)
	c.End, c.Snapshots = 150, 75
	benchmarkRealizations(b, c)
}

func BenchmarkOtherJets(b *testing.B) {
	for _, other := range []struct {
		name               string
		jet                Jet
		points, components int
		length             float64
	}{
		{"coarse", Jet{Velocity: 10, Width: 0.01}, 501, 2, 0.15},
		{"slow", Jet{Velocity: 6, Width: 0.006}, 1001, 2, 0.15},
		{"fast", Jet{Velocity: 14, Width: 0.014}, 1001, 2, 0.15},
		{"3-components", Jet{Velocity: 10, Width: 0.01}, 1001, 3, 0.15},
		{"fine", Jet{Velocity: 10, Width: 0.01}, 4001, 2, 0.15},
		{"fine-fast", Jet{Velocity: 45, Width: 0.02}, 4001, 2, 0.3},
		{"finest", Jet{Velocity: 10, Width: 0.01}, 16001, 2, 0.15},
		{"long", Jet{Velocity: 10, Width: 0.01}, 16001, 2, 2.4},
		{"long-wide", Jet{Velocity: 32, Width: 0.06}, 16001, 3, 2.4},
	} {
		c := NewCase(other.jet)
		c.Points, c.Components, c.Length = other.points, other.components, other.length
		b.Run(other.name, func(b *testing.B) { benchmarkRealizations(b, c) })
	}
}

// BenchmarkHeatedWalls times as much of the flows that carry heat through their walls.
func BenchmarkHeatedWalls(b *testing.B) {
	evenlyHeated, evenFlux := heatedChannel(395, 1), heatedChannel(395, 1)
	evenFlux.Scalars = []Scalar{heat(1, model.Walls(0, 0, followsU))}
	couette := flows.NewCouette(4250)
	couette.Scalars, couette.Diagnostics = []Scalar{heat(0.7, model.Walls(-1, 1))}, false
	for name, c := range map[string]Case{"source": evenlyHeated, "flux": evenFlux, "couette": couette} {
		c.End, c.Snapshots = 0.3*c.End, 75
		b.Run(name, func(b *testing.B) { benchmarkRealizations(b, c) })
	}
}

// BenchmarkGathering times the default jet with further statistics.
func BenchmarkGathering(b *testing.B) {
	for _, names := range []string{"", "moments covariance", "pdf spectrum conditional"} {
		c := defaultJet()
		c.Gathering.Statistics = strings.Fields(names)
		b.Run(cmp.Or(names, "none"), func(b *testing.B) { benchmarkRealizations(b, c) })
	}
}

// BenchmarkDiagnostics is BenchmarkChannel with its fluxes and dissipation.
func BenchmarkDiagnostics(b *testing.B) {
	c := flows.NewChannel(587.19, 1201)
	c.End, c.Snapshots, c.Diagnostics = 150, 75, true
	benchmarkRealizations(b, c)
}

// BenchmarkAdaptive times the cases that BYUignite/ODT ships, and two channels that show how the cost grows.
func BenchmarkAdaptive(b *testing.B) {
	run := func(name string, c Case) {
		if !c.Traits().IsSpatial {
			c.End, c.Snapshots = 150, 75
		}
		b.Run(name, func(b *testing.B) { benchmarkRealizations(b, onCells(c)) })
	}
	for _, reTau := range []float64{590, 2000, 5186, 16000} {
		run(fmt.Sprint("channel-", reTau), flows.NewAdaptiveChannel(reTau))
	}
	run("pipe", flows.NewPipe(550))
	jet := flows.NewRoundJet()
	jet.Flow, jet.C = flows.RoundJet{Velocity: 56.2, Diameter: 0.0254, CoFlow: 0.1}, 5.25 // as that code has them
	run("round-jet", jet)
}
