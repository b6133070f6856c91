package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"eddyline/io/dataset"
	"eddyline/parallel"
	"eddyline/solver"
)

// ensemble is what is wanted of one case.
type ensemble struct {
	plan         *solver.Plan
	stream       solver.Stream
	realizations int
	keep         int
	advancer     func() solver.Advancer // called once for each thread; nil for Euler
}

// stock is what a store has when a production begins.
type stock struct {
	Sums      dataset.Inventory
	Kept      dataset.Catalog
	Protected []int // sums over these numbers of realizations are no mere checkpoints, and stay
}

// production is one rank's part in computing ensembles into a dataset.
type production struct {
	Session
	team   *parallel.Team
	store  dataset.Dataset
	stock  stock
	report func(fractionOfCase float64)

	crew      crew
	pacer     *pacer
	shard     *dataset.ShardWriter // nil until a realization is kept
	shardTime time.Time
	total     []int64 // the team's sums, which writer may still be storing
	writer    errgroup.Group
	err       error // this rank's first
	timing    Timing
}

// work is an ensemble in progress.
type work struct {
	ensemble
	header   dataset.Header // of the sums so far
	saved    int            // the realizations in the sums on file
	lastSave time.Time
	overdue  bool // stored flights have landed, whose files the next checkpoint frees
}

// produce brings the store up to count ensembles. Teams take them in order, so the costliest
// should come first.
func (s Session) produce(stage string, store dataset.Dataset, have stock, count int, at func(int) ensemble) (Timing, error) {
	p := &production{Session: s, team: s.World.NewTeam(count), store: store, stock: have}
	p.crew.members = make([]member, s.World.Threads)
	p.pacer = newPacer(p.team.Collect(int64(s.World.Threads)))
	p.report = func(fraction float64) {
		done := max(0, p.team.Taken()-p.team.Teams)
		s.Progress.Update(stage, min(0.99, (float64(done)+fraction)/float64(count)), fmt.Sprintf("%d of %d cases", done, count))
	}
	p.report(0)
	halted := false
	for index, ok := p.team.Next(); ok && !halted; {
		if halted = p.complete(at(index)); !halted {
			index, ok = p.team.Next()
		}
	}
	p.sealShard()
	p.awaitWriter()
	if p.err == nil && (halted || s.World.Leads() && p.team.Taken() < count) {
		p.err = ErrStopped // a real failure on another rank takes precedence
	}
	stopClock := spend(&p.timing.Communication)
	err := p.team.Close(p.err)
	if stopClock(); err == nil {
		s.Progress.Update(stage, 1, fmt.Sprintf("%d of %d cases", count, count))
	}
	return p.timing, err
}

// complete computes what an ensemble lacks, in short rounds between which the team meets. It
// reports whether the work was halted.
func (p *production) complete(e ensemble) (halted bool) {
	header, err := parallel.FromLeader(p.team.Group, func() (dataset.Header, error) { return p.resume(e) })
	p.err = cmp.Or(p.err, err)
	todo := spans(header.Realizations, e.realizations, p.stock.Kept.Missing(e.stream.ID(), e.keep))
	if len(todo) > 0 && !p.team.Leads() {
		p.crew.begin(e, roundingOf(header))
	}
	p.pacer.restart()
	w := &work{ensemble: e, header: header, saved: header.Realizations, lastSave: time.Now()}
	var took time.Duration
	for {
		meeting := p.meet(w, took)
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
		if !p.pacer.oneEach() {
			took = p.round(w, own, p.crew.realize)
		} else if took, halted = p.flownRound(w, own, end); halted {
			return true
		}
		if own.sum {
			w.header.Realizations = end
		}
		if todo[0].from = end; end == todo[0].to {
			todo = todo[1:]
		}
		p.report(float64(end) / float64(e.realizations))
	}
}

