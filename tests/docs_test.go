//go:build integration

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var codeBlock = regexp.MustCompile("(?ms)^```(sh|toml|csv|python)\n(.*?)^```")

var pagesWithExamples = []string{
	"tutorial", "configuration", "flows", "adaptive", "statistics", "fitting", "surrogates", "files", "python",
}

// The blocks of these pages run in one directory, in order. A toml or csv block is saved under the
// name that its first line gives.
func TestIntegrationCommandsInTheDocs(t *testing.T) {
	t.Parallel()
	b := newBench(t).with("PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"),
		"PYTHONPATH="+filepath.Join(repository, "scripts")+":"+filepath.Join(repository, "python"),
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1")
	for _, name := range pagesWithExamples {
		text, err := os.ReadFile(filepath.Join(repository, "docs", name+".md"))
		b.check(err)
		blocks := codeBlock.FindAllStringSubmatch(string(text), -1)
		if blocks == nil {
			t.Errorf("%s has no examples", name)
		}
		for _, block := range blocks {
			switch code := block[2]; block[1] {
			case "sh":
				b.sh("%s", code)
			case "python":
				b.startProgram(os.Getenv("EDDYLINE_PYTHON"), "-B", "-c", code).wait(0)
			default:
				b.write(strings.Fields(code)[1], code)
			}
		}
	}
}
