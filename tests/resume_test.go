package tests

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each of these takes a second or two, which leaves time to interrupt it.
const (
	longSimulation = "simulate small.toml --set ensemble.realizations=1500 --set ensemble.keep=100 " + manyCases
	longTraining   = "train learn.toml --data data --set training.epochs=2000"
	oftenSaved     = " --checkpoint-every 50ms"
)

// killAll sends KILL to the launcher and all its ranks at once, as the loss of a node would.
func (p *process) killAll() {
	_ = exec.Command("pkill", "-KILL", "--session", strconv.Itoa(p.Process.Pid)).Run()
}

func TestSignalsStopASimulationCleanly(t *testing.T) {
	b := newBench(t)
	b.run(longSimulation + " --out whole")
	for i, signal := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGINT} {
		ranks := 1
		if signal == syscall.SIGUSR1 { // the one that mpirun passes on
			ranks = 3
		}
		p := b.on(ranks).start(longSimulation + " --out a")
		b.eventually("more cases", func() bool { return len(b.glob("a/data/cases/[^.]*")) > 5*i })
		b.check(p.Process.Signal(signal))
		p.wait(75)
		b.contains(b.run("status a"), "of 24", "assembled       no")
		if b.glob("a/data/*/.*") != nil {
			t.Errorf("%v left unfinished files", signal)
		}
	}
	b.on(2).run(longSimulation + " --out a")
	b.sameData("a", "whole")
	b.contains(b.run("status a"), "24 of 24", "36000 of 36000", "2400 of 2400", "assembled       yes")
}

func TestStoppedTrainingResumesToTheSameBits(t *testing.T) {
	b := newBench(t)
	b.run("simulate small.toml --out data")
	b.on(2).run(longTraining + " --out whole")
	p := b.on(2).start(longTraining + " --out a" + oftenSaved)
	b.awaitFile("a/checkpoint.safetensors")
	b.check(p.Process.Signal(syscall.SIGUSR1))
	p.wait(75)
	b.contains(b.run("status a"), "checkpoint", "of 2000")
	b.on(2).run(longTraining + " --out a")
	if gap := b.weightGap("a/model.safetensors", "whole/model.safetensors"); gap != 0 || b.glob("a/check*") != nil {
		t.Errorf("the weights differ by %g, or the checkpoint is left", gap)
	}
}

// killRepeatedly interrupts a command at random moments until it has been killed often enough,
// and checks each run that it gets to finish.
func (b bench) killRepeatedly(line string, kills int, ranks func() int, check func(out string)) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := 0; kills > 0; round++ {
		out := fmt.Sprint(strings.Fields(line)[0], round)
		for code := -1; code != 0; {
			count := ranks()
			p := b.on(count).start(line + oftenSaved + " --out " + out)
			startUp := time.Duration(min(count-1, 1)) * 300 * time.Millisecond
			timer := time.AfterFunc(startUp+time.Duration(random.Int64N(int64(500*time.Millisecond))), p.killAll)
			if kills <= 0 {
				timer.Stop()
			}
			code = p.wait(0, -1)
			if code != 0 {
				kills--
			}
			timer.Stop()
		}
		check(out)
	}
}

func TestKillsLoseAndCorruptNothing(t *testing.T) {
	b, kills := newBench(t), 3
	if stress {
		kills = 25
	}
	b = b.with("TMPDIR="+t.TempDir(), "OMPI_MCA_btl_vader_backing_directory="+t.TempDir()) // killed ranks leave files
	random := rand.New(rand.NewPCG(3, 4))
	anyRanks := func() int { return 1 + random.IntN(4) }

	b.run(longSimulation + " --out whole")
	b.killRepeatedly(longSimulation, kills, anyRanks, func(out string) {
		b.sameData(out, "whole")
		b.run("verify %s", out)
	})

	b.run("simulate small.toml --out data")
	b.run(longTraining + " --out trained")
	b.killRepeatedly(longTraining, kills/3, func() int { return 1 }, func(out string) {
		if gap := b.weightGap(out+"/model.safetensors", "trained/model.safetensors"); gap != 0 {
			t.Errorf("the weights differ by %g", gap)
		}
		b.check(os.RemoveAll(b.path(out)))
	})
	// Other numbers of ranks round differently, which a small learning rate does not amplify.
	const gentle = longTraining + " --set training.learning_rate=1e-6"
	b.run(gentle + " --out gentle")
	b.killRepeatedly(gentle, kills-kills/3, anyRanks, func(out string) {
		if gap := b.weightGap(out+"/model.safetensors", "gentle/model.safetensors"); !(gap < 1e-5) {
			t.Errorf("the weights differ by %g", gap)
		}
	})
}

func TestTwoJobsInOneDirectoryDoNoHarm(t *testing.T) {
	b := newBench(t)
	b.run(longSimulation + " --out whole")
	one, other := b.start(longSimulation+" --out a"), b.on(2).start(longSimulation+" --out a")
	one.wait(0)
	other.wait(0)
	b.sameData("a", "whole")
	b.run("verify a")
}

func TestVerifyNamesDamageAndRunningAgainMendsIt(t *testing.T) {
	b := newBench(t)
	const line = "simulate small.toml --set ensemble.keep=30 --checkpoint-every 0s --out "
	b.run(line + "whole")
	b.run(line + "a")
	overwrite := func(name string) {
		contents := b.read(name)
		copy(contents[len(contents)*2/3:], bytes.Repeat([]byte{0x41}, 9000))
		b.write(name, string(contents))
	}
	remove := func(name string) { b.check(os.Remove(b.path(name))) }
	truncate := func(name string) { b.check(os.Truncate(b.path(name), 2000)) }
	for _, harm := range []struct {
		pattern string
		do      func(string)
		named   string
	}{
		{"data/shards/*.h5", overwrite, "a/data/shards/"}, {"data/shards/*.h5", truncate, "a/data/shards/"},
		{"data/shards/*.h5", remove, "is in no shard"},
		{"data/cases/*.h5", overwrite, "a/data/cases/"}, {"data/cases/*.h5", truncate, "a/data/cases/"},
		{"data/cases/*.h5", remove, "a/data/cases/"},
		{"statistics.h5", overwrite, "a/statistics.h5"}, {"statistics.h5", truncate, "a/statistics.h5"},
		{"realizations.h5", truncate, "a/realizations.h5"}, {"realizations.h5", remove, "a/realizations.h5"},
	} {
		name := b.glob("a/" + harm.pattern)[0]
		harm.do(name)
		b.fails(1, "verify a", harm.named)
		b.run(line + "a")
		b.run("verify a")
		b.sameData("a", "whole")
	}
}
