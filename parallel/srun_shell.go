package parallel

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// typedInSrunShell reports whether this process comes from a command typed in the shell of
// `srun --pty bash`. Such a command inherits the variables of a step of many tasks, but runs in
// the first task only, so no other rank will come.
func typedInSrunShell() bool {
	if !isSet("SLURM_PTY_PORT") || number("SLURM_PROCID") != 0 {
		return false
	}
	task := number("SLURM_TASK_PID")
	if lacksTerminal(task) { // a second srun, typed in the shell, passes SLURM_PTY_PORT on
		return false
	}
	if launchedSince(task) { // by an mpirun typed in the shell
		return false
	}
	// What srun itself starts, directly or through a script, stays in the task's process group. An
	// interactive shell gives each command a group of its own, except inside $(...).
	return syscall.Getpgrp() != task || isInteractiveShell(task)
}

func lacksTerminal(pid int) bool {
	input, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid))
	return err == nil && !strings.HasPrefix(input, "/dev/pts/")
}

// launchedSince reports whether this process has launch variables that its ancestor began without.
func launchedSince(ancestor int) bool {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", ancestor))
	inherited := strings.Split(string(text), "\x00")
	for _, name := range launchVariables {
		if isSet(name) && !slices.Contains(inherited, name+"="+os.Getenv(name)) {
			return true
		}
	}
	return false
}

// isInteractiveShell knows such a shell by its ignoring Ctrl-Z, which is meant for its commands.
func isInteractiveShell(pid int) bool {
	ignored, _ := strconv.ParseUint(processStatus(pid, "SigIgn"), 16, 64) // a bit a signal, from signal 1
	const ctrlZ = 1 << (syscall.SIGTSTP - 1)
	return ignored&ctrlZ != 0
}

// processStatus is a field of Linux's description of a process, or empty on other systems.
func processStatus(pid int, field string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
