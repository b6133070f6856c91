package configs

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func mustLoad(t *testing.T, source string, overrides ...string) *Config {
	t.Helper()
	c, err := Load(source, overrides, "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my étude.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrittenSettingsReadBackTheSame(t *testing.T) {
	for _, preset := range Presets() {
		text, err := Annotated(preset)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := mustLoad(t, file(t, text)), mustLoad(t, preset); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", preset, got, want)
		}
	}
	odd := mustLoad(t, file(t, "[flow]"), "eddies.beta=[inf, 0.1]", `flow.width={from=0.006, to=0.01, scale="log"}`,
		"sweep.halton=3", "eddies.z=1e-300")
	if again := mustLoad(t, file(t, odd.TOML(AllSections))); !reflect.DeepEqual(again, odd) {
		t.Errorf("got %+v, want %+v", again, odd)
	}
}

func TestConfigsAsPeopleSaveThem(t *testing.T) {
	const clean = "[flow]\nkind = \"jet\"\nvelocity = [8.0]\n[eddies]\nz = 0\n[ensemble]\nrealizations = 1000\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := mustLoad(t, file(t, clean)).TOML(AllSections)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\uFEFF" + clean, "UTF-16": utf16,
		"Latin-1":       "# m\xb2/s\n" + clean,
		"loose numbers": strings.NewReplacer("[8.0]", "8", "1000", "1e3", "= 0", "= -0.0", "jet", "Jet").Replace(clean),
	} {
		if c := mustLoad(t, file(t, text)); c.TOML(AllSections) != want || math.Signbit(c.Cases().At(0)["z"]) {
			t.Errorf("%s gave %+v", name, c)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for overrides, want := range map[string]string{
		"flow.velocty=3":                         "unknown key flow.velocty; did you mean flow.velocity?",
		"flow.points=3":                          "did you mean grid.points?",
		"grid.points=many":                       `grid.points must be a number, not the text "many"`,
		"grid.points=100.5":                      "must be a whole number",
		"flow.viscosity=-1":                      "flow.viscosity must be positive",
		"flow.velocity=[6, nan]":                 "not nan",
		"flow.velocity=[6, 6.0]":                 "lists 6 twice",
		"flow.velocity=[]":                       "empty list",
		"flow.velocity={from=1, to=2}":           "needs a count",
		"flow.velocity={from=1, to=2, step=1}":   `but not "step"`,
		"time.diffusion_number=0.6":              "unstable",
		"surrogate.hold_out={velocity=11}":       "not a case of the sweep",
		"surrogate.hold_out={speed=10}":          "not a parameter",
		"surrogate.kind=realization":             "learns a single case",
		"surrogate.kind=hybrid;ensemble.keep=2":  "stores only 2",
		"flow.velocity=10;flow.width=0.01":       "no case to train on",
		"flow.kind=channel":                      "flow.velocity does not apply to flow.kind channel",
		`flow.scalars={name="u"}`:                `named "u": in a run's files that is a velocity component`,
		"grid.points=1e6":                        "over the limit",
		"eddies.z={from=1, to=2, count=1000000}": "the limit is 1000000",
		"grid.points":                            "section.key=value",
		"grid.length=0;time.end=0":               "grid.length must be positive (1e-15 to 1e15), not 0\n--set: time.end must",
	} {
		if _, err := Load("scenario2", strings.Split(overrides, ";"), ""); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", overrides, err, want)
		}
	}
	for text, want := range map[string]string{
		"[flow]\nvelocity = 6,5": "étude.toml: line 2",
		"velocity = 6":           "did you mean flow.velocity?",
		"":                       "is empty",
		"[surogate]":             "unknown key surogate",
		"[training]\nepochs = 3": "need surrogate.kind",
		strings.Repeat("#", 9e6): "too large",
	} {
		if _, err := Load(file(t, text), nil, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func column(cases CaseList, name string) (values []float64) {
	for _, point := range cases.All() {
		values = append(values, point[name])
	}
	return values
}

func TestSweeps(t *testing.T) {
	empty := file(t, "[flow]")
	grid := mustLoad(t, empty, "flow.velocity=[14, 6]", `eddies.z={from=1, to=100, count=3, scale="log"}`).Cases()
	if u, z := column(grid, "velocity"), column(grid, "z"); !slices.Equal(u, []float64{14, 14, 14, 6, 6, 6}) ||
		!slices.Equal(z, []float64{1, 10, 100, 1, 10, 100}) {
		t.Errorf("got %v and %v", u, z)
	}
	halton := func(n string) *Config {
		return mustLoad(t, empty, "flow.velocity={from=8, to=16}", "eddies.z={from=0, to=9}", "sweep.halton="+n)
	}
	few := halton("4").Cases()
	if u, z := column(few, "velocity"), column(few, "z"); !slices.Equal(u, []float64{12, 10, 14, 9}) ||
		!slices.Equal(z, []float64{3, 6, 1, 4}) {
		t.Errorf("got %v and %v", u, z)
	}
	if !reflect.DeepEqual(halton("50").Cases().At(3), few.At(3)) || halton("50").Losses(halton("4"), never) != nil {
		t.Error("a larger Halton sample does not extend a smaller one")
	}
}

func never(int) bool { return false }

func TestLostCaseIsNamedWithItsCause(t *testing.T) {
	load := func(overrides ...string) *Config { return mustLoad(t, file(t, "[flow]"), overrides...) }
	for want, pair := range map[string][2]*Config{
		"width = 0.009 would be dropped, as 0.009000000000000001 in flow.width is not exactly 0.009": {
			load("flow.width=[0.006, 0.009]"), load("flow.width=[0.006, 0.009000000000000001, 0.012]"),
		},
		"velocity = 10, width = 0.01 would be dropped, as another range of flow.velocity moves every point": {
			load("flow.velocity={from=6, to=14}", "sweep.halton=5"), load("flow.velocity={from=6, to=17}", "sweep.halton=9"),
		},
	} {
		if found := strings.Join(pair[1].Losses(pair[0], never), "; "); !strings.Contains(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
	}
}

func TestOnlyGrowthIsNoRegression(t *testing.T) {
	const jets = "flow.velocity=[6, 10, 14]"
	old := mustLoad(t, "jet", jets, "ensemble.realizations=1000")
	for override, key := range map[string]string{
		"flow.velocity={from=6, to=14, count=5}": "", "flow.viscosity=[8e-5, 4e-5]": "", "ensemble.realizations=2000": "",
		"ensemble.keep=2": "", "surrogate.kind=mean": "",
		"flow.velocity=[10, 14, 18]": "flow.velocity", "ensemble.realizations=999": "ensemble.realizations",
		"ensemble.keep=0": "ensemble.keep", "ensemble.seed=1": "ensemble.seed", "eddies.c=11": "eddies.c",
	} {
		found := mustLoad(t, "jet", jets, "ensemble.realizations=1000", override).Losses(old, never)
		if (key == "") != (found == nil) || key != "" && !strings.HasPrefix(found[0], key) {
			t.Errorf("%s: got %v", override, found)
		}
	}
}

func TestHoldOut(t *testing.T) {
	for override, want := range map[string]int{
		"training.seed=1": 1, "surrogate.hold_out=[]": 0, "surrogate.hold_out={velocity=6}": 3,
		"surrogate.hold_out=[];surrogate.hold_out_fraction=0.4": 4,
	} {
		c := mustLoad(t, "scenario2", strings.Split(override, ";")...)
		if held := slices.DeleteFunc(c.HeldOut(), func(held bool) bool { return !held }); len(held) != want {
			t.Errorf("%s holds out %d cases, not %d", override, len(held), want)
		}
	}
}

func TestAnotherRunsDataReplacesAPresets(t *testing.T) {
	stored := mustLoad(t, "scenario2").TOML(DataSections)
	if c, err := Load("statistics", nil, stored); err != nil || c.Ensemble.Realizations != 40 ||
		c.Surrogate.Kind != "statistics" {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := Load(file(t, "[time]\nend = 0.2"), nil, stored); err == nil ||
		!strings.Contains(err.Error(), "time.end is 0.1, not 0.2") {
		t.Errorf("got %v", err)
	}
}

func TestDocsListEveryKey(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range everyKey() {
		if !strings.Contains(string(page), "\n| `"+key+"` | ") {
			t.Errorf("the page lacks %s", key)
		}
	}
	for _, s := range mustLoad(t, "jet").storedIn(DataSections) {
		if !strings.Contains(string(page), "\n| `"+s.key+"` | `"+s.text()+"`") {
			t.Errorf("the page does not give %s the default %s", s.key, s.text())
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, preset := range Presets() {
		text, _ := Annotated(preset)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("fuzz", text)
		if err != nil {
			return
		}
		written := c.TOML(AllSections)
		if again, err := Parse("written", written); err != nil || again.TOML(AllSections) != written {
			t.Errorf("%q does not read back: %v", written, err)
		}
	})
}
