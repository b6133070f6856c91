//go:build integration

package tests

import (
	"strings"
	"testing"
)

// typedCommands save their output in files. Those that might wait for ever for a rank have a limit.
const typedCommands = `
timeout 20 "$EDDYLINE" --help >help.txt 2>&1 || exit
"$EDDYLINE" doctor >typed.txt
echo "$("$EDDYLINE" doctor)" >substituted.txt
bash -c '"$EDDYLINE" doctor; true' >script.txt
srun --overlap --mpi=pmix -n 2 bash -c '"$EDDYLINE" doctor; true' >srun.txt
mpirun --oversubscribe -n 2 "$EDDYLINE" doctor >mpirun.txt
exit
`

// ranksIn requires that a file has the output of doctor from one world of that many ranks.
func (c cluster) ranksIn(name string, ranks int) {
	c.Helper()
	output := string(c.read(name))
	if strings.Count(output, "\nrank 0") != 1 || strings.Count(output, "\nrank ") != ranks {
		c.Errorf("want one world of %d in %s, got\n%s", ranks, name, output)
	}
}

func TestIntegrationSLURMInteractiveShell(t *testing.T) {
	c := newCluster(t, 2)
	c.write("typed.sh", typedCommands)
	// The program script gives srun a terminal, and types its own input there.
	for _, plugin := range []string{"none", "pmi2", "pmix"} {
		c.do(`rm -f *.txt; echo 'source typed.sh' |
			HISTFILE= script --quiet --command 'srun --mpi=%s -n 2 --pty bash --norc' /dev/null`, plugin)
		c.contains(string(c.read("help.txt")), "Usage:")
		c.ranksIn("typed.txt", 1)
		c.ranksIn("substituted.txt", 1)
		c.ranksIn("script.txt", 1)
		c.ranksIn("srun.txt", 2)
		c.ranksIn("mpirun.txt", 2)
	}

	// With no shell in between, every task runs the program.
	c.write("task.sh", `"$EDDYLINE" doctor >>tasks.txt; true`)
	c.do(`script --quiet --command 'srun --mpi=pmix -n 2 --pty bash task.sh' /dev/null`)
	c.ranksIn("tasks.txt", 2)
}
