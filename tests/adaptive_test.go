package tests

import (
	"syscall"
	"testing"
)

func TestAdaptiveFlightsHaveTheSameBitsOnAnyRanksAndVectorPath(t *testing.T) {
	const flight = "simulate gas-channel --set flow.re_tau=1500 --set time.end=60 --set time.spin_up=30 " +
		"--set time.snapshots=6 --set ensemble.realizations=2 --set ensemble.keep=2 --set grid.points=65 --out "
	b := newBench(t)
	b.run(flight + "whole --threads 2")

	p := b.on(2).start(flight + "a --threads 1" + oftenSaved)
	b.awaitFile("a/data/flights/[^.]*")
	b.check(p.Process.Signal(syscall.SIGUSR1))
	p.wait(75)
	b.with("EDDYLINE_VECTOR=plain").run(flight + "a --threads 2")
	b.sameData("a", "whole")
}

func TestImpossibleAdaptiveCasesAreRefusedAtOnce(t *testing.T) {
	b := newBench(t)
	b.fails(2, "simulate round-jet --set flow.co_flow=0", "move forwards", "flow.co_flow")
	b.fails(2, `simulate pipe --set flow.re_tau=1e5 --set flow.scalars=[{name="salt",schmidt=1e5,walls=[1,1]}]`,
		"cells, and the limit is 1000000", "schmidt of salt")
	b.fails(2, "simulate pipe --set grid.kind=uniform", `flow.kind pipe needs grid.kind = "adaptive"`)
	b.fails(2, "simulate jet --set grid.resolution=2", `grid.resolution needs grid.kind = "adaptive"`)
	b.fails(2, "run learn.toml --set grid.kind=adaptive", "use the kind statistics")
}

func TestPlanOfAFlowThatIsMarchedInX(t *testing.T) {
	b := newBench(t)
	b.contains(b.run("plan round-jet --set flow.velocity=2 --set time.end=0.2"), "sbatch")
}
