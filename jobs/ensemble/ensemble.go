// Package ensemble holds the one loop that computes ensembles, on any number of ranks and threads.
// Simulations, references, pilots and predictions all go through it.
//
// Ranks form teams, which take one case at a time. A team works in short rounds, and meets between
// them to pass on stops and failures, and to store its sums when a checkpoint is due.
package ensemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"eddyline/internal/failure"
	"eddyline/io/dataset"
	"eddyline/jobs/session"
	"eddyline/parallel"
	"eddyline/solver"
	"eddyline/solver/statistics"
)

// Ensemble is what is wanted of one case.
type Ensemble struct {
	Plan         *solver.Plan
	Stream       solver.Stream
	ID           int64 // that it is filed under
	Realizations int
	Keep         int               // of those, the first so many are stored whole
	Regrid       statistics.Regrid // of those that are kept
	// Advancer, if not nil, gives each thread what it is to use in place of Euler's steps.
	Advancer func(thread int) solver.Advancer
}

// Of is so many realizations of a stream, none of them kept.
func Of(plan *solver.Plan, stream solver.Stream, realizations int) Ensemble {
	return Ensemble{Plan: plan, Stream: stream, ID: stream.ID(), Realizations: realizations}
}

// Request asks for Count ensembles. Teams take them in order, so the costliest should come first.
type Request struct {
	Stage string // for the progress shown
	Count int
	At    func(i int) Ensemble

	Store  Store
	Stock  Stock
	Shards dataset.Dataset // where kept realizations go
}

// Stock is what a store has at the start.
type Stock struct {
	Sums      dataset.Inventory
	Kept      dataset.Catalog
	Protected []int // sums over these numbers of realizations are no mere checkpoints, and stay
}

// production is one rank's part in serving a request.
type production struct {
	session.Session
	Request
	team    *parallel.Team
	workers workers
	pacer   *pacer

	shard     *dataset.ShardWriter // nil until a realization is kept
	shardTime time.Time
	total     []int64 // the team's sums, which writer may still be storing
	writer    errgroup.Group
	err       error // this rank's first
	timing    session.Timing
}

// work is an ensemble in progress.
type work struct {
	Ensemble
	header   dataset.Header // of the sums so far
	saved    int            // the realizations in the sums on file
	lastSave time.Time
	overdue  bool // stored flights have landed, whose files the next checkpoint frees
}

// Produce computes what the store lacks. All ranks must call it, and all get the same error.
func Produce(ctx context.Context, s session.Session, request Request) (session.Timing, error) {
	p := &production{Session: s, Request: request, team: s.World.NewTeam(request.Count)}
	p.workers = make(workers, s.World.Threads)
	p.pacer = newPacer(p.team.Collect(int64(s.World.Threads)))
	p.report(0)

	halted := false
	for !halted {
		index, ok := p.team.Next()
		if !ok {
			break
		}
		halted = p.complete(ctx, request.At(index))
	}
	p.sealShard()
	p.awaitWriter()
	if p.err == nil && (halted || s.World.Leads() && p.team.Taken() < request.Count) {
		p.err = failure.ErrStopped // a real failure on another rank takes precedence
	}

	stopClock := session.Spend(&p.timing.Communication)
	err := p.team.Close(p.err)
	stopClock()
	if err == nil {
		s.Progress.Update(p.Stage, 1, fmt.Sprintf("%d of %d cases", p.Count, p.Count))
	}
	return p.timing, err
}

// report shows the cases that are done, and a fraction of the present one.
func (p *production) report(fraction float64) {
	done := max(0, p.team.Taken()-p.team.Teams)
	share := (float64(done) + fraction) / float64(p.Count)
	p.Progress.Update(p.Stage, min(0.99, share), fmt.Sprintf("%d of %d cases", done, p.Count))
}

// complete computes what an ensemble lacks. It reports whether the work was halted.
func (p *production) complete(ctx context.Context, e Ensemble) (halted bool) {
	header, err := parallel.FromLeader(p.team.Group, func() (dataset.Header, error) { return p.resume(e) })
	p.err = cmp.Or(p.err, err)
	todo := spans(header.Realizations, e.Realizations, p.Stock.Kept.Missing(e.ID, e.Keep))
	if len(todo) > 0 && !p.team.Leads() {
		p.workers.begin(e, roundingOf(header))
	}
	p.pacer.restart()
	w := &work{Ensemble: e, header: header, saved: header.Realizations, lastSave: time.Now()}

	var took time.Duration
	for {
		meeting := p.meet(ctx, w, took)
		if meeting.failed {
			return true
		}
		p.pacer.learn(meeting.took)
		if meeting.halt || meeting.due || len(todo) == 0 {
			p.save(w)
		}
		if meeting.halt || len(todo) == 0 {
			return meeting.halt
		}

		own, end := p.pacer.next(todo[0], p.team.Rank())
		if p.pacer.oneEach() {
			took, halted = p.flownRound(ctx, w, own, end)
		} else {
			took = p.round(w, own, p.workers.realize)
		}
		if halted {
			return true
		}
		if own.sum {
			w.header.Realizations = end
		}
		todo[0].from = end
		if end == todo[0].to {
			todo = todo[1:]
		}
		p.report(float64(end) / float64(e.Realizations))
	}
}

