package tests

import (
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestPlanKnowsTheDiskAndTheInvalidCorners(t *testing.T) {
	b := newBench(t)
	const settings = "small.toml --out a --set ensemble.realizations=100 --set ensemble.keep=100 --set time.snapshots=50"
	planned := b.diskPlanned(settings)
	if left := b.glob("*"); len(left) != 2 {
		t.Errorf("planning left %v", left)
	}
	b.run("simulate " + settings)
	used := b.diskUsed("a")
	if !(math.Abs(planned/used-1) < 0.1) {
		t.Errorf("%g MB were planned and %g used", planned, used)
	}
	b.contains(b.run("plan learn.toml --set flow.velocity=[5,20] --set flow.width=[0.003,0.008]"),
		"case 0 (velocity = 5, width = 0.003) is invalid", "the pilot at velocity = 20, width = 0.008 would be invalid",
		"train.sbatch")
}

func TestPlansCommandKeepsUsersTextAsText(t *testing.T) {
	b := newBench(t)
	const out = `it's $(here); "a b"`
	p := b.startProgram(binary, "plan", "small.toml", "--out", out, "--set", "flow.velocity=[4, 5]")
	p.wait(0)
	_, line, _ := strings.Cut(p.stdout.String(), "\nsbatch ")
	words, err := exec.Command("bash", "-c", `printf '%s\n' `+line).Output()
	b.check(err)
	b.contains(string(words), "\n"+out+"\n", "\nflow.velocity=[4, 5]\n")
}

func TestScaleRunsEveryPoint(t *testing.T) {
	b := newBench(t).with("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1")
	b.contains(b.run("scale learn.toml --out s --ranks 1,2 --seconds 0.05 --repeats 1"), "efficiency", "strong", "weak")
	table := b.columns("s/scaling.csv")
	work := table["work"]
	if !slices.Equal(table["ranks"], []float64{1, 2, 1, 2, 1, 2, 1, 2}) || work[0] != work[1] || work[3] != 2*work[2] ||
		work[4] != work[5] || work[7] != 2*work[6] {
		t.Errorf("got the ranks %v and the work %v", table["ranks"], work)
	}
	if slices.Min(table["compute"]) <= 0 || table["communication"][5] <= 0 || table["io"][0] <= 0 ||
		len(b.glob("s/*")) != 2 {
		t.Errorf("a time is missing, or files are left: %v %v", table, b.glob("s/*"))
	}
}
