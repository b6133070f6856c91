//go:build integration

package tests

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// GOAMD64=v3 fuses multiplications, as arm64 does. A case must keep its stream, and so its files.
func TestIntegrationCasesKeepTheirIdentityInAFusingBuild(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("this build already fuses them")
	}
	command := exec.Command("go", "test", "-count", "1", "-v", "-run", "TestReleased(Streams|SweptValues)AreKept",
		"eddyline/solver", "eddyline/configs")
	command.Env = append(os.Environ(), "GOAMD64=v3")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	b := newBench(t)
	b.contains(string(output), "--- PASS: TestReleasedStreamsAreKept")
	b.contains(string(output), "--- PASS: TestReleasedSweptValuesAreKept")
}
