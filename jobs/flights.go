package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// A round with one realization a thread may last for hours, so its realizations are flown: the
// team goes on meeting while they run, and stores them at every checkpoint and at a stop. They
// enter the sums only when all of the round's are done.

// flownRound computes this rank's part of the round that ends at end. It returns the time that its
// longest realization took, in earlier jobs too, and whether the work was halted.
func (p *production) flownRound(w *work, own span, end int) (took time.Duration, halted bool) {
	flying := p.crew.members[:own.to-own.from]
	stored := p.takeOff(w, own, flying)
	for {
		ownLeft := p.fly(flying)
		stopClock := spend(&p.timing.Communication)
		left := sum(p.team.Collect(ownLeft))
		stopClock()
		if left == 0 {
			break
		}
		meeting := p.meet(w, 0)
		if meeting.failed {
			return 0, true
		}
		if meeting.halt || meeting.due {
			p.save(w)
			p.storeFlights(w, own, flying)
			stored = true
		}
		if meeting.halt {
			return 0, true
		}
		p.report((float64(end) - float64(left)/float64(w.plan.TotalSteps())) / float64(w.realizations))
	}

	took = p.round(w, own, p.crew.land)
	for _, m := range flying {
		took = max(took, m.flown)
	}
	if stored {
		p.sealShard()
		w.overdue = true
	}
	return took, false
}

// takeOff gives each member its realization, from where it was stored. It reports whether any was.
func (p *production) takeOff(w *work, own span, flying []member) (stored bool) {
	defer spend(&p.timing.IO)()
	for i := range flying {
		m, index := &flying[i], own.from+i
		m.flight, m.flown = m.runner.NewFlight(w.stream, index, m.flight), 0
		err := m.restore(p.store, w.stream.ID(), index)
		stored = stored || err == nil
		if !errors.Is(err, fs.ErrNotExist) {
			p.err = cmp.Or(p.err, p.setAsideAndGoOn(p.store.FlightPath(w.stream.ID(), index), err))
		}
	}
	return stored
}

func (m *member) restore(store dataset.Dataset, id int64, index int) error {
	f, err := store.ReadFlight(id, index)
	if err != nil {
		return err
	}
	state := solver.FlightState{Step: f.Step, Generator: f.Generator, Log: convertEddies[solver.Eddy](nil, f.Log), Lines: f.Lines}
	if err := m.flight.Restore(state); err != nil {
		return fmt.Errorf("%s %w: %w", store.FlightPath(id, index), dataset.ErrDamaged, err)
	}
	m.flown = time.Duration(f.Seconds * float64(time.Second))
	return nil
}

// fly advances the flights for up to a round's time, and returns the steps that they have left.
func (p *production) fly(flying []member) (left int64) {
	defer spend(&p.timing.Compute)()
	start := time.Now()
	goOn := func() bool { return time.Since(start) < roundTime && !p.Stop.Load() }
	_ = threads.Each(len(flying), len(flying), func(_, i int) error { // which cannot fail
		began := time.Now()
		flying[i].flight.Fly(goOn)
		flying[i].flown += time.Since(began)
		return nil
	})
	for _, m := range flying {
		left += int64(m.flight.StepsLeft())
	}
	return left
}

func (p *production) storeFlights(w *work, own span, flying []member) {
	defer spend(&p.timing.IO)()
	p.err = cmp.Or(p.err, threads.Each(len(flying), len(flying), func(_, i int) error {
		state := flying[i].flight.State()
		return p.store.WriteFlight(w.stream.ID(), own.from+i, dataset.Flight{
			Step: state.Step, Seconds: flying[i].flown.Seconds(), Generator: state.Generator,
			Log: convertEddies[dataset.Eddy](nil, state.Log), Lines: state.Lines,
		})
	}))
}
