package tests

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"eddyline/io/dataset"
)

func TestTenStepsAgreeOnOneAndThreeRanks(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out data")
	for ranks, out := range map[int]string{1: "one", 3: "three"} {
		b.contains(b.on(ranks).run("train learn.toml --data data --out %s", out), "10 steps")
	}
	b.run("train learn.toml --data data --out shorter --set training.epochs=1")
	gap, moved := b.weightGap("one/model.safetensors", "three/model.safetensors"),
		b.weightGap("one/model.safetensors", "shorter/model.safetensors")
	t.Logf("the weights differ by %.2g", gap)
	if !(gap < 1e-4 && moved > 1e-3) {
		t.Errorf("five more steps move them by %.2g", moved)
	}
}

func TestEveryKindIsEvaluatedAlikeOnAnyRanks(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("simulate small.toml --out data")
	const oneCase = " --set flow.velocity=5 --set surrogate.hold_out=[]"
	for kind, want := range map[string][]string{
		"realization" + oneCase:  {"ensemble", "held_out_converged", "realization"},
		"mean --data data":       {"held_out", "held_out_converged", "training"},
		"diffusion --data data":  {"held_out", "held_out_recomputed_signs", "training", "training_recomputed_signs"},
		"hybrid --data data":     {"held_out", "held_out_sampled", "training"},
		"statistics --data data": {"between", "held_out", "held_out_converged", "training"},
	} {
		out := strings.Fields(kind)[0]
		kind += kindFlags[out]
		b.contains(b.run("run learn.toml --out %s --set surrogate.kind=%s", out, kind), want[0], "rollout")
		first, table := b.metrics(out), b.read(out+"/errors.csv")
		if got := slices.Sorted(maps.Keys(first.Errors)); !slices.Equal(got, want) || len(first.Yardsticks) != len(want) {
			t.Errorf("%s has the comparisons %v, and yardsticks for %d", out, got, len(first.Yardsticks))
		}
		if first.Costs["realization"] <= 0 || first.Costs["training"] <= 0 || first.Costs["rollout"] <= 0 {
			t.Errorf("%s has the costs %v", out, first.Costs)
		}
		b.check(os.RemoveAll(b.path(out + "/reference")))
		b.on(3).run("evaluate learn.toml --out %s --set surrogate.kind=%s", out, kind)
		if !reflect.DeepEqual(b.metrics(out).Errors, first.Errors) || !bytes.Equal(b.read(out+"/errors.csv"), table) {
			t.Errorf("%s: three ranks find other errors", out)
		}
	}
}

func TestHeldOutCaseHasNoInfluence(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a")
	b.run("run learn.toml --out b --set flow.velocity=[4,3,6] --set surrogate.hold_out={velocity=3}")
	if gap := b.weightGap("a/model.safetensors", "b/model.safetensors"); gap != 0 ||
		b.metrics("a").DataDigest != b.metrics("b").DataDigest {
		t.Errorf("another held-out case changes the weights by %g", gap)
	}
}

func TestModelIsNeitherReusedNorReplacedWrongly(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a")
	model, config := b.read("a/model.safetensors"), b.read("a/config.toml")
	b.run("run a/config.toml --out a")
	b.fails(2, "run learn.toml --out a --set training.epochs=3", "training.epochs is 2, not 3", "--retrain")
	b.fails(2, "run learn.toml --out a --set ensemble.realizations=31", "ensemble.realizations is 30, not 31")
	b.fails(2, "evaluate learn.toml --out a --set training.seed=9", "training.seed")
	if !bytes.Equal(b.read("a/model.safetensors"), model) || !bytes.Equal(b.read("a/config.toml"), config) {
		t.Error("the model or its config changed")
	}
	b.contains(b.run("train learn.toml --out a --set training.epochs=3 --retrain"), "15 steps")
	if stale := b.glob("a/metrics.json"); stale != nil {
		t.Error("the old model's metrics are still there")
	}
}

