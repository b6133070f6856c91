package device

import (
	"context"
	"errors"
	"fmt"
	"time"

	"eddyline/internal/failure"
	"eddyline/jobs/session"
	"eddyline/surrogate/fno"
)

// OpenGPU is a variable, so that tests can stand in for a card.
var OpenGPU = fno.CUDA

// startGPU opens this rank's GPU, unless it is open, and checks it with a network.
func (c *Chooser) startGPU(ctx context.Context, network fno.Network) error {
	if c.gpu == nil {
		gpu, err := OpenGPU(c.session.World.RankOnNode, c.tf32)
		if err != nil {
			return err
		}
		c.gpu = gpu
	}
	if c.gpuNetwork == network {
		return nil
	}
	seconds, err := compile(ctx, c.session, c.gpu, network)
	c.CompileSeconds += seconds
	if err == nil {
		c.gpuNetwork = network
	} else if errors.Is(err, failure.ErrInterrupted) {
		c.gpu = nil // closing it would wait for the driver
	}
	return err
}

// Close frees the GPU, if one is open.
func (c *Chooser) Close() {
	if c.gpu != nil {
		c.gpu.Backend.Finalize()
		c.gpu, c.gpuNetwork = nil, fno.Network{}
	}
}

// compile checks a GPU against the CPU, for which the driver compiles its kernels. That cannot be
// cancelled, so after failure.ErrInterrupted it goes on in the background.
func compile(
	ctx context.Context, s session.Session, gpu *fno.Device, network fno.Network,
) (seconds float64, err error) {
	s.Progress.Note(fmt.Sprintf("compiling for %v and checking it; the first time, this may take a minute", gpu))
	start := time.Now()
	checked := make(chan error, 1)
	go func() { checked <- gpu.Check(network) }()

	remind := time.Tick(10 * time.Second)
	for {
		select {
		case err := <-checked:
			seconds = time.Since(start).Seconds()
			if err == nil {
				s.Progress.Note(fmt.Sprintf("%v agrees with the CPU; compiling and checking took %.1f s", gpu, seconds))
			}
			return seconds, err
		case <-remind:
			s.Progress.Note(fmt.Sprintf("still compiling, after %.0f s", time.Since(start).Seconds()))
		case <-ctx.Done():
			return 0, failure.ErrInterrupted
		}
	}
}
