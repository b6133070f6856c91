// Package tests drives the built program as users do: through its command line, under real
// launchers, and by the files that it leaves.
package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"eddyline/configs"
	"eddyline/io/dataset"
	"eddyline/io/metrics"
	"eddyline/io/rundir"
	"eddyline/io/tensors"
	"eddyline/jobs/sweep"
)

var binary, repository string

// stress turns on the full-size versions of some tests.
var stress = os.Getenv("EDDYLINE_STRESS") != ""

// studying turns on the studies behind the figures of the docs.
var studying = os.Getenv("EDDYLINE_STUDY") != ""

func TestMain(m *testing.M) {
	repository, _ = filepath.Abs("..")
	dir, err := os.MkdirTemp("", "eddyline")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "eddyline")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary,
		"../cmd/eddyline").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
	_ = os.RemoveAll(dir)
}

// small is three short jets, and smallSurrogate a network that trains on them in a moment.
const (
	small = `
[flow]
velocity = [4, 5, 6]
width = 0.008
[grid]
points = 201
length = 0.05
[time]
end = 0.03
snapshots = 12
[ensemble]
realizations = 30
keep = 5
`
	smallSurrogate = `
[surrogate]
kind = "mean"
channels = 16
modes = 16
layers = 2
hold_out = [{velocity = 5}]
[training]
epochs = 2
batch = 5
[evaluation]
converged = 200
`
)

// kindFlags gives learn.toml the keys that only some kinds of surrogate take.
var kindFlags = map[string]string{
	"realization": " --set surrogate.realizations=4",
	"diffusion":   " --set surrogate.realizations=4 --set evaluation.converged=10000",
	"hybrid":      " --set surrogate.realizations=4 --set evaluation.sampled=10",
}

// bench is a scratch directory with small.toml and learn.toml, in which commands run.
type bench struct {
	*testing.T
	dir      string
	program  string
	launcher []string
	env      []string
}

func newBench(t *testing.T) bench {
	b := bench{T: t, dir: filepath.Join(t.TempDir(), "mon étude"), program: binary}
	b.check(os.Mkdir(b.dir, 0o777))
	b.write("small.toml", small)
	b.write("learn.toml", small+smallSurrogate)
	return b
}

func (b bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b bench) write(name, text string) { b.check(os.WriteFile(b.path(name), []byte(text), 0o666)) }

func (b bench) read(name string) []byte {
	b.Helper()
	contents, err := os.ReadFile(b.path(name))
	b.check(err)
	return contents
}

func (b bench) glob(pattern string) []string {
	matches, err := fs.Glob(os.DirFS(b.dir), pattern)
	b.check(err)
	return matches
}

// on runs commands under mpirun, or without a launcher for one rank.
func (b bench) on(ranks int) bench {
	b.launcher = nil
	if ranks > 1 {
		b.launcher = []string{filepath.Join(repository, "scripts/mpirun-here"), strconv.Itoa(ranks)}
	}
	return b
}

func (b bench) with(variables ...string) bench {
	b.env = slices.Concat(b.env, variables)
	return b
}

// process is a command that has been started. A command that hangs is killed, and fails its test.
type process struct {
	*exec.Cmd
	b              bench
	stdout, stderr bytes.Buffer
}

func patience() time.Duration {
	if stress || studying {
		return 20 * time.Minute
	}
	return 4 * time.Minute
}

func (b bench) startProgram(words ...string) *process {
	b.Helper()
	limit, cancel := context.WithTimeout(b.Context(), patience())
	b.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(limit, words[0], words[1:]...), b: b}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = b.dir, &p.stdout, &p.stderr, time.Second
	// Ranks stay on loopback, and mpirun does not linger after one has failed. A workstation's
	// GPU is hidden, as `auto` would train on it.
	p.Env = slices.Concat(os.Environ(), []string{
		"OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_odls_base_sigkill_timeout=0",
		"CUDA_VISIBLE_DEVICES=",
		"OMPI_MCA_orte_tmpdir_base=" + filepath.Dir(b.dir), // as two mpiruns race over a shared one
	}, b.env)
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	b.check(p.Start())
	return p
}

// start splits a command line at its spaces.
func (b bench) start(line string) *process {
	b.Helper()
	return b.startProgram(slices.Concat(b.launcher, []string{b.program}, strings.Fields(line))...)
}

