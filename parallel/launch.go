// Package parallel joins the ranks of an MPI job: sums, shared errors and the sharing out of work.
// Without a launcher it gives a world of one rank and never starts MPI.
package parallel

/*
#cgo linux LDFLAGS: -lmpi
int MPI_Get_library_version(char *version, int *length);
*/
import "C"

import (
	"fmt"
	"hash/fnv"
	"runtime"
	"strconv"
	"strings"

	mpi "github.com/sbromberger/gompi"
)

// World is all ranks of the job.
type World struct {
	Group
	// Threads is this rank's share of the cores that it may run on.
	Threads int
	// RankOnNode is the number of lower ranks on the same host.
	RankOnNode int
}

// Start joins the other ranks, if a launcher started any. The calling goroutine stays on its
// thread, and must make every later call on the world and its teams.
func Start() (*World, error) {
	w := &World{Group: Alone(), Threads: runtime.GOMAXPROCS(0)}
	l := findLaunch()
	if l.size == 1 {
		return w, nil
	}
	if l.withoutMPI {
		return nil, wrongLauncher(l)
	}

	runtime.LockOSThread()
	keepSignalHandlers(func() { mpi.Start(true) })
	if mpi.WorldSize() < l.fewestProcesses() {
		keepSignalHandlers(mpi.Stop)
		return nil, wrongLauncher(l)
	}

	w.Group = newGroup(nil)
	host, cores := Binding()
	competing, _ := w.alike(host + " " + cores)
	w.Threads = min(w.Threads, max(1, runtime.NumCPU()/competing))
	_, w.RankOnNode = w.alike(host)
	return w, nil
}

// Stop leaves the job. No rank returns before all have called it.
func (w *World) Stop() {
	if w.comm != nil {
		w.comm.Barrier()
		keepSignalHandlers(mpi.Stop)
	}
}

// LaunchedFirst reports whether this is the first of the processes for which [Start] fails, and
// so the one that should say why.
func LaunchedFirst() bool {
	l := findLaunch()
	if l.size == unknownSize {
		return l.rank == 1 // rank 0 may be unable to tell that there are others
	}
	return l.rank == 0
}

func wrongLauncher(l launch) error {
	count := "several"
	if l.size != unknownSize {
		count = strconv.Itoa(l.size)
	}
	return fmt.Errorf("%s processes were started, but by a launcher that %s cannot join into one job: "+
		"use that library's own mpirun, or srun --mpi=%s", count, Library(), srunPlugin())
}

// Library names the MPI library that the program is linked with.
func Library() string {
	var text [1 << 14]C.char // above every library's MPI_MAX_LIBRARY_VERSION_STRING
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	line, _, _ := strings.Cut(C.GoString(&text[0]), "\n")
	line, _, _ = strings.Cut(line, ",")
	return strings.Join(strings.Fields(line), " ")
}

func srunPlugin() string {
	if strings.HasPrefix(Library(), "Open MPI") {
		return "pmix"
	}
	return "pmi2"
}

// alike counts the ranks that give the same text as this one: all of them, and those before it.
func (w *World) alike(text string) (all, before int) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	hashes := w.Collect(int64(hash.Sum64()))
	for rank, other := range hashes {
		if rank == w.rank {
			before = all
		}
		if other == hashes[w.rank] {
			all++
		}
	}
	return all, before
}
