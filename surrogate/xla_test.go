//go:build xla

package surrogate

import (
	"fmt"

	"github.com/gomlx/go-xla/compute/xla"

	"eddyline/surrogate/fno"
)

// XLA is the other backend that could serve a GPU. It is here to be timed against ours, and is
// given the absolute path of a PJRT plugin, such as JAX's xla_cuda_plugin.so.
func init() {
	openers["xla"] = func(plugin string) (*fno.Device, error) {
		backend, err := xla.New(fmt.Sprintf("%s,tf32=%t,preallocate=false", plugin, *tf32))
		if err != nil {
			return nil, err
		}
		return &fno.Device{Backend: backend, Name: backend.Description(), TF32: *tf32, Room: 1 << 30}, nil
	}
}
