package tests

import (
	"bytes"
	"os"
	"strings"
	"syscall"
	"testing"
)

// contents reads files, to see later that they have not changed.
func (b bench) contents(names ...string) map[string][]byte {
	all := map[string][]byte{}
	for _, name := range names {
		all[name] = b.read(name)
	}
	return all
}

func (b bench) unchanged(before map[string][]byte) {
	b.Helper()
	for name, want := range before {
		if got, err := os.ReadFile(b.path(name)); err != nil || !bytes.Equal(got, want) {
			b.Errorf("%s has changed: %v", name, err)
		}
	}
}

// interrupt stops a simulation once it has stored sums that were not there before.
func (b bench) interrupt(line, dir string) {
	b.Helper()
	sums := func() (names string) {
		for _, name := range b.glob(dir + "/data/cases/[^.]*") {
			if info, err := os.Stat(b.path(name)); err == nil {
				names += name + info.ModTime().String()
			}
		}
		return names
	}
	before := sums()
	p := b.start(line + oftenSaved + " --out " + dir)
	b.eventually("more sums", func() bool { return sums() != before })
	b.check(p.Process.Signal(syscall.SIGINT))
	p.wait(75)
}

func TestMistakenCountLosesNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run small.toml --out a")
	results := b.contents("a/statistics.h5", "a/realizations.h5", "a/report.html", "a/config.toml")
	b.interrupt("simulate small.toml --set ensemble.realizations=40000000", "a")
	b.unchanged(results)
	b.contains(b.run("status a"), "of 120000000")
	b.run("verify a")
	b.run("train learn.toml --data a --out m")

	b.run("simulate small.toml --out a")
	b.unchanged(results)
	b.run("simulate small.toml --out a --set ensemble.realizations=40") // fewer than one case has summed
	b.run("simulate small.toml --out fresh --set ensemble.realizations=40")
	b.sameData("a", "fresh")
	b.fails(2, "simulate small.toml --out a", "ensemble.realizations is 40, not 30")
}

func TestMistakenSweepValueCanBeDropped(t *testing.T) {
	b := newBench(t)
	b.run("simulate small.toml --out fresh")
	b.run("simulate small.toml --out a")
	b.interrupt("simulate small.toml --set flow.velocity=[4,5,6,7] --set ensemble.realizations=1e7", "a")
	b.run("simulate small.toml --out a")

	b.fails(1, "simulate small.toml --out a --set flow.velocity=[4,5,6,60]", "velocity = 60", "is invalid")
	b.run("simulate small.toml --out a")

	b.run("simulate small.toml --out a --set flow.velocity=[4,5,6,0.7]")
	b.fails(2, "simulate small.toml --out a", "velocity = 0.7, width = 0.008 would be dropped", "--drop")
	b.run("simulate small.toml --out a --drop")
	b.run("verify a")
	if got, want := b.statistics("a"), b.statistics("fresh"); len(got) != len(want) {
		t.Errorf("the run has %d profiles, not %d", len(got), len(want))
	}
}

// pause lets a command that has begun wait until the returned function is called.
func (b bench) pause(p *process, pattern string) (resume func()) {
	b.awaitFile(pattern)
	b.check(p.Process.Signal(syscall.SIGSTOP))
	return func() { b.check(p.Process.Signal(syscall.SIGCONT)) }
}

func TestFewerRealizationsNeverReplaceMore(t *testing.T) {
	b := newBench(t)
	const line = "simulate small.toml --threads 1 " + manyCases + " --set ensemble.realizations="
	b.run(line + "500 --out more")
	slow := b.start(line + "400 --out a")
	resume := b.pause(slow, "a/data/cases/[^.]*")
	b.run(line + "500 --out a")
	resume()
	slow.wait(1)
	b.contains(slow.stderr.String(), "another job", "ensemble.realizations is 500, not 400")
	b.sameData("a", "more")
	b.run("verify a")
}

func TestTwoTrainingsInOneDirectoryBothKeepTheirModels(t *testing.T) {
	b := newBench(t)
	b.run("simulate small.toml --out data")
	const long = "train learn.toml --data data --threads 1 --set training.epochs=600 --out "
	b.run(long + "alone")
	slow := b.start(long + "m")
	resume := b.pause(slow, "m/config.toml")
	b.run("train learn.toml --data data --out m --evaluate")
	first := b.contents("m/model.safetensors", "m/config.toml", "m/metrics.json")
	resume()
	slow.wait(1)

	b.unchanged(first)
	b.contains(string(first["m/config.toml"]), "epochs = 2 ")
	_, advice, _ := strings.Cut(slow.stderr.String(), "To go on with it: eddyline ")
	b.run("%s", advice)
	if gap := b.weightGap(b.glob("m/training-*/model.safetensors")[0], "alone/model.safetensors"); gap != 0 {
		t.Errorf("the second model differs by %g from one trained alone", gap)
	}
}

