package parallel

// #include <unistd.h>
import "C"

import (
	"fmt"
	"os"
	"runtime"
)

// Binding names this process's host, and lists the cores that it may run on where the system tells.
func Binding() (host, cores string) {
	host, _ = os.Hostname()
	return host, processStatus(os.Getpid(), "Cpus_allowed_list")
}

// BindingAdvice says what to change if any rank is bound to fewer cores than it has threads, and
// is empty otherwise. All ranks must call it.
func (w *World) BindingAdvice() string {
	ownCores := runtime.NumCPU()
	machineCores := int(C.sysconf(C._SC_NPROCESSORS_ONLN))
	advice := ""
	if ownCores < w.Threads && ownCores < machineCores {
		advice = fmt.Sprintf("%d threads are bound to %d of their machine's %d cores: %s, or lower --threads",
			w.Threads, ownCores, machineCores, howToUnbind(w.Threads))
	}
	return w.firstText(advice)
}

func howToUnbind(threads int) string {
	switch findLaunch().launcher {
	case mpirun:
		return "give mpirun --bind-to none"
	case srun:
		return fmt.Sprintf("give srun --cpus-per-task=%d", threads)
	default:
		return "allow the process more cores"
	}
}

// firstText returns the text of the lowest rank that has one.
func (w *World) firstText(text string) string {
	if w.size == 1 {
		return text
	}
	lengths := w.Collect(int64(len(text)))
	for rank, length := range lengths {
		if length > 0 {
			return string(w.spread([]byte(text), rank))
		}
	}
	return ""
}