func (b bench) columns(name string) map[string][]float64 {
	rows, err := csv.NewReader(bytes.NewReader(b.read(name))).ReadAll()
	b.check(err)
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			value, _ := strconv.ParseFloat(cell, 64)
			columns[rows[0][i]] = append(columns[rows[0][i]], value)
		}
	}
	return columns
}

// The error that evaluate reports must be that of what predict gives from the model file alone.
func TestPredictionIsWhatWasEvaluated(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, kind := range []string{"mean", "statistics"} {
		b.run("run learn.toml --out %s --set surrogate.kind=%s", kind, kind)
		b.check(os.Rename(b.path(kind+"/model.safetensors"), b.path("alone")))
		b.run("predict alone --set flow.velocity=5 --out p.csv")
		d, _ := b.open(kind)
		statistics, _, err := d.OpenStatistics()
		b.check(err)
		truth, miss, norm := make([]float64, 201), 0.0, 0.0
		b.check(statistics.Read(truth, 1, 12, 0, false))
		statistics.Discard()
		for j, u := range b.columns("p.csv")["u_mean"][12*201:] {
			miss, norm = math.Hypot(miss, u-truth[j]), math.Hypot(norm, truth[j])
		}
		if want := b.metrics(kind).Errors["held_out"]["u"][2]; !(math.Abs(miss/norm-want) < 1e-6) {
			t.Errorf("%s: the prediction's error is %g, and the metrics say %g", kind, miss/norm, want)
		}
	}

	whole := b.columns("p.csv")
	b.contains(b.on(2).run("predict alone --set flow.velocity={from=4,to=6,count=301} --time 0.011,0.03 --out many.csv"),
		"301 cases")
	if many := b.columns("many.csv"); !slices.Equal(many["v_rms"][301*201:][:201], whole["v_rms"][12*201:]) ||
		many["velocity"][301*201] != 5 {
		t.Error("a case within a sweep differs from that case alone")
	}
	b.run("predict alone --out new/p.h5")
	if !dataset.HasNote(b.path("new/p.h5"), "model") {
		t.Error("the HDF5 file is not marked as a prediction")
	}
}

func TestPredictRefusesWhatTheModelCannotKnow(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a")
	b.write("cut", string(b.read("a/model.safetensors")[:5000]))
	const predict = "predict a/model.safetensors --out p.h5 "
	b.fails(2, predict+"--set flow.velocity=7", "outside the training range, 4 to 6", "--extrapolate")
	b.fails(2, predict+"--set grid.length=0.06 --extrapolate", "grid.length is 0.05, not 0.06")
	b.fails(2, predict+"--set flow.viscosity=1e-5 --extrapolate", "flow.viscosity = 4e-05 only")
	b.fails(2, predict+"--time 0.01", "kind statistics")
	b.fails(2, predict+"--out a/statistics.h5", "is not a prediction")
	b.fails(2, predict+"--out p.txt", ".h5 or .csv")
	b.fails(1, "predict cut --out p.h5", "cut is not a whole")
	if left := b.glob("p.*"); left != nil {
		t.Errorf("refusals left %v", left)
	}
	b.run(predict + "--set flow.velocity=3 --extrapolate")
	b.run(predict + "--set flow.velocity=4.5")
}

func TestHybridPredictsByMakingRealizations(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run learn.toml --out a --set surrogate.kind=hybrid --set training.epochs=20%s", kindFlags["hybrid"])
	for _, threads := range []string{"1", "3"} {
		b.run("predict a/model.safetensors --set flow.velocity=5 --set ensemble.realizations=8 --threads %s --out "+
			"%[1]s.csv", threads)
	}
	if rms := slices.Max(b.columns("1.csv")["v_rms"]); !bytes.Equal(b.read("1.csv"), b.read("3.csv")) || rms < 0.05 ||
		rms > 2 {
		t.Errorf("the prediction depends on the threads, or its rms of %g is not that of a jet", rms)
	}
}
