package solver

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// SamplerVersion changes whenever the same stream would give other realizations.
const SamplerVersion = 1

// Stream identifies an endless sequence of realizations of one case.
type Stream [sha256.Size]byte

// Stream returns the case's sequence for a seed. It depends on the seed and the physical
// settings and on nothing else. A setting added later must enter only when off its default.
func (c Case) Stream(seed int64) Stream {
	key := fmt.Appendf(nil,
		"seed=%d %v viscosity=%v components=%d points=%d length=%v end=%v snapshots=%d "+
			"diffusion_number=%v c=%v z=%v beta=%v alpha=%v max_size=%v",
		seed, c.Flow, c.Viscosity, c.Components, c.Points, c.Length, c.End, c.Snapshots,
		c.DiffusionNumber, c.C, c.Z, c.Beta, c.Alpha, c.MaxSize)
	for i, scalar := range c.Scalars {
		key = fmt.Append(key, " scalar ", scalar.Name, scalar.Schmidt, c.initialField(c.Components+i))
	}
	return sha256.Sum256(key)
}

// Branch returns a named sequence that shares no realization with that of any seed.
func (s Stream) Branch(name string) Stream { return sha256.Sum256(append(s[:], name...)) }

// ID is a short name for the stream, to file its data under.
func (s Stream) ID() int64 { return int64(binary.BigEndian.Uint64(s[:]) >> 1) }

// start puts the generator at the beginning of one realization.
func (s Stream) start(generator *rand.PCG, index int) {
	var message [sha256.Size + 8]byte
	copy(message[:], s[:])
	binary.LittleEndian.PutUint64(message[sha256.Size:], uint64(index))
	key := sha256.Sum256(message[:])
	generator.Seed(binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:]))
}