// resume is the leader's start on an ensemble: its own sums begin as the best on file.
func (p *production) resume(e ensemble) (dataset.Header, error) {
	defer spend(&p.timing.IO)()
	id := e.stream.ID()
	count := p.stock.Sums.Best(id, e.realizations)
	if count == e.realizations && p.stock.Kept.Missing(id, e.keep) == nil {
		header, err := readSums(p.store, e.plan, id, count, nil)
		if err == nil {
			return header, nil
		}
	}
	empty := emptyHeader(e.plan)
	p.crew.begin(e, roundingOf(empty))
	if count == 0 {
		return empty, nil
	}
	header, err := readSums(p.store, e.plan, id, count, p.crew.members[0].sums)
	switch {
	case err == nil:
		p.crew.setRounding(roundingOf(header))
		return header, nil
	case errors.Is(err, errCoarse):
		p.Progress.Note(fmt.Sprintf("%s %v, and is computed anew", p.store.SumsPath(id, count), errCoarse))
		err = nil
	case errors.Is(err, fs.ErrNotExist): // another job has overtaken it
		err = nil
	}
	p.crew.begin(e, roundingOf(empty))
	return empty, p.setAsideAndGoOn(p.store.SumsPath(id, count), err)
}

// meeting is what the ranks of a team learn of each other between rounds.
type meeting struct {
	halt, failed bool
	due          bool    // a checkpoint is
	took         []int64 // each rank's nanoseconds in the last round
}

func oneIf(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

// meet ends a round, which took this rank so long.
func (p *production) meet(w *work, took time.Duration) meeting {
	defer spend(&p.timing.Communication)()
	failed, due := p.err != nil, w.overdue || time.Since(w.lastSave) >= p.Checkpoint
	halt, all := p.team.Meet(failed || p.Stop.Load(), oneIf(failed), oneIf(due), int64(took), int64(p.crew.takeBusyTime()))
	w.header.Seconds += time.Duration(sum(all[3])).Seconds()
	return meeting{halt: halt, failed: sum(all[0]) > 0, due: sum(all[1]) > 0, took: all[2]}
}

// round has the crew compute this rank's part of a round, and returns the time that it took.
func (p *production) round(w *work, own span, compute func(ensemble, span, keeper) (time.Duration, error)) time.Duration {
	count := own.to - own.from
	if p.shard != nil && time.Since(p.shardTime) >= p.Checkpoint {
		p.sealShard()
	}
	if count == 0 || p.err != nil {
		return 0
	}
	firstRow := 0
	if own.kept() > 0 {
		if p.shard == nil {
			p.shard, p.shardTime = p.store.CreateShard(), time.Now()
		}
		firstRow = p.shard.Reserve(w.stream.ID(), own.from, own.kept())
	}
	start := time.Now()
	write := func(offset int, r *dataset.Realization) error { return p.shard.Write(firstRow+offset, r) }
	writing, err := compute(w.ensemble, own, keeper{p.store.Grid, write})
	took := time.Since(start)
	p.err = err
	p.timing.IO += writing.Seconds()
	p.timing.Compute += (took - writing).Seconds()
	return took
}

// save sums the team's statistics, and lets the leader store them while the work goes on.
func (p *production) save(w *work) {
	header, before, id := w.header, w.saved, w.stream.ID()
	w.saved, w.lastSave, w.overdue = header.Realizations, time.Now(), false
	if header.Realizations == before {
		return
	}
	p.awaitWriter()
	defer spend(&p.timing.Communication)()
	own := p.crew.gatherSums()
	if p.total == nil {
		p.total = make([]int64, len(own))
	}
	p.team.SumInt64(p.total, own)
	if !p.team.Leads() {
		return
	}
	p.writer.Go(func() error {
		if err := p.store.WriteSums(id, header, p.total); err != nil {
			return err
		}
		if before > 0 && !slices.Contains(p.stock.Protected, before) {
			if err := p.store.RemoveSums(id, before); err != nil {
				return err
			}
		}
		return p.store.RemoveFlights([]int64{id}, header.Realizations)
	})
}

func (p *production) awaitWriter() {
	defer spend(&p.timing.IO)()
	p.err = cmp.Or(p.err, p.writer.Wait())
}

func (p *production) sealShard() {
	defer spend(&p.timing.IO)()
	if p.shard != nil {
		p.err, p.shard = cmp.Or(p.err, p.shard.Close()), nil
	}
}