func TestEarlierStageLeavesLaterResults(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a --set training.epochs=3")
	results := b.contents("a/model.safetensors", "a/metrics.json", "a/errors.csv", "a/report.html", "a/config.toml")
	b.run("simulate learn.toml --out a")
	b.run("simulate small.toml --out a")
	b.unchanged(results)

	delete(results, "a/config.toml")
	b.run("simulate small.toml --out a --set flow.velocity=[3,4,5,6]")
	b.unchanged(results)
	b.run("report a")
	b.contains(string(b.read("a/report.html")), "from before the data changed")
}

func TestCopiedConfigCostsTheUserNoFile(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a")
	b.write("config.toml", string(b.read("a/config.toml"))+"# My notes.\n")
	for _, name := range []string{"metrics.json", "errors.csv", "report.html", "mine.html"} {
		b.write(name, "mine")
	}
	mine := b.contents("config.toml", "metrics.json", "errors.csv", "report.html", "mine.html")
	b.fails(2, "run config.toml --out .", "was not written by a run here")
	b.fails(2, "simulate config.toml --out . --set ensemble.seed=1", "config.toml was not written by a run here")
	b.run("simulate config.toml --out .")
	b.run("train config.toml --out .")
	b.fails(2, "evaluate config.toml --out .", "metrics.json was not written by a run here")
	b.fails(2, "report a --out mine.html", "mine.html was not written by a run here")
	b.unchanged(mine)

	b.check(os.Mkdir(b.path("other"), 0o777))
	b.write("other/statistics.h5", "mine")
	b.fails(2, "simulate small.toml --out other", "statistics.h5 was not written by a run here")
	b.write("a/model.safetensors", "mine")
	b.run("train learn.toml --out a --retrain")
	b.unchanged(map[string][]byte{"other/statistics.h5": []byte("mine"), "a/model.safetensors.damaged": []byte("mine")})
}

func TestModelOfOtherDataIsReportedAsThoseGrow(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out d")
	b.run("train learn.toml --data d --out m")
	b.run("report m")
	b.run("verify m")
	b.run("evaluate learn.toml --data d --out m")
	b.run("simulate small.toml --out d --set ensemble.realizations=50 --set flow.velocity=[3,4,5,6]")
	b.run("report m")
	b.contains(string(b.read("m/report.html")), "Realizations a case: 50", "ensemble.realizations is 30, not 50")
}

func TestLostOrDamagedManifestBlocksNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out a")
	b.check(os.Remove(b.path("a/data/dataset.json")))
	for _, line := range []string{"status a", "verify a", "report a", "train learn.toml --data a --out m"} {
		b.run("%s", line)
	}
	b.fails(2, "simulate small.toml --out a --set eddies.z=41", "eddies.z is 40, not 41")
	b.run("simulate small.toml --out a --set ensemble.realizations=31")
	b.write("a/data/dataset.json", "{")
	b.run("simulate small.toml --out a --set ensemble.realizations=32")
	b.contains(b.run("status a"), "96 of 96")
}

func TestReplacedFileKeepsItsMode(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run small.toml --out a")
	names := []string{"a/statistics.h5", "a/realizations.h5", "a/report.html", "a/config.toml"}
	for _, name := range names {
		b.check(os.Chmod(b.path(name), 0o600))
	}
	b.run("run small.toml --out a --set ensemble.realizations=31")
	for _, name := range names {
		if info, err := os.Stat(b.path(name)); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s has the mode %v: %v", name, info.Mode(), err)
		}
	}
}

func TestDamageIsNoticedByWhoeverReads(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a")
	errorsTable := b.contents("a/errors.csv")
	statistics := b.read("a/statistics.h5")
	copy(statistics[len(statistics)/2:], bytes.Repeat([]byte{0x3f}, 30000))
	b.write("a/statistics.h5", string(statistics))
	b.fails(1, "evaluate learn.toml --out a", "statistics.h5 is damaged")
	b.fails(1, "run learn.toml --data a --out m", "statistics.h5 is damaged")
	b.contains(b.notes("run learn.toml --out a"), "statistics.h5 is damaged")
	b.unchanged(errorsTable)

	model := string(b.read("a/model.safetensors"))
	for damaged, cause := range map[string]string{
		model[:len(model)-100]: "not a whole",
		strings.Replace(model, `\"velocity\":1.`, `\"velocity\":7.`, 1): "does not match its checksum",
	} {
		b.write("a/model.safetensors", damaged)
		b.fails(1, "verify a", "model.safetensors", cause)
		b.fails(1, "predict a/model.safetensors --out p.h5", cause)
	}
}
