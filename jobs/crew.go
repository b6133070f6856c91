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

	flight *solver.Flight
	flown  time.Duration // by the flight
}

// keeper takes the realizations that are to be kept, each with its offset in its span.
type keeper struct {
	grid  dataset.Grid
	write func(offset int, r *dataset.Realization) error
}

// begin starts a case with empty sums.
func (c *crew) begin(e ensemble, rounding solver.Rounding) {
	threads.Split(len(c.members), len(c.members), func(thread, _, _ int) {
		m := &c.members[thread]
		m.runner, m.sums = e.newRunner(), e.plan.NewSums(m.sums) // made on its own core, it shares no cache line
	})
	c.setRounding(rounding)
}

func (c *crew) setRounding(rounding solver.Rounding) {
	for _, m := range c.members {
		m.sums.Rounding = rounding
	}
}

func (e ensemble) newRunner() *solver.Runner {
	if e.advancer != nil {
		return e.plan.NewRunner(e.advancer())
	}
	return e.plan.NewRunner(e.plan.Euler())
}

// realize computes a span. It returns the time that a thread spent on writing, on average.
func (c *crew) realize(e ensemble, s span, keep keeper) (time.Duration, error) {
	err := threads.Each(s.to-s.from, len(c.members), func(thread, offset int) error {
		m := &c.members[thread]
		run := func(observe solver.Observer) []solver.Eddy { return m.runner.Realize(e.stream, s.from+offset, observe) }
		return m.gather(run, s, offset, keep)
	})
	return c.takeWritingTime(), err
}

// land is realize for a span whose realizations the first members have flown.
func (c *crew) land(_ ensemble, s span, keep keeper) (time.Duration, error) {
	err := threads.Each(s.to-s.from, len(c.members), func(_, offset int) error {
		m := &c.members[offset]
		if s.sum {
			m.busy += m.flown
		}
		return m.gather(m.flight.Land, s, offset, keep)
	})
	return c.takeWritingTime(), err
}

// gather sums and keeps, as its span says, the realization that run shows.
func (m *member) gather(run func(solver.Observer) []solver.Eddy, s span, offset int, keep keeper) error {
	start, isKept := time.Now(), offset < s.kept()
	if isKept && m.kept == nil {
		m.kept = keep.grid.NewRealization()
	}
	log := run(func(snapshot int, line *solver.Line) {
		if s.sum {
			m.sums.Observe(snapshot, line)
		}
		if isKept {
			keepSnapshot(m.kept, snapshot, line)
		}
	})
	if s.sum {
		m.sums.Finish(log)
		m.busy += time.Since(start)
	}
	if !isKept {
		return nil
	}
	defer func(start time.Time) { m.writing += time.Since(start) }(time.Now())
	m.kept.Eddies = convertEddies(m.kept.Eddies, log)
	return keep.write(offset, m.kept)
}

func keepSnapshot(r *dataset.Realization, snapshot int, line *solver.Line) {
	for field, profile := range line.Fields {
		line.Float32(r.Fields[field][snapshot*len(profile):], field)
	}
}

func (c *crew) takeWritingTime() (writing time.Duration) {
	for i := range c.members {
		writing, c.members[i].writing = writing+c.members[i].writing, 0
	}
	return writing / time.Duration(len(c.members))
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
