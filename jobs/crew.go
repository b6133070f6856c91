package jobs

import (
	"time"

	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// crew is a rank's threads at work on one case.
type crew struct{ members []member }

type member struct {
	runner        *solver.Runner
	sums          *solver.Sums
	kept          *dataset.Realization
	busy, writing time.Duration
}

// begin starts a case with empty sums.
func (c *crew) begin(e ensemble) {
	threads.Split(len(c.members), len(c.members), func(thread, _, _ int) {
		m := &c.members[thread]
		m.runner, m.sums = nil, e.plan.NewSums(m.sums)
	})
}

func (e ensemble) newRunner() *solver.Runner {
	if e.advancer != nil {
		return e.plan.NewRunner(e.advancer())
	}
	return e.plan.NewRunner(e.plan.Euler())
}

// realize computes a span, and gives keep each realization to be kept, with its offset in the
// span. It returns the time that a thread spent in keep, on average.
func (c *crew) realize(e ensemble, s span, grid dataset.Grid, keep func(int, *dataset.Realization) error) (writing time.Duration, err error) {
	err = threads.Each(s.to-s.from, len(c.members), func(thread, offset int) error {
		m, start := &c.members[thread], time.Now()
		if m.runner == nil { // made on the core that will use it, it shares no cache line with another's
			m.runner = e.newRunner()
		}
		if s.keep && m.kept == nil {
			m.kept = grid.NewRealization()
		}
		log := m.runner.Realize(e.stream, s.from+offset, func(snapshot int, line *solver.Line) {
			if s.sum {
				m.sums.Observe(snapshot, line)
			}
			if s.keep {
				keepSnapshot(m.kept, snapshot, line)
			}
		})
		if s.sum {
			m.sums.Finish(log)
			m.busy += time.Since(start)
		}
		if !s.keep {
			return nil
		}
		defer func(start time.Time) { m.writing += time.Since(start) }(time.Now())
		m.kept.Eddies = convertEddies(m.kept.Eddies, log)
		return keep(offset, m.kept)
	})
	for i := range c.members {
		writing, c.members[i].writing = writing+c.members[i].writing, 0
	}
	return writing / time.Duration(len(c.members)), err
}

func keepSnapshot(r *dataset.Realization, snapshot int, line *solver.Line) {
	for field, profile := range line.Fields {
		line.Float32(r.Fields[field][snapshot*len(profile):], field)
	}
}

// takeBusyTime returns the core time of the realizations summed since it was last called.
func (c *crew) takeBusyTime() (busy time.Duration) {
	for i := range c.members {
		busy, c.members[i].busy = busy+c.members[i].busy, 0
	}
	return busy
}

// gatherSums returns this rank's sums over the whole case so far.
func (c *crew) gatherSums() []int64 {
	var others []*solver.Sums
	for _, m := range c.members[1:] {
		others = append(others, m.sums)
	}
	if others != nil {
		c.members[0].sums.Absorb(others...)
	}
	return c.members[0].sums.Values
}
