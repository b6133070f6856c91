package jobs

import (
	"errors"
	"fmt"
	"time"

	"eddyline/surrogate/fno"
)

// openGPU is a variable so that tests can stand in for a card.
var openGPU = fno.CUDA

// startGPU opens this rank's GPU, unless it is open, and checks it with a network.
func (j *Job) startGPU(network fno.Network) error {
	if j.gpu == nil {
		gpu, err := openGPU(j.World.RankOnNode, j.Settings.Training.TF32)
		if err != nil {
			return err
		}
		j.gpu = gpu
	}
	if j.gpuNetwork == network {
		return nil
	}
	seconds, err := j.compile(j.gpu, network)
	j.compileSeconds += seconds
	if err == nil {
		j.gpuNetwork = network
	} else if errors.Is(err, errInterrupted) {
		j.gpu = nil // closing it would wait for the driver
	}
	return err
}

func (j *Job) closeGPU() {
	if j.gpu != nil {
		j.gpu.Backend.Finalize()
		j.gpu, j.gpuNetwork = nil, fno.Network{}
	}
}

// compile checks a GPU against the CPU, for which the driver compiles its kernels. That cannot be
// cancelled, so after errInterrupted it goes on in the background.
func (s Session) compile(gpu *fno.Device, network fno.Network) (seconds float64, err error) {
	s.Progress.Note(fmt.Sprintf("compiling for %v and checking it; the first time, this may take a minute", gpu))
	start := time.Now()
	checked := make(chan error, 1)
	go func() { checked <- gpu.Check(network) }()

	poll, remind := time.Tick(100*time.Millisecond), time.Tick(10*time.Second)
	for !s.Stop.Load() {
		select {
		case err := <-checked:
			seconds = time.Since(start).Seconds()
			if err == nil {
				s.Progress.Note(fmt.Sprintf("%v agrees with the CPU; compiling and checking took %.1f s", gpu, seconds))
			}
			return seconds, err
		case <-remind:
			s.Progress.Note(fmt.Sprintf("still compiling, after %.0f s", time.Since(start).Seconds()))
		case <-poll:
		}
	}
	return 0, errInterrupted
}
