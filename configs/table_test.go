package configs

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const cleanTable = "y,u\n-0.5,0\n0,1.25\n0.25,-2\n"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := Table{"y": {-0.5, 0, 0.25}, "u": {0, 1.25, -2}}
	for name, text := range map[string]string{
		"clean":              cleanTable,
		"decimal commas":     "y;u\r\n-0,5;0\r\n0;1,25\r\n0,25;-2\r\n",
		"tabs and case":      "\uFEFFY\tU\n-0.5\t0\n0\t1.25\n0.25\t-2",
		"title and blanks":   "My jet, measured;\n\n\"y (m)\", u [m/s],\n-0.5, 0,\n,,\n\n0,1.25,\n0.25,−2,\n",
		"remarks":            "y,u,note\n-0.5,0,wall\n# a comment\n0,1.25,\n0.25,-2,probe 2\n",
		"falling":            "u,y\r-2,0.25\r1.25,0\r0,-0.5\r",
		"numpy.savetxt":      "# y u\n-5.0e-01  0.0e+00\n 0.0e+00  1.25e+00 \n 2.5e-01 -2.0e+00\n",
		"pandas, with index": ",y,u\n0,-0.5,0\n1,0,1.25\n2,0.25,-2\n",
	} {
		if got, err := tableOf(file(t, text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestAmbiguousTablesAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"y,u\n0,0\n0,5,1,25\n":       `line 3 has "1" under no heading`,
		"title\ny;u\n0;1,250\n1;2\n": `line 3 has "1,250": its comma may separate thousands`,
		"y;u\n0,5;1.250\n1;2\n":      `line 2 has "0,5"`,
		"y,u\n0,1\n1,\n":             `line 3 has "" for u`,
		"y,u\n0,1\n#DIV/0!,1\n1,2\n": `line 3 has "#DIV/0!"`,
		"y,u\n0,1\n1,NaN\n":          `line 3 has "NaN" for u`,
		"y (mm),u\n0,1\n1,2\n":       "gives y in mm",
		"y,u,U\n0,1,1\n1,2,2\n":      "names u twice",
		"y,u\n0,1\n2,1\n1,2\n":       "only rise or only fall",
		"0,1\n1,2\n":                 "no line names the columns",
	} {
		if _, err := tableOf(file(t, text)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "étude.toml") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTableIsFoundBesideItsConfigAndWrittenIntoIt(t *testing.T) {
	config := file(t, "[flow]\nkind = \"profile\"\nprofile = \"start.csv\"")
	if err := os.WriteFile(filepath.Join(filepath.Dir(config), "start.csv"), []byte(cleanTable), 0o666); err != nil {
		t.Fatal(err)
	}
	c := mustLoad(t, config)
	if again := mustLoad(t, file(t, c.TOML(AllSections, true))); !reflect.DeepEqual(again, c) || c.Grid.Length != 1 {
		t.Errorf("got %+v, then %+v", c, again)
	}
}

func FuzzTable(f *testing.F) {
	f.Add(cleanTable)
	f.Add("t\n# Y (m);U;\n0,5;1\n\"1\";2e3\n")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := parseTable(text)
		if err != nil {
			return
		}
		given, err := decode("fuzz", "flow.profile = "+table.String())
		if again, _ := tableOf(given["flow.profile"].value); err != nil || !reflect.DeepEqual(again, table) {
			t.Errorf("%v does not read back: %v", table, err)
		}
	})
}
