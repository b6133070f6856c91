//go:build integration

package tests

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless is a run that no test waits for.
const endless = "learn.toml --set ensemble.realizations=10000000"

func TestIntegrationMPICHStopsOnUSR1(t *testing.T) {
	b := newBench(t).withMPICH()
	for round, ranks := range []string{"2", "2", "2", "2", "2", "2", "2", "2", "1", "1", "1", "1"} {
		b.launcher = mpiexec("-n", ranks)
		out := fmt.Sprint("run", round)
		p := b.start("simulate " + endless + " --threads 4 --out " + out)
		b.awaitFile(out + "/config.toml")
		time.Sleep(100 * time.Millisecond) // for the threads to get busy
		b.check(p.Process.Signal(syscall.SIGUSR1))
		p.wait(75)
		messages := p.stderr.String()
		if !strings.Contains(messages, "stopped on request") || strings.Contains(messages, "Abort") {
			t.Errorf("want a quiet stop, got\n%s", messages)
		}
	}
}

// The ranks get USR1 all the time, and so also while MPI starts and stops.
func TestIntegrationUSR1AtAnyMomentStopsCleanly(t *testing.T) {
	openMPI := newBench(t).on(2)
	mpich := newBench(t).withMPICH()
	mpich.launcher = mpiexec("-n", "2")
	for _, b := range []bench{openMPI, mpich} {
		// No program can handle a signal before it is loaded, so until then the ranks ignore it.
		b.launcher = append(b.launcher, "sh", "-c", `trap "" USR1; touch $$.pid; exec "$@"`, "sh")
		p := b.start("simulate " + endless + " --threads 4")
		b.eventually("both ranks", func() bool { return len(b.glob("*.pid")) == 2 })
		for _, name := range b.glob("*.pid") {
			pid, err := strconv.Atoi(strings.TrimSuffix(name, ".pid"))
			b.check(err)
			go signalUntilGone(pid)
		}
		p.wait(75)
	}
}

func signalUntilGone(pid int) {
	for syscall.Kill(pid, syscall.SIGUSR1) == nil {
		time.Sleep(time.Millisecond)
	}
}
