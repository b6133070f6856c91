package tests

import (
	"runtime"
	"strings"
	"testing"
)

func TestThreadsBoundToTooFewCoresAreMentionedOnce(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("binding changes nothing on one core")
	}
	b := newBench(t).with("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	for _, test := range []struct {
		launcher, line string
		notes          int
	}{
		{"mpirun --bind-to hwthread -n 1", "doctor --threads 2", 1},
		{"mpirun --bind-to hwthread --map-by hwthread --use-hwthread-cpus -n 2", "doctor --threads 2", 1},
		{"mpirun --bind-to hwthread -n 1", "doctor", 0},
		{"mpirun --bind-to none -n 1", "doctor --threads 2", 0},
	} {
		b.launcher = strings.Fields(test.launcher)
		messages := b.notes(test.line)
		if strings.Count(messages, "give mpirun --bind-to none") != test.notes {
			t.Errorf("%s eddyline %s: want %d notes, got\n%s", test.launcher, test.line, test.notes, messages)
		}
	}
}
