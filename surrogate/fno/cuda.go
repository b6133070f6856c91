package fno

import (
	"fmt"

	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"

	"eddyline/surrogate/fno/internal/nvidia"
)

// ErrNoGPU says that a process sees no NVIDIA GPU, as opposed to one that does not work.
var ErrNoGPU = nvidia.ErrNoCard

// CUDA opens the GPU that falls to a rank: its number on the node, modulo the GPUs that it sees.
// It needs NVIDIA's driver and cuBLAS, and downloads nothing.
func CUDA(rankOnNode int, tf32 bool) (*Device, error) {
	card, err := nvidia.FindCard(rankOnNode)
	if err != nil {
		return nil, err
	}
	if err := nvidia.OfferWheels(card.Driver); err != nil {
		return nil, err
	}
	backend, err := cuda.New(fmt.Sprintf("device=%d,tf32=%t", card.Number, tf32))
	if err != nil {
		return nil, err
	}
	// Samples take twice their room while they are uploaded. Within 4 GiB every index fits 32 bits.
	room := min(card.Memory/4, 4<<30)
	return &Device{Backend: backend, Number: compute.DeviceNum(card.Number), Name: card.Name, TF32: tf32, Room: room}, nil
}
