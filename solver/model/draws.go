package model

import "math/rand/v2"

// Draws is the random side of a realization, which either engine keeps.
type Draws struct {
	Log       []Eddy // so far
	Generator rand.PCG
}

// Reset begins the realization of a stream with that index.
func (d *Draws) Reset(stream Stream, index int) {
	stream.Seed(&d.Generator, index)
	d.Log = d.Log[:0]
}
