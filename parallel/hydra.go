package parallel

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// StopAfterSignal takes the place of [World.Stop] on a rank that got a signal and is about to exit
// with that code. It may not return.
//
// Once MPICH's mpiexec (Hydra) has passed a signal on, it often reports success whatever the ranks
// return. It does heed the code of an abort.
func (w *World) StopAfterSignal(code int) {
	if code == 0 || !w.Leads() || !underHydra() {
		w.Stop()
		return
	}
	if w.size > 1 {
		w.comm.Barrier() // the other ranks meet it in Stop, when they have saved their work
	}
	time.Sleep(100 * time.Millisecond) // for mpiexec to pass the last message on
	if w.size > 1 {
		_ = os.Stderr.Close() // or MPICH would report this orderly stop as an abort
		w.comm.Abort(code)
	} else {
		abortAlone(code)
	}
}

func underHydra() bool {
	return isSet("MPI_LOCALNRANKS") && !strings.HasPrefix(Library(), "Open MPI")
}

// abortAlone sends mpiexec the message that MPI_Abort sends only from a world of several ranks.
func abortAlone(code int) {
	if isSet("PMI_FD") {
		launcher := os.NewFile(uintptr(number("PMI_FD")), "mpiexec")
		_, _ = fmt.Fprintf(launcher, "cmd=abort exitcode=%d\n", code)
	}
}
