package tests

import (
	"os/exec"
	"strings"
	"testing"
)

// The solver and the surrogates must stay libraries that need neither MPI nor HDF5.
func TestImportsPointDown(t *testing.T) {
	allowed := map[string]string{
		"cmd":       "jobs configs parallel",
		"jobs":      "solver surrogate parallel io configs",
		"surrogate": "solver",
		"configs":   "io",
	}
	onlyImporter := map[string]string{"github.com/sbromberger/gompi": "parallel", "gonum.org/v1/hdf5": "io/dataset/internal/h5"}
	list, err := exec.Command("go", "list", "-buildvcs=false", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "eddyline/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		paths := strings.Fields(line)
		top := func(path string) string { return strings.Split(path, "/")[1] }
		for _, path := range paths[1:] {
			if only, ok := onlyImporter[path]; ok && paths[0] != "eddyline/"+only {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if paths[0] == "eddyline/configs" && strings.HasPrefix(path, "eddyline/io/") && path != "eddyline/io/table" {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if strings.HasPrefix(path, "eddyline/") && !strings.Contains(allowed[top(paths[0])]+" internal "+top(paths[0]), top(path)) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