// resume is the leader's start on an ensemble: its own sums begin as the best in the store.
func (p *production) resume(e Ensemble) (dataset.Header, error) {
	defer session.Spend(&p.timing.IO)()
	count := p.Stock.Sums.Best(e.ID, e.Realizations)
	if count == e.Realizations && p.Stock.Kept.Missing(e.ID, e.Keep) == nil {
		header, err := ReadSums(p.Store, e.Plan, e.ID, count, nil)
		if err == nil {
			return header, nil
		}
	}
	empty := EmptyHeader(e.Plan)
	p.workers.begin(e, roundingOf(empty))
	if count == 0 {
		return empty, nil
	}
	header, err := ReadSums(p.Store, e.Plan, e.ID, count, p.workers[0].sums)
	path := p.Store.SumsPath(e.ID, count)
	switch {
	case err == nil:
		p.workers.setRounding(roundingOf(header))
		return header, nil
	case errors.Is(err, ErrCoarse):
		p.Progress.Note(fmt.Sprintf("%s %v, and is computed anew", path, ErrCoarse))
		err = nil
	case errors.Is(err, fs.ErrNotExist): // another job has overtaken it
		err = nil
	}
	p.workers.begin(e, roundingOf(empty))
	return empty, p.SetAsideAndGoOn(path, err)
}

// meeting is what the ranks of a team learn of each other between rounds.
type meeting struct {
	halt, failed bool
	due          bool    // a checkpoint is
	took         []int64 // each rank's nanoseconds in the last round
}

// meet ends a round, which took this rank so long.
func (p *production) meet(ctx context.Context, w *work, took time.Duration) meeting {
	defer session.Spend(&p.timing.Communication)()
	failed := p.err != nil
	due := w.overdue || time.Since(w.lastSave) >= p.Checkpoint
	busy := p.workers.takeBusyTime()
	halt, all := p.team.Meet(failed || ctx.Err() != nil,
		parallel.Count(failed), parallel.Count(due), int64(took), int64(busy))
	w.header.Seconds += time.Duration(sum(all[3])).Seconds()
	return meeting{halt: halt, failed: sum(all[0]) > 0, due: sum(all[1]) > 0, took: all[2]}
}

// round has the workers compute this rank's part of a round, and returns the time that it took.
func (p *production) round(w *work, own span, compute func(Ensemble, span, keeper) error) time.Duration {
	if p.shard != nil && time.Since(p.shardTime) >= p.Checkpoint {
		p.sealShard()
	}
	if own.from == own.to || p.err != nil {
		return 0
	}
	firstRow := 0
	if own.kept() > 0 {
		if p.shard == nil {
			p.shard, p.shardTime = p.Shards.CreateShard(), time.Now()
		}
		firstRow = p.shard.Reserve(w.ID, own.from, own.kept())
	}
	write := func(offset int, r *dataset.Realization) error { return p.shard.Write(firstRow+offset, r) }

	start := time.Now()
	p.err = compute(w.Ensemble, own, keeper{grid: p.Shards.Grid, write: write})
	took, writing := time.Since(start), p.workers.takeWritingTime()
	p.timing.IO += writing.Seconds()
	p.timing.Compute += (took - writing).Seconds()
	return took
}

// save sums the team's statistics, and lets the leader store them while the work goes on.
func (p *production) save(w *work) {
	header, before, id := w.header, w.saved, w.ID
	w.saved, w.lastSave, w.overdue = header.Realizations, time.Now(), false
	if header.Realizations == before {
		return
	}
	p.awaitWriter()
	defer session.Spend(&p.timing.Communication)()
	own := p.workers.gatherSums()
	p.total = slices.Grow(p.total[:0], len(own))[:len(own)]
	p.team.SumInt64(p.total, own)
	if !p.team.Leads() {
		return
	}
	p.writer.Go(func() error {
		if err := p.Store.WriteSums(id, header, p.total); err != nil {
			return err
		}
		if before > 0 && !slices.Contains(p.Stock.Protected, before) {
			if err := p.Store.RemoveSums(id, before); err != nil {
				return err
			}
		}
		return p.Store.RemoveFlights([]int64{id}, header.Realizations)
	})
}

func (p *production) awaitWriter() {
	defer session.Spend(&p.timing.IO)()
	p.err = cmp.Or(p.err, p.writer.Wait())
}

func (p *production) sealShard() {
	defer session.Spend(&p.timing.IO)()
	if p.shard != nil {
		p.err = cmp.Or(p.err, p.shard.Close())
		p.shard = nil
	}
}
