package model

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Stream identifies an endless sequence of realizations of one case.
type Stream [sha256.Size]byte

// Stream returns the case's sequence for a seed. It depends on the seed and the physical
// settings and on nothing else. A setting added later must enter only when off its default.
func (c Case) Stream(seed int64) Stream {
	times := fmt.Sprintf("interval=%v", c.keyedInterval())
	if c.keyedOnEnd() {
		times = fmt.Sprintf("end=%v snapshots=%d", c.timeline().End, c.timeline().Snapshots)
	}
	if c.IsAdaptive() { // whose nodes change no realization
		c = c.On(Grid{Points: outlinePoints, Length: c.Length})
		times += fmt.Sprint(" adaptive resolution=", c.Resolution)
	}
	key := fmt.Appendf(nil,
		"seed=%d %v viscosity=%v components=%d points=%d length=%v %s "+
			"diffusion_number=%v c=%v z=%v beta=%v alpha=%v max_size=%v",
		seed, c.Flow, c.Viscosity, c.Components, c.Points, c.Length, times,
		c.DiffusionNumber, c.C, c.Z, c.Beta, c.Alpha, c.MaxSize)
	if c.Start != nil {
		key = fmt.Append(key, " start ", c.Start)
	}
	if c.Age != 0 {
		key = fmt.Append(key, " age ", c.Age)
	}
	if c.After != nil {
		key = fmt.Appendf(key, " after %x", c.After.Stream)
	}
	for _, scalar := range c.Scalars {
		var initial any = scalar.Shape
		if scalar.Shape == "" {
			initial = Field{Initial: scalar.Initial}.sample(c.Grid())
		}
		key = fmt.Append(key, " scalar ", scalar.Name, scalar.Schmidt, initial)
		if !scalar.Isolated() {
			key = fmt.Append(key, " ", scalar.Conditions)
		}
		if scalar.IsActive() {
			key = fmt.Append(key, " exponents ", scalar.Exponents)
		}
	}
	return sha256.Sum256(key)
}

// keyedOnEnd is true of the cases that the first release could run. The others are keyed on the
// interval, so that a longer run begins with the realizations of a shorter one.
func (c Case) keyedOnEnd() bool {
	isNew := func(s Scalar) bool { return s.Shape != "" || !s.Isolated() }
	return c.IsOfFirstRelease() && !slices.ContainsFunc(c.Scalars, isNew)
}

// IsOfFirstRelease reports whether that release had the case's flow, its start and its engine.
func (c Case) IsOfFirstRelease() bool {
	return c.Traits().KeyedOnEnd && !c.HasOwnStart() && !c.IsAdaptive()
}

// keyedInterval is the interval as the stream knows it, in which 0.3/3 is 0.1.
func (c Case) keyedInterval() float64 {
	if c.keyedOnEnd() {
		return c.Interval()
	}
	return AsTyped(c.Interval())
}

// Branch returns a named sequence that shares no realization with that of any seed.
func (s Stream) Branch(name string) Stream { return sha256.Sum256(append(s[:], name...)) }

// ID is a short name for the stream, to file its data under.
func (s Stream) ID() int64 { return int64(binary.BigEndian.Uint64(s[:]) >> 1) }

// Seed puts a generator at the beginning of one realization.
func (s Stream) Seed(generator *rand.PCG, index int) {
	var message [sha256.Size + 8]byte
	copy(message[:], s[:])
	binary.LittleEndian.PutUint64(message[sha256.Size:], uint64(index))
	key := sha256.Sum256(message[:])
	generator.Seed(binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:]))
}
