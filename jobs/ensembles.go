package jobs

import (
	"cmp"
	"errors"
	"fmt"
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

// production is one rank's part in computing ensembles into a dataset.
type production struct {
	Session
	team    *parallel.Team
	store   dataset.Dataset
	catalog dataset.Catalog
	report  func(fractionOfCase float64)

	crew      crew
	pacer     *pacer
	shard     *dataset.ShardWriter // nil until a realization is kept
	shardTime time.Time
	total     []int64 // the team's sums, which writer may still be storing
	writer    errgroup.Group
	err       error // this rank's first
	timing    Timing
}

// produce brings the store up to count ensembles. Teams take them in order, so the costliest
// should come first.
func (s Session) produce(stage string, store dataset.Dataset, catalog dataset.Catalog, count int, at func(int) ensemble) (Timing, error) {
	p := &production{Session: s, team: s.World.NewTeam(count), store: store, catalog: catalog}
	p.crew.members = make([]member, s.World.Threads)
	p.pacer = newPacer(p.team.Collect(int64(s.World.Threads)))
	p.report = func(fraction float64) {
		done := max(0, p.team.Taken()-p.team.Teams)
		s.Progress.Update(stage, min(0.99, (float64(done)+fraction)/float64(count)), fmt.Sprintf("%d of %d cases", done, count))
	}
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
	todo := spans(header.Realizations, e.realizations, p.catalog.Missing(e.stream.ID(), e.keep))
	if len(todo) > 0 && !p.team.Leads() {
		p.crew.begin(e)
	}
	p.pacer.restart()
	saved, lastSave, took := header.Realizations, time.Now(), time.Duration(0)
	for {
		meeting := p.meet(took, time.Since(lastSave) >= p.Checkpoint)
		if meeting.failed {
			return true
		}
		header.Seconds += meeting.seconds
		if header.Realizations > saved && (meeting.halt || meeting.due || len(todo) == 0) {
			p.save(e, header)
			saved, lastSave = header.Realizations, time.Now()
		}
		if meeting.halt || len(todo) == 0 {
			return meeting.halt
		}

		own, end := p.pacer.next(todo[0], p.team.Rank())
		took = p.round(e, own)
		if own.sum {
			header.Realizations = end
		}
		if todo[0].from = end; end == todo[0].to {
			todo = todo[1:]
		}
		p.report(float64(end) / float64(e.realizations))
	}
}

// resume is the leader's start on an ensemble: its own sums begin as those on file.
func (p *production) resume(e ensemble) (dataset.Header, error) {
	defer spend(&p.timing.IO)()
	id := e.stream.ID()
	header, err := p.store.ReadSums(id, nil)
	if err == nil && header.Realizations >= e.realizations && p.catalog.Missing(id, e.keep) == nil {
		return header, nil
	}
	if p.crew.begin(e); err == nil {
		header, err = p.store.ReadSums(id, p.crew.members[0].sums.Values)
	}
	if errors.Is(err, dataset.ErrDamaged) {
		p.Progress.Note(fmt.Sprintf("%v; remaking it", err))
		p.crew.begin(e)
		return dataset.Header{}, removeFiles(p.store.SumsPath(id))
	}
	return header, err
}

// meeting is what the ranks of a team learn of each other between rounds.
type meeting struct {
	halt, failed bool
	due          bool    // a checkpoint is
	seconds      float64 // of all cores, in the last round
}

// meet ends a round, which took this rank so long.
func (p *production) meet(took time.Duration, due bool) meeting {
	defer spend(&p.timing.Communication)()
	count := map[bool]int64{true: 1}
	halt, all := p.team.Meet(p.err != nil || p.Stop.Load(), count[p.err != nil], count[due], int64(took), int64(p.crew.takeBusyTime()))
	p.pacer.learn(all[2])
	return meeting{halt, sum(all[0]) > 0, sum(all[1]) > 0, time.Duration(sum(all[3])).Seconds()}
}

// round computes this rank's part of a round, and returns the time that it took.
func (p *production) round(e ensemble, own span) time.Duration {
	count := own.to - own.from
	if p.shard != nil && time.Since(p.shardTime) >= p.Checkpoint {
		p.sealShard()
	}
	if count == 0 || p.err != nil {
		return 0
	}
	firstRow := 0
	if own.keep {
		if p.shard == nil {
			p.shard, p.shardTime = p.store.CreateShard(), time.Now()
		}
		firstRow = p.shard.Reserve(e.stream.ID(), own.from, count)
	}
	start := time.Now()
	writing, err := p.crew.realize(e, own, p.store.Grid, func(offset int, r *dataset.Realization) error { return p.shard.Write(firstRow+offset, r) })
	took := time.Since(start)
	p.err = err
	p.timing.IO += writing.Seconds()
	p.timing.Compute += (took - writing).Seconds()
	return took
}

// save sums the team's statistics, and lets the leader store them while the work goes on.
func (p *production) save(e ensemble, header dataset.Header) {
	p.awaitWriter()
	defer spend(&p.timing.Communication)()
	own := p.crew.gatherSums()
	if p.total == nil {
		p.total = make([]int64, len(own))
	}
	if p.team.SumInt64(p.total, own); p.team.Leads() {
		p.writer.Go(func() error { return p.store.WriteSums(e.stream.ID(), header, p.total) })
	}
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
