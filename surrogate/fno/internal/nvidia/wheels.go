package nvidia

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
)

// wheel is where pip puts the cuBLAS of one major version of CUDA, under a folder of packages.
type wheel struct {
	cuda            int32
	folder, library string
}

// The newest is first.
var wheels = []wheel{
	{13, "nvidia/cu13/lib", "libcublas.so.13"},
	{12, "nvidia/cublas/lib", "libcublas.so.12"},
}

// searchVariable lists the folders in which the backend looks first.
const searchVariable = "GOMLX_CUDA_LIB_DIR"

// OfferWheels points the backend to the newest cuBLAS that pip has installed and the driver can
// run, as PyTorch and JAX bring one. One that the user has named or put on the library path wins.
func OfferWheels(driver Version) error {
	usable := slices.DeleteFunc(slices.Clone(wheels), func(w wheel) bool { return w.cuda > driver.Major })
	if os.Getenv(searchVariable) != "" || slices.ContainsFunc(usable, isOnLibraryPath) {
		return nil
	}
	packageFolders := pythonPath()
	for _, w := range usable {
		for _, packages := range packageFolders {
			folder := filepath.Join(packages, w.folder)
			if _, err := os.Stat(filepath.Join(folder, w.library)); err == nil {
				return os.Setenv(searchVariable, folder)
			}
		}
	}
	return nil // the backend knows further places, and lists them if it finds none
}

func isOnLibraryPath(w wheel) bool {
	_, err := purego.Dlopen(w.library, purego.RTLD_NOW)
	return err == nil
}

// pythonPath lists the folders that python3 imports from, but for the working directory. Only
// Python knows them all: an environment's, the user's own, the system's and a module's.
func pythonPath() []string {
	// Without a Python there are no wheels, so the error says nothing new.
	output, _ := exec.Command("python3", "-c", `import sys; print(*sys.path, sep="\n")`).Output()
	return slices.DeleteFunc(strings.Split(string(output), "\n"), func(folder string) bool {
		return !filepath.IsAbs(folder)
	})
}
