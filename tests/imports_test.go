package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers is the diagram of docs/architecture.md, from the top. A package may import those of its
// own layer and of the ones below, so the solver and the surrogates need neither MPI nor HDF5.
var layers = [][]string{
	{"cmd"},
	{"jobs"},
	{"io", "parallel"},
	{"configs"},
	{"io/table"},
	{"surrogate"},
	{"solver"},
	{"internal"},
}

// layerOf goes by the longest folder that holds the package.
func layerOf(path string) (layer int) {
	longest := ""
	for i, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path+"/", "eddyline/"+folder+"/") && len(folder) > len(longest) {
				layer, longest = i, folder
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	onlyImporter := map[string]string{
		"github.com/sbromberger/gompi": "eddyline/parallel",
		"gonum.org/v1/hdf5":            "eddyline/io/dataset/internal/h5",
	}
	// A flow or a kind is added without a change to these, so they must not look for one.
	belowRegistries := []string{
		"eddyline/solver/model", "eddyline/solver/uniform", "eddyline/solver/adaptive", "eddyline/solver/statistics",
	}

	format := `{{.ImportPath}} {{join .Imports " "}}`
	list, err := exec.Command("go", "list", "-buildvcs=false", "-f", format, "eddyline/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		paths := strings.Fields(line)
		importer := paths[0]
		for _, path := range paths[1:] {
			only, isRestricted := onlyImporter[path]
			pointsUp := strings.HasPrefix(path, "eddyline/") && layerOf(path) < layerOf(importer)
			knowsFlows := path == "eddyline/solver/flows" && slices.Contains(belowRegistries, importer)
			if isRestricted && importer != only || pointsUp || knowsFlows {
				t.Errorf("%s imports %s", importer, path)
			}
		}
	}
}
