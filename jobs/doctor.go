package jobs

import (
	"fmt"
	"runtime"

	"eddyline/internal/vector"
	"eddyline/io/dataset"
	"eddyline/parallel"
)

// Versions names the program's source and libraries, as pairs of a name and a value.
func Versions() [][2]string {
	return [][2]string{
		{"commit", Commit()},
		{"Go", runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH},
		{"MPI", parallel.Library()},
		{"HDF5", dataset.LibraryVersion()},
	}
}

// Doctor describes the program and what each rank sees of its machine. Rank 0 has the whole list.
func (s Session) Doctor() [][2]string {
	host, cores := parallel.Binding()
	gpu := "none visible"
	if visibleGPUs() > 0 {
		if backend, err := s.openGPU(); err != nil {
			gpu = "unusable: " + err.Error()
		} else {
			gpu = backend.Description()
		}
	}
	own := [2]string{
		fmt.Sprint("rank ", s.World.Rank()),
		fmt.Sprintf("host %s, cores %s, threads %d, vector path %v, GPU %s", host, cores, s.World.Threads, vector.Active, gpu),
	}
	all := append(Versions(), [2]string{"ranks", fmt.Sprint(s.World.Size())})
	return append(all, parallel.Gather(s.World.Group, [][2]string{own})...)
}
