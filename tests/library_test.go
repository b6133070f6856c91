package tests

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The program builds without cgo, so it needs neither MPI nor HDF5.
func TestProgramOutsideTheModuleAddsAFlow(t *testing.T) {
	b := newBench(t).with("CGO_ENABLED=0", "GOFLAGS=-mod=mod -buildvcs=false", "GOPROXY=off")
	program, err := os.ReadFile("testdata/outside/main.go")
	b.check(err)
	ours, err := os.ReadFile("../go.mod")
	b.check(err)
	sums, err := os.ReadFile("../go.sum")
	b.check(err)
	b.write("main.go", string(program))
	b.write("go.sum", string(sums))
	module := strings.Replace(string(ours), "module eddyline", "module study", 1)
	b.write("go.mod", module+fmt.Sprintf("require eddyline v0.0.0\nreplace eddyline => %q\n", repository))

	p := b.startProgram("go", "run", ".")
	p.wait(0)
	// The wall gives 2 K·m/s for 0.03 s.
	if !regexp.MustCompile(`^[1-9]\d* eddies, and 0.06000 K·m`).MatchString(p.stdout.String()) {
		t.Errorf("it printed %q", &p.stdout)
	}
	if lines := strings.Count(string(program), "\n"); lines >= 60 {
		t.Errorf("it takes %d lines", lines)
	}
}
