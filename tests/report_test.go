//go:build integration

package tests

import (
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/flows"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
	"eddyline/surrogate/score"
)

// smallRunOf is a config with a flow's own defaults, and all that adds figures to its report.
func smallRunOf(kind flows.Kind) string {
	own := map[string]string{"pipe": "re_tau = 181.05", "round-jet": "velocity = 3\nco_flow = 0.003"}[kind.Name]
	if kind.Table == flows.NeedsTable {
		own = `profile = "wake.csv"`
	}
	dye := "linear"
	if kind.Defaults.Traits().IsSpatial { // whose ends move
		dye = "flow"
	}
	return fmt.Sprintf(`
[flow]
kind = %q
%s
scalars = [{name = "dye", profile = %q}]
[time]
snapshots = 10
[ensemble]
realizations = 4
diagnostics = true
`, kind.Name, own, dye)
}

func TestIntegrationReportOfEveryFlowExportsTheFilesValues(t *testing.T) {
	for _, name := range flows.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.writeWake(1, 1)
			b.write("flow.toml", smallRunOf(flows.Named(name)))
			b.run("run flow.toml --out a")
			file, p := b.stored("a"), b.browse("a/report.html")
			const snapshot = 7
			p.set("time", snapshot)
			ids := p.drawAll()
			saved := map[string]sheet{}
			for _, id := range ids {
				saved[id] = p.figure(id)
				if s := saved[id]; s.cell("run") != "a" || s.cell("case") != "0" || s.cell("note") == "" {
					t.Errorf("%s does not say what it holds: %q", s.name, s.rows[0])
				}
			}
			file.checkFields(saved, snapshot)
			file.checkQuantities(saved, snapshot)
			file.checkNumbers(p)
		})
	}
}

// shown keeps those of the values along y, or along time and y, whose y a sheet has.
func (s stored) shown(saved sheet, values []float64) []float64 {
	has := map[int]bool{}
	for _, y := range saved.numbers("y") {
		has[floats.NearestIdx(s.grid.Y, y)] = true
	}
	var kept []float64
	for i, value := range values {
		if has[i%len(s.grid.Y)] {
			kept = append(kept, value)
		}
	}
	return kept
}

func (s stored) checkAlongY(saved sheet, want []float64) {
	s.Helper()
	s.matches(saved.name, saved.values(), s.shown(saved, want), mapShare)
}

func (s stored) checkFields(saved map[string]sheet, snapshot int) {
	s.checkAlongY(saved["mean"], s.overTime("u_mean", 0))
	s.checkAlongY(saved["profile"].where("series", "mean"), s.profile("u_mean", 0, snapshot))
	s.checkAlongY(saved["rms"].where("series", "v"), s.profile("v_rms", 0, snapshot))
	var first []float64
	for _, value := range s.kept("a")[s.IDs()[0]][0].Fields[0] {
		first = append(first, float64(value))
	}
	s.checkAlongY(saved["realization"], first)
}

// checkQuantities takes the figures that have the name of a quantity along y.
func (s stored) checkQuantities(saved map[string]sheet, snapshot int) {
	checked := 0
	for _, q := range s.Quantities() {
		figure, isDrawn := saved[q.Name]
		read := func(name string) []float64 { return s.array(name, 0, len(s.grid.Y)) }
		if !isDrawn || q.Axes[len(q.Axes)-1] != statistics.Y {
			continue
		}
		if q.AlongTime() {
			read = func(name string) []float64 { return s.profile(name, 0, snapshot) }
		}
		checked++
		s.checkAlongY(figure, read(q.Name))
		if s.file.HasQuantity(q.Name + statistics.ErrorSuffix) {
			errors := s.shown(figure, read(q.Name+statistics.ErrorSuffix))
			s.matches(figure.name, figure.numbers("standard error"), errors, errorShare)
		}
	}
	if checked < 5 { // the scalar's variance, and two fluxes and two dissipations
		s.Errorf("only %d quantities are drawn", checked)
	}
}

// checkNumbers requires the table to have each single number with its error, and all published values.
func (s stored) checkNumbers(p page) {
	var published []flows.Published
	if of := s.Config.FlowKind().Published; of != nil {
		published = of(s.Plan(0).Setup)
	}
	var values, errors []float64
	var credits []string
	for _, q := range s.Quantities() {
		if len(q.Axes) > 0 || strings.HasSuffix(q.Name, statistics.ErrorSuffix) {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(published), func(p flows.Published) bool { return p.Quantity != q.Name })
		if len(own) == 0 {
			own = []flows.Published{{}}
		}
		standardError := math.NaN()
		if q.Name != "cells" { // which alone has none
			standardError = s.array(q.Name+statistics.ErrorSuffix, 0)[0]
		}
		for _, other := range own {
			values = append(values, s.array(q.Name, 0)[0])
			errors = append(errors, standardError)
			credits = append(credits, other.Credit)
		}
	}
	if values == nil {
		return
	}
	table := p.table("numbers")
	for i, row := range table.rows {
		s.matches(row[table.column("number")], table.numbers("this case")[i:i+1], values[i:i+1], 1e-3)
		s.matches(row[table.column("number")], table.numbers("standard error")[i:i+1], errors[i:i+1], 0.05)
		if row[table.column("source")] != credits[i] || (row[table.column("published")] == "") != (credits[i] == "") {
			s.Errorf("the row %q should cite %q", row, credits[i])
		}
	}
	if len(table.rows) != len(values) {
		s.Errorf("the table has %d rows, not %d", len(table.rows), len(values))
	}
}

