//go:build integration

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sh runs a command line that must succeed, and returns its output.
func (b bench) sh(format string, arguments ...any) string {
	b.Helper()
	p := b.startProgram("bash", "-ec", fmt.Sprintf(format, arguments...))
	p.wait(0)
	return strings.TrimSpace(p.stdout.String())
}

// namespace makes a network namespace with only a loopback device.
func (b bench) namespace(suffix string) string {
	name := fmt.Sprint("eddyline", os.Getpid(), suffix)
	b.sh("ip netns add %s && ip -n %[1]s link set lo up", name)
	b.Cleanup(func() {
		_ = exec.Command("bash", "-c", `ip netns pids "$0" | xargs -r kill -KILL; ip netns delete "$0"`, name).Run()
	})
	return name
}

// mpiexec is MPICH's launcher, kept on this machine's loopback device.
func mpiexec(options ...string) []string {
	return append([]string{"mpiexec.mpich", "-launcher", "fork", "-localhost", "127.0.0.1"}, options...)
}

// withMPICH runs a build of the program with MPICH, which the first test to ask for it makes.
func (b bench) withMPICH() bench {
	b.program = binary + "-mpich"
	_, err := os.Stat(b.program)
	if err != nil {
		// gompi asks for -lmpi, and Debian calls MPICH's library libmpich so that the two can coexist.
		libraries := b.TempDir()
		b.sh("ln -s /usr/lib/*/libmpich.so %s/libmpi.so", libraries)
		builder := b.with("MPICC=mpicc.mpich", "CGO_CFLAGS=-O2", "CGO_LDFLAGS=-L"+libraries)
		builder.sh("cd %q && scripts/with-libraries go build -buildvcs=false -o %q ./cmd/eddyline",
			repository, b.program)
	}
	return b.with("UCX_TLS=self,sm")
}

func TestIntegrationMPICH(t *testing.T) {
	b := newBench(t)
	b.run("run learn.toml --out reference %s --set surrogate.hold_out=[]", manyCases)
	mpich := b.withMPICH()
	mpich.launcher = mpiexec("-n", "3")
	b.contains(mpich.run("doctor"), "MPICH", "rank 2")
	mpich.run("run learn.toml --out a %s --set surrogate.hold_out=[]", manyCases)
	b.sameData("a", "reference")
	if gap := b.weightGap("a/model.safetensors", "reference/model.safetensors"); !(gap < 1e-4) {
		t.Errorf("the weights differ by %g", gap)
	}

	b.launcher = mpich.launcher
	b.fails(2, "simulate small.toml --out wrong", "Open MPI", "own mpirun, or srun --mpi=pmix")
	mpich.on(3).fails(2, "simulate small.toml --out wrong", "MPICH", "own mpirun, or srun --mpi=pmi2")
}

func TestIntegrationTCPBetweenTwoHosts(t *testing.T) {
	b := newBench(t)
	const line = "run learn.toml " + manyCases + " --set surrogate.hold_out=[] --out "
	b.run(line + "reference")
	one, two := b.namespace("a"), b.namespace("b")
	b.sh(`ip -n %s link add wire type veth peer name wire netns %s
		ip -n %[1]s address add 192.0.2.1/24 dev wire; ip -n %[1]s link set wire up
		ip -n %[2]s address add 192.0.2.2/24 dev wire; ip -n %[2]s link set wire up`, one, two)
	agent := filepath.Join(t.TempDir(), "agent") // in place of ssh
	b.check(os.WriteFile(agent,
		[]byte("#!/bin/sh\nshift\nexec ip netns exec "+two+` unshare --uts sh -c "hostname second; $*"`+"\n"), 0o777))
	b.launcher = []string{
		"ip", "netns", "exec", one, "mpirun", "--allow-run-as-root", "--bind-to", "none", "--host", "192.0.2.1:2,192.0.2.2:2",
		"--mca", "plm_rsh_agent", agent, "--mca", "btl", "self,tcp", "--mca", "pml", "ob1",
		"--mca", "mpi_yield_when_idle", "1",
		"--mca", "btl_tcp_if_include", "wire", "--mca", "oob_tcp_if_include", "wire",
	}
	b.contains(b.run("doctor"), "rank 3", "host second")
	b.run(line + "a")
	b.sameData("a", "reference")
	if gap := b.weightGap("a/model.safetensors", "reference/model.safetensors"); !(gap < 1e-4) {
		t.Errorf("the weights differ by %g", gap)
	}
	var received int
	_, err := fmt.Sscan(b.sh("ip netns exec %s cat /sys/class/net/wire/statistics/rx_bytes", two), &received)
	b.check(err)
	if received < 1e6 {
		t.Errorf("only %d bytes crossed the wire", received)
	}
}

func TestIntegrationLaunchersThatTellNoSize(t *testing.T) {
	openMPI := newBench(t)
	mpich := openMPI.withMPICH()
	// With -pmi-port the ranks look up the host's name, which could lead off this machine.
	isolated := []string{"ip", "netns", "exec", openMPI.namespace("p"), "unshare", "--uts"}
	localhost := []string{"sh", "-c", `hostname localhost; exec "$@"`, "sh"}
	byPort := slices.Concat(isolated, localhost, mpiexec("-pmi-port", "-n", "2"))
	withoutSize := slices.Concat(openMPI.on(2).launcher, strings.Fields("env -u OMPI_COMM_WORLD_SIZE"))
	onlyPMIx := slices.Concat(withoutSize, strings.Fields("-u OMPI_COMM_WORLD_RANK -u OMPI_COMM_WORLD_LOCAL_SIZE"))

	joins := func(b bench, launcher []string) {
		b.launcher = launcher
		output := b.run("doctor")
		if strings.Count(output, "rank 0") != 1 || strings.Count(output, "rank 1") != 1 {
			t.Errorf("%v: want one world of two ranks, got\n%s", launcher, output)
		}
	}
	joins(mpich, byPort)
	joins(openMPI, withoutSize)
	joins(openMPI, onlyPMIx)

	refuses := func(b bench, launcher []string) {
		b.launcher = launcher
		b.fails(2, "simulate small.toml --out wrong", "several processes", "cannot join")
		if b.glob("wrong") != nil {
			t.Errorf("%v: a rank began the run", launcher)
		}
	}
	refuses(openMPI, byPort)
	refuses(mpich, withoutSize)
}

// A rank above 0 that finds itself alone is refused. Rank 0 may well be alone.
func TestIntegrationARankAloneIsRefusedUnlessItIsTheFirst(t *testing.T) {
	b := newBench(t)
	for _, variable := range []string{"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID"} {
		b.with(variable+"=1").fails(2, "doctor", "cannot join")
		b.contains(b.with(variable+"=0").run("doctor"), "rank 0")
	}
}