// wait returns the exit code, which must be one of those given.
func (p *process) wait(codes ...int) int {
	p.b.Helper()
	_ = p.Wait()
	code := p.ProcessState.ExitCode()
	if !slices.Contains(codes, code) {
		p.b.Fatalf("%v: exit code %d, not %v\n%s%s", p.Args, code, codes, &p.stdout, &p.stderr)
	}
	return code
}

// run returns the standard output of a command that must succeed.
func (b bench) run(format string, arguments ...any) string {
	b.Helper()
	p := b.start(fmt.Sprintf(format, arguments...))
	p.wait(0)
	return p.stdout.String()
}

// fails requires that exit code, and exactly one message, which has all the given words.
func (b bench) fails(code int, line string, words ...string) {
	b.Helper()
	p := b.start(line)
	p.wait(code)
	text := p.stderr.String()
	if strings.Count("\n"+text, "\neddyline: ") != 1 || strings.Contains(text, "HDF5-DIAG") ||
		strings.Contains(text, "goroutine") {
		b.Errorf("%s: want one clear message, got\n%s", line, text)
	}
	b.contains(text, words...)
}

func (b bench) contains(text string, words ...string) {
	b.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			b.Errorf("want %q in\n%s", word, text)
		}
	}
}

// eventually waits for a condition that a running command will bring about.
func (b bench) eventually(what string, condition func() bool) {
	b.Helper()
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			b.Fatal("gave up waiting for", what)
		}
	}
}

func (b bench) awaitFile(pattern string) {
	b.Helper()
	b.eventually(pattern, func() bool { return b.glob(pattern) != nil })
}

// open returns a run's dataset and its settings.
func (b bench) open(dir string) (dataset.Dataset, *configs.Config) {
	b.Helper()
	run := rundir.Dir(b.path(dir))
	c, err := run.Settings(rundir.Dir.Requested)
	b.check(err)
	return sweep.New(c).Dataset(run.Dataset()), c
}

// kept reads a run's kept realizations, by stream.
func (b bench) kept(dir string) map[int64][]*dataset.Realization {
	b.Helper()
	d, c := b.open(dir)
	catalog, err := d.Catalog(dataset.Strictly)
	b.check(err)
	reader, all := d.NewReader(catalog), map[int64][]*dataset.Realization{}
	defer reader.Close()
	for stream := range catalog.Runs {
		for index := range c.Ensemble.Keep {
			all[stream] = append(all[stream], d.NewRealization())
			b.check(reader.Read(all[stream][index], stream, index))
		}
	}
	return all
}

// statistics reads a run's statistics.h5: the summaries, with the checksums of the sums, and then
// every mean and rms.
func (b bench) statistics(dir string) []any {
	b.Helper()
	d, _ := b.open(dir)
	file, summaries, err := d.OpenStatistics()
	b.check(err)
	defer file.Discard()
	all := []any{summaries}
	for index := range summaries {
		for i := range 2 * len(d.Fields) {
			values := make([]float64, len(d.Times)*len(d.Y))
			b.check(file.Read(values, index, 0, i/2, i%2 == 1))
			all = append(all, values)
		}
	}
	return all
}

// sameData requires the statistics and the kept realizations to be the same bits.
func (b bench) sameData(dir, reference string) {
	b.Helper()
	if !reflect.DeepEqual(b.statistics(dir), b.statistics(reference)) {
		b.Errorf("the statistics of %s and %s differ", dir, reference)
	}
	if want := b.kept(reference); len(want) == 0 || !reflect.DeepEqual(b.kept(dir), want) {
		b.Errorf("the realizations of %s and %s differ", dir, reference)
	}
}

// weightGap is the largest difference between the weights of two files.
func (b bench) weightGap(one, other string) (gap float64) {
	b.Helper()
	got, err := tensors.Read(b.path(one))
	b.check(err)
	want, err := tensors.Read(b.path(other))
	b.check(err)
	for name, tensor := range want.Tensors {
		for i, value := range tensor.Values {
			gap = max(gap, math.Abs(float64(got.Tensors[name].Values[i]-value)))
		}
	}
	return gap
}

func (b bench) metrics(dir string) (m metrics.Metrics) {
	b.Helper()
	b.check(json.Unmarshal(b.read(dir+"/metrics.json"), &m))
	return m
}