// smallTrainingOf is the arguments of a run that trains a kind in a moment, on three components.
func smallTrainingOf(kind kinds.Kind) string {
	arguments := "learn.toml --set surrogate.kind=" + string(kind)
	if kind.Spec().AnyProfile {
		arguments = "profiles " + fewProfiles + " --set sweep.halton=24 --set training.epochs=1"
	}
	if kind.Spec().SingleCase {
		arguments += " --set flow.velocity=5 --set surrogate.hold_out=[]"
	}
	for key, value := range map[string]int{kinds.RealizationsKey: 4, kinds.SampledKey: 10} {
		if slices.Contains(kind.Spec().Keys, key) {
			arguments += fmt.Sprintf(" --set %s=%d", key, value)
		}
	}
	if !kind.Uses(kinds.ConvergedKey) {
		arguments += " --set evaluation.converged=10000" // the default, which alone it accepts
	}
	return arguments + " --set flow.components=3"
}

func TestIntegrationReportOfEveryKindAgreesWithItsMetrics(t *testing.T) {
	for _, kind := range kinds.All() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.run("run %s --out a", smallTrainingOf(kind))
			measured, file, p := b.metrics("a"), b.stored("a"), b.browse("a/report.html")
			p.drawAll()
			b.matches("the loss", p.figure("loss").where("series", "training").values(), measured.Losses, 1e-6)
			for comparison, errors := range measured.Errors {
				checkErrorsTable(p.table("errors-"+comparison), errors)
			}
			if keys := evaluate[[]string](p, `byId("section-errors").innerText.match(/\w+_\w+/g) ?? []`); len(keys) > 0 {
				t.Errorf("the tables have the keys %q", keys)
			}

			// The figure of the errors has the tables' numbers, and says what its line is.
			errors := p.figure("error")
			index := int(errors.numbers("case")[0])
			judged, all := measured.Cases[index], errors.values()
			b.matches("the points", all[len(all)-3:], judged[:], 1e-6)
			truth := file.overTime("u_mean", index)
			if kind.NeedsEddies() {
				b.contains(errors.cell("series")+errors.cell("note"), "first realization", "differs from the tables")
				truth = p.figure("realization").values()
			}

			// That line is the distance between the two maps.
			last := len(truth) - len(file.grid.Y)
			distance := score.Distance(p.figure("prediction").values()[last:], truth[last:])
			level := slices.Repeat([]float64{file.Plan(index).Level(0)}, len(file.grid.Y))
			line := errors.where("series", errors.cell("series")).values()
			b.matches("the last error", line[len(line)-1:], []float64{distance / score.Distance(truth[last:], level)}, 0.01)
		})
	}
}

func checkErrorsTable(table sheet, errors map[string]score.Triple) {
	if len(table.rows) != len(errors) {
		table.Errorf("%s has %d rows for %q", table.name, len(table.rows), slices.Sorted(maps.Keys(errors)))
	}
	for key, name := range map[string]string{"u": "u", "w": "w", score.Magnitude: "|U|"} {
		e := errors[key]
		table.contains(table.where("quantity", name).cell("the surrogate"), fmt.Sprintf("%.4f", e[2]))
	}
}

// firefoxDriver draws every figure, and then saves one.
const firefoxDriver = `<script>
redraw().then(() => {
  allPlots().forEach((plot) => draw(plot));
  if ([...allPlots()].every((plot) => plot.querySelector(".trace, .hm"))) {
    byId("figure-mean").nextSibling.querySelectorAll("button").forEach((button) => button.click());
  }
});
</script>`

func TestIntegrationReportOpensInFirefox(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.run("run small.toml --out a --set ensemble.diagnostics=true")
	b.write("driven.html", string(b.read("a/report.html"))+firefoxDriver)
	b.check(os.Mkdir(b.path("profile"), 0o777))
	b.write("profile/user.js", `user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", "`+b.dir+`");`)

	// It has a network of its own, as it would otherwise call home.
	firefox := b.with("HOME="+b.path("profile")).startProgram("unshare", "--net", "firefox-esr", "--headless",
		"--no-remote", "--profile", b.path("profile"), b.address("driven.html"))
	defer func() {
		b.check(syscall.Kill(-firefox.Process.Pid, syscall.SIGKILL))
		firefox.wait(-1)
	}()
	const name = "a_case0_mean_u"
	b.eventually("Firefox's downloads", func() bool {
		return len(b.glob(name+".*")) == 2 && b.glob("*.part") == nil && len(b.read(name+".csv")) > 0 &&
			len(b.read(name+".svg")) > 0
	})
	file := b.stored("a")
	file.checkAlongY(b.sheet(name+".csv"), file.overTime("u_mean", 0))
	b.contains(b.wordsOfSVG(name+".svg"), "mean of u (m/s)", "Run a, case 0")
}

// wordsOfSVG gives the text of a picture, which must be sound XML.
func (b bench) wordsOfSVG(name string) string {
	b.Helper()
	b.check(xml.Unmarshal(b.read(name), &struct{}{}))
	var words strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(string(b.read(name))))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, isText := token.(xml.CharData); isText {
			words.Write(text)
		}
	}
	return words.String()
}
