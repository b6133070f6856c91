package parallel

import (
	"bytes"
	"encoding/gob"
	"slices"
	"unsafe"

	"eddyline/internal/failure"

	mpi "github.com/sbromberger/gompi"
)

// Group is ranks that act together: each method and function here must be called by all of them.
type Group struct {
	comm       *mpi.Communicator // nil for a rank alone
	rank, size int
}

// Alone returns the group of this rank by itself.
func Alone() Group { return Group{size: 1} }

func newGroup(worldRanks []int) Group {
	comm := mpi.NewCommunicator(worldRanks)
	return Group{comm, comm.Rank(), comm.Size()}
}

// Rank is this process's number in the group, from 0.
func (g Group) Rank() int { return g.rank }

// Size is the number of ranks.
func (g Group) Size() int { return g.size }

// Leads reports whether this is rank 0.
func (g Group) Leads() bool { return g.rank == 0 }

// SumInt64 sets dst to the sum of all ranks' values, which must not be empty.
func (g Group) SumInt64(dst, values []int64) {
	if g.size == 1 {
		copy(dst, values)
		return
	}
	must(g.comm.AllreduceInt64s(dst[:len(values)], values, mpi.OpSum, 0))
}

// SumFloat32 sets dst to the sum of all ranks' values, which must not be empty.
func (g Group) SumFloat32(dst, values []float32) {
	if g.size == 1 {
		copy(dst, values)
		return
	}
	must(g.comm.AllreduceFloat32s(dst[:len(values)], values, mpi.OpSum, 0))
}

// must is for errors that only a mistake in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Collect returns every rank's values, one rank after another. All give equally many.
func (g Group) Collect(values ...int64) []int64 {
	own, all := make([]int64, g.size*len(values)), make([]int64, g.size*len(values))
	copy(own[g.rank*len(values):], values)
	g.SumInt64(all, own)
	return all
}

// Any reports whether any rank says yes.
func (g Group) Any(yes bool) bool { return slices.Max(g.Collect(Count(yes))) > 0 }

// Count is 1 for yes and 0 for no, so that answers can travel as numbers.
func Count(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

// spread gives every rank the bytes of one. They travel as words, because gompi's BcastBytes
// overruns its buffer.
func (g Group) spread(message []byte, from int) []byte {
	length := []int64{int64(len(message))}
	g.comm.BcastInt64s(length, from)
	words := make([]int64, length[0]/8+1)
	received := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), length[0])
	copy(received, message)
	g.comm.BcastInt64s(words, from)
	return received
}

func encode(value any) []byte {
	var buffer bytes.Buffer
	must(gob.NewEncoder(&buffer).Encode(value))
	return buffer.Bytes()
}

func decode[T any](message []byte) (value T) {
	must(gob.NewDecoder(bytes.NewReader(message)).Decode(&value))
	return value
}

// FromLeader calls work on rank 0 alone, and returns its result and error on all ranks. The
// result travels by encoding/gob.
func FromLeader[T any](g Group, work func() (T, error)) (value T, err error) {
	if g.Leads() {
		value, err = work()
	}
	if err = g.Agree(err); err != nil || g.size == 1 {
		return value, err
	}
	if g.Leads() {
		g.spread(encode(&value), 0)
		return value, nil
	}
	return decode[T](g.spread(nil, 0)), nil
}

// OnLeader calls work on rank 0 alone, and returns its error on all ranks.
func (g Group) OnLeader(work func() error) (err error) {
	if g.Leads() {
		err = work()
	}
	return g.Agree(err)
}

// Gather returns all ranks' items, in the order of the ranks, on rank 0.
func Gather[T any](g Group, items []T) []T {
	if !g.Leads() {
		g.comm.SendBytes(encode(&items), 0, gatherTag)
		return nil
	}
	for rank := 1; rank < g.size; rank++ {
		message, _ := g.comm.RecvBytes(rank, gatherTag)
		items = append(items, decode[[]T](message)...)
	}
	return items
}

// The tags of point-to-point messages.
const (
	gatherTag = iota + 1
	requestTag
	replyTag
)

// Agree returns nil if no rank has an error, and otherwise the same error on all: of those with
// the lowest exit code, the first rank's.
func (g Group) Agree(err error) error {
	if g.size == 1 {
		return err
	}
	codes := g.Collect(int64(failure.ExitCode(err)))
	failed := slices.DeleteFunc(slices.Clone(codes), func(code int64) bool { return code == 0 })
	if len(failed) == 0 {
		return nil
	}
	var message []byte
	if err != nil {
		message = []byte(err.Error())
	}
	code := slices.Min(failed)
	message = g.spread(message, slices.Index(codes, code))
	return failure.Error{Code: int(code), Message: string(message)}
}
