package device

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"eddyline/internal/failure"
	"eddyline/internal/vector"
	"eddyline/jobs/session"
	"eddyline/parallel"
	"eddyline/surrogate/fno"
)

// Doctor describes the program and what each rank sees of its machine. Rank 0 has the whole list.
func Doctor(ctx context.Context, s session.Session) [][2]string {
	host, cores := parallel.Binding()
	own := [2]string{
		fmt.Sprint("rank ", s.World.Rank()),
		fmt.Sprintf("host %s, cores %s, threads %d, vector path %v, GPU %s", host, cores, s.World.Threads, vector.Active,
			describeGPU(ctx, s)),
	}
	all := append(session.Versions(), [2]string{"ranks", fmt.Sprint(s.World.Size())})
	return append(all, parallel.Gather(s.World.Group, [][2]string{own})...)
}

func describeGPU(ctx context.Context, s session.Session) string {
	gpu, err := OpenGPU(s.World.RankOnNode, false)
	if errors.Is(err, fno.ErrNoGPU) {
		return err.Error()
	} else if err != nil {
		return "unusable: " + err.Error()
	}
	network := fno.Network{Points: 1001, Inputs: 3, Outputs: 2, Width: 16, Modes: 16, Layers: 2, Kernel: 1}
	_, err = compile(ctx, s, gpu, network)
	if errors.Is(err, failure.ErrInterrupted) {
		return fmt.Sprintf("%d not checked, as the command was interrupted", gpu.Number)
	} else if err != nil {
		return fmt.Sprintf("%d unusable: %s: %s", gpu.Number, gpu.Backend.Description(),
			strings.Join(strings.Fields(err.Error()), " "))
	}
	return fmt.Sprintf("%d agrees with the CPU: %s", gpu.Number, gpu.Backend.Description())
}
