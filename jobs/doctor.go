package jobs

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"eddyline/internal/vector"
	"eddyline/io/dataset"
	"eddyline/parallel"
	"eddyline/surrogate/fno"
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
	own := [2]string{
		fmt.Sprint("rank ", s.World.Rank()),
		fmt.Sprintf("host %s, cores %s, threads %d, vector path %v, GPU %s", host, cores, s.World.Threads, vector.Active, s.describeGPU()),
	}
	all := append(Versions(), [2]string{"ranks", fmt.Sprint(s.World.Size())})
	return append(all, parallel.Gather(s.World.Group, [][2]string{own})...)
}

func (s Session) describeGPU() string {
	gpu, err := openGPU(s.World.RankOnNode, false)
	if errors.Is(err, fno.ErrNoGPU) {
		return err.Error()
	} else if err != nil {
		return "unusable: " + err.Error()
	}
	network := fno.Network{Points: 1001, Inputs: 3, Outputs: 2, Width: 16, Modes: 16, Layers: 2, Kernel: 1}
	if _, err := s.compile(gpu, network); errors.Is(err, errInterrupted) {
		return fmt.Sprintf("%d not checked, as the command was interrupted", gpu.Number)
	} else if err != nil {
		return fmt.Sprintf("%d unusable: %s: %s", gpu.Number, gpu.Backend.Description(), strings.Join(strings.Fields(err.Error()), " "))
	}
	return fmt.Sprintf("%d agrees with the CPU: %s", gpu.Number, gpu.Backend.Description())
}
