//go:build integration

package tests

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// followStudy runs the commands of a study's page in a copy of its folder, and returns what they print.
// Each command that takes a config gets some flags more, which make it small.
func followStudy(t *testing.T, name, smaller string) (bench, string) {
	b := newBench(t)
	b.check(os.CopyFS(b.dir, os.DirFS(filepath.Join(repository, "examples", name))))
	b.check(os.Mkdir(b.path("bin"), 0o777))
	b.check(os.WriteFile(b.path("bin/eddyline"), fmt.Appendf(nil, `#!/bin/bash
case $1:$2 in
	report:* | *:found/*) exec %[1]q "$@" ;;
	*) exec %[1]q "$1" "$2" %s "${@:3}" ;;
esac
`, binary, shellquote.Join(strings.Fields(smaller)...)), 0o777))
	b = b.with("PATH="+b.path("bin")+":"+filepath.Dir(os.Getenv("EDDYLINE_PYTHON"))+":"+os.Getenv("PATH"),
		"PYTHONPATH="+filepath.Join(repository, "scripts")+":"+filepath.Join(repository, "python"),
		"PYTHONDONTWRITEBYTECODE=1")
	printed := ""
	for _, block := range codeBlock.FindAllStringSubmatch(string(b.read("README.md")), -1) {
		printed += b.sh("%s", block[2]) + "\n"
	}
	return b, printed
}

// hasFigures waits for a report to have figures with those titles.
func (b bench) hasFigures(report string, titles ...string) {
	b.Helper()
	p := b.browse(report)
	for _, title := range titles {
		b.eventually(title, func() bool {
			return evaluate[bool](p, `(dispatchEvent(new Event("beforeprint")), [...document.querySelectorAll(".gtitle")].some(
				(title) => title.textContent.includes(%q)))`, title)
		})
	}
}

func TestIntegrationExampleOfFitting(t *testing.T) {
	t.Parallel()
	b, _ := followStudy(t, "fitting", "--set time.snapshots=12")
	if fit := b.fit("runs/delville"); math.Abs(fit.Best["beta"]-1.24) > 0.05 || !fit.Matches {
		t.Errorf("got %v, and %v", fit.Best, fit.Findings)
	}
	b.hasFigures("runs/delville/report.html", "Data 1", "Posterior of beta")
	b.hasFigures("viscosity.html", "Momentum thickness")
}

func TestIntegrationExampleOfHeatTransfer(t *testing.T) {
	t.Parallel()
	b, _ := followStudy(t, "heat-transfer", "--set flow.re_tau=[120,180] --set flow.scalars.heat.schmidt=[1,2]")
	if nusselt := b.number("runs/heat", "nusselt"); !(nusselt > 25 && nusselt < 40) {
		t.Errorf("Nu is %v", nusselt)
	}
	b.hasFigures("runs/heat/report.html", "Nusselt number", "Mean heat in wall units")
}

func TestIntegrationExampleOfMixing(t *testing.T) {
	t.Parallel()
	b, _ := followStudy(t, "mixing", "--set ensemble.realizations=200")
	b.hasFigures("convergence.html", "ariance of dye", "onditional dissipation of dye", "robability density of dye")
}

func TestIntegrationExampleOfASurrogate(t *testing.T) {
	t.Parallel()
	b, printed := followStudy(t, "surrogate", fewProfiles)
	var figures []float64 // the surrogate's miss before and after, the solver's, and their difference
	for line := range strings.Lines(printed) {
		_, text, found := strings.Cut(line, " by ")
		if found && (strings.Contains(line, "misses") || strings.Contains(line, "differs")) {
			var figure float64
			_, err := fmt.Sscan(text, &figure)
			b.check(err)
			figures = append(figures, figure)
		}
	}
	if len(figures) != 4 || figures[2] > figures[0]/2 || figures[3] > 0.06 {
		t.Errorf("the solver does not confirm the descent: %v", figures)
	}
	b.contains(string(b.read("found/found.svg")), "<svg", "the solver")
}
