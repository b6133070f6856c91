package jobs

import (
	"cmp"
	"errors"
	"fmt"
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

// span is a range of realizations that are all wanted for the same ends.
type span struct {
	from, to  int
	sum, keep bool
}

// spans is what is wanted and absent, given the realizations already summed and the gaps among
// the kept. Resuming, growing and repairing are all this one computation.
func spans(summed, wanted int, gaps [][2]int) (all []span) {
	edges := []int{min(summed, wanted), wanted}
	for _, gap := range gaps {
		edges = append(edges, gap[:]...)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, to := range edges[1:] {
		from := edges[i]
		keep := slices.ContainsFunc(gaps, func(gap [2]int) bool { return gap[0] <= from && from < gap[1] })
		if keep || from >= summed {
			all = append(all, span{from, to, from >= summed, keep})
		}
	}
	return all
}

// Timing is where a rank's time went, in seconds.
type Timing struct{ Compute, Communication, IO float64 }

// spend adds the time until its result is called to an account.
func spend(account *float64) func() {
	start := time.Now()
	return func() { *account += time.Since(start).Seconds() }
}

// production is one rank's part in computing ensembles into a dataset.
type production struct {
	Session
	team    *parallel.Team
	store   dataset.Dataset
	catalog dataset.Catalog
	report  func(fractionOfCase float64)

	crew      crew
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
	quota, saved, lastSave := 2*p.World.Threads, header.Realizations, time.Now()
	for {
		meeting := p.meet(quota, time.Since(lastSave) >= p.Checkpoint)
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

		own, end := todo[0].share(meeting.quotas, p.team.Rank())
		quota = p.round(e, own, quota)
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
	quotas       []int64 // the realizations that each rank would take in the next round
	seconds      float64 // of all cores, in the last round
}

func (p *production) meet(quota int, due bool) meeting {
	defer spend(&p.timing.Communication)()
	count := map[bool]int64{true: 1}
	halt, all := p.team.Meet(p.err != nil || p.Stop.Load(), count[p.err != nil], count[due], int64(quota), int64(p.crew.takeBusyTime()))
	return meeting{halt, sum(all[0]) > 0, sum(all[1]) > 0, all[2], time.Duration(sum(all[3])).Seconds()}
}

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

// share cuts one round from the start of s, and returns a rank's part and the round's end.
func (s span) share(quotas []int64, rank int) (own span, end int) {
	total, before := sum(quotas), sum(quotas[:rank])
	round := min(total, int64(s.to-s.from))
	return span{s.from + int(round*before/total), s.from + int(round*(before+quotas[rank])/total), s.sum, s.keep}, s.from + int(round)
}

// roundTime is short enough to save the work in the second that mpirun leaves after a TERM.
const roundTime = 300 * time.Millisecond

// round computes this rank's part, and returns a quota that will take it about roundTime. Faster
// ranks thus take more, and all arrive at the next meeting together.
func (p *production) round(e ensemble, own span, quota int) int {
	count := own.to - own.from
	if p.shard != nil && time.Since(p.shardTime) >= p.Checkpoint {
		p.sealShard()
	}
	if count == 0 || p.err != nil {
		return quota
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
	return max(p.World.Threads, min(64*quota, int(float64(count)*roundTime.Seconds()/took.Seconds())))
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
