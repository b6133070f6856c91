package tests

import (
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// diskUsed is the megabytes that a directory takes, as du counts them.
func (b bench) diskUsed(dir string) (megabytes float64) {
	seen := map[uint64]bool{}
	b.check(filepath.Walk(b.path(dir), func(_ string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if file := info.Sys().(*syscall.Stat_t); !seen[file.Ino] && !info.IsDir() {
			seen[file.Ino] = true
			megabytes += math.Ceil(float64(file.Size)/4096) * 4096 / 1e6
		}
		return nil
	}))
	return megabytes
}

func (b bench) diskPlanned(settings string) float64 {
	planned, err := strconv.ParseFloat(regexp.MustCompile(`disk: (\S+) MB`).FindStringSubmatch(b.run("plan %s",
		settings))[1], 64)
	b.check(err)
	return planned
}

const smallCases = `
flow.width = 0.04
grid.points = 101
time = {snapshots = 1, end = 0.01}
ensemble.realizations = 1
`

// The list alone is as large as a case's sums.
func TestLongListTakesTheDiskThatIsPlanned(t *testing.T) {
	b := newBench(t)
	var velocities []string
	for i := range 600 {
		velocities = append(velocities, fmt.Sprint(0.5+math.Sqrt(float64(i))/100))
	}
	b.write("list.toml", "flow.velocity = ["+strings.Join(velocities, ", ")+"]"+smallCases)
	planned := b.diskPlanned("list.toml")
	b.run("simulate list.toml --out a")
	if used := b.diskUsed("a"); !(math.Abs(planned/used-1) < 0.1) {
		t.Errorf("%g MB were planned and %g used", planned, used)
	}
}

// Run it alone: a child's peak memory starts at that of this process, which other tests raise.
func TestManyCasesFitInARanksMemory(t *testing.T) {
	if !stress {
		t.Skip("`make stress` runs it")
	}
	b := newBench(t)
	b.write("many.toml", "flow.velocity = {from = 0.5, to = 1}"+smallCases)
	const cases = 100_000
	settings := fmt.Sprint("many.toml --out a --set sweep.halton=", cases)
	planned := b.diskPlanned(settings)
	for _, line := range []string{
		"simulate " + settings, "verify a", "report a", "plan many.toml --set sweep.halton=1e6",
	} {
		p := b.start(line + " --threads 2")
		p.wait(0)
		megabytes := float64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1000
		t.Logf("%s: %.0f MB", line, megabytes)
		if megabytes > 300 {
			t.Fail()
		}
	}
	used := b.diskUsed("a")
	t.Logf("%g MB were planned and %g used", planned, used)
	if !(math.Abs(planned/used-1) < 0.1) {
		t.Fail()
	}
}
