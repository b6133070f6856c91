package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	mpi "github.com/sbromberger/gompi"
)

// casesPerTeam weighs two costs. A large team spends time summing each case's statistics, and
// many small teams finish at different times.
const casesPerTeam = 8

// Team is the ranks that work on one case at a time. Teams take cases from a counter on rank 0
// of the world, so that fast teams take more.
type Team struct {
	Group
	Teams int // in the world

	world   Group
	cases   int64
	taken   atomic.Int64 // these two live on rank 0 of the world
	halted  atomic.Bool
	serving sync.WaitGroup
	closed  atomic.Bool
}

// What a team's leader may ask of the counter.
const (
	takeCase = iota
	askIfHalted
	haltAll
)

// NewTeam divides the world for that many cases. All ranks must call it, and later [Team.Close].
func (w *World) NewTeam(cases int) *Team {
	t := &Team{Group: w.Group, Teams: min(max(1, cases/casesPerTeam), w.size), world: w.Group, cases: int64(cases)}
	if t.Teams == 1 {
		return t
	}
	var members []int // neighbours, which are likely to share a node
	for rank := range w.size {
		if rank*t.Teams/w.size == w.rank*t.Teams/w.size {
			members = append(members, rank)
		}
	}
	t.Group = newGroup(members)
	if w.Leads() {
		t.serving.Go(t.serve)
	}
	return t
}

// serve answers the other teams while rank 0 computes. It polls, as a blocking receive would spin.
func (t *Team) serve() {
	runtime.LockOSThread()
	for !t.closed.Load() {
		waiting, status := t.world.comm.Iprobe(mpi.AnySource, requestTag)
		if !waiting {
			time.Sleep(time.Millisecond)
			continue
		}
		request, _ := t.world.comm.RecvInt64(status.GetSource(), requestTag)
		t.world.comm.SendInt64(t.answer(request), status.GetSource(), replyTag)
	}
}

// answer is −1 once the work is halted. Otherwise it is the next case, or 0 if none was asked for.
func (t *Team) answer(request int64) int64 {
	if request == haltAll {
		t.halted.Store(true)
	}
	if t.halted.Load() {
		return -1
	} else if request == takeCase {
		return t.taken.Add(1) - 1
	}
	return 0
}

func (t *Team) ask(request int64) int64 {
	if t.world.Leads() {
		return t.answer(request)
	}
	t.world.comm.SendInt64(request, 0, requestTag)
	reply, _ := t.world.comm.RecvInt64(0, replyTag)
	return reply
}

// Next returns the team's next case, unless none is left or the work is halted.
func (t *Team) Next() (index int, ok bool) {
	next := []int64{0}
	if t.Leads() {
		next[0] = t.ask(takeCase)
	}
	if t.size > 1 {
		t.comm.BcastInt64s(next, 0)
	}
	return int(next[0]), next[0] >= 0 && next[0] < t.cases
}

// Meet is where the ranks of a team agree whether to go on. If any rank wishes to halt, every
// team does at its next meeting. Meet also collects some numbers from each rank, as [number][rank].
func (t *Team) Meet(wishToHalt bool, numbers ...int64) (halt bool, collected [][]int64) {
	wish := Count(wishToHalt || t.Leads() && t.ask(askIfHalted) < 0)
	collected = make([][]int64, 1+len(numbers))
	for i, value := range t.Collect(append([]int64{wish}, numbers...)...) {
		collected[i%len(collected)] = append(collected[i%len(collected)], value)
	}
	halt = slices.Max(collected[0]) > 0
	if halt && t.Leads() {
		t.ask(haltAll)
	}
	return halt, collected[1:]
}

// Taken is the number of cases handed out so far. Only rank 0 of the world knows it.
func (t *Team) Taken() int { return int(min(t.taken.Load(), t.cases)) }

// Close waits for all teams, and returns the error that they [Group.Agree] on.
func (t *Team) Close(err error) error {
	err = t.world.Agree(err)
	t.closed.Store(true)
	t.serving.Wait()
	return err
}
