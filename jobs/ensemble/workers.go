package ensemble

import (
	"time"

	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/solver/statistics"
)

// workers is a rank's threads at work on one case.
type workers []worker

type worker struct {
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

// begin starts a case with empty sums. Each worker's memory is made on its own core, so that it
// shares no cache line.
func (all workers) begin(e Ensemble, rounding statistics.Rounding) {
	threads.Split(len(all), len(all), func(thread, _, _ int) {
		var advancer solver.Advancer = e.Plan.Euler()
		if e.Advancer != nil {
			advancer = e.Advancer(thread)
		}
		w := &all[thread]
		w.runner, w.sums = e.Plan.NewRunner(advancer), e.Plan.NewSums(w.sums)
	})
	all.setRounding(rounding)
}

func (all workers) setRounding(rounding statistics.Rounding) {
	for i := range all {
		all[i].sums.Rounding = rounding
	}
}

// realize computes a span.
func (all workers) realize(e Ensemble, s span, keep keeper) error {
	return threads.Each(s.to-s.from, len(all), func(thread, offset int) error {
		w := &all[thread]
		run := func(observe solver.Observer) []solver.Eddy { return w.runner.Realize(e.Stream, s.from+offset, observe) }
		return w.gather(run, e, s, offset, keep)
	})
}

// land is realize for a span whose realizations the first workers have flown.
func (all workers) land(e Ensemble, s span, keep keeper) error {
	return threads.Each(s.to-s.from, len(all), func(_, offset int) error {
		w := &all[offset]
		if s.sum {
			w.busy += w.flown
		}
		return w.gather(w.flight.Land, e, s, offset, keep)
	})
}

// gather sums and keeps, as its span says, the realization that run shows.
func (w *worker) gather(run func(solver.Observer) []solver.Eddy, e Ensemble, s span, offset int, keep keeper) error {
	start := time.Now()
	var record solver.Observer
	if offset < s.kept() {
		if w.kept == nil {
			w.kept = keep.grid.NewRealization()
		}
		record = Keep(w.kept, e.Regrid)
	}
	log := run(func(snapshot int, line *solver.Line) {
		if s.sum {
			w.sums.Observe(snapshot, line)
		}
		if record != nil {
			record(snapshot, line)
		}
	})
	if s.sum {
		w.sums.Finish(log)
		w.busy += time.Since(start)
	}
	if record == nil {
		return nil
	}

	start = time.Now()
	w.kept.Eddies = ConvertEddies(w.kept.Eddies, log)
	err := keep.write(offset, w.kept)
	w.writing += time.Since(start)
	return err
}

// takeWritingTime returns the time that a worker has spent on writing since it was last called, on average.
func (all workers) takeWritingTime() time.Duration {
	var writing time.Duration
	for i := range all {
		writing += all[i].writing
		all[i].writing = 0
	}
	return writing / time.Duration(len(all))
}

// takeBusyTime returns the core time of the realizations summed since it was last called.
func (all workers) takeBusyTime() time.Duration {
	var busy time.Duration
	for i := range all {
		busy += all[i].busy
		all[i].busy = 0
	}
	return busy
}

// gatherSums returns this rank's sums over the whole case so far.
func (all workers) gatherSums() []int64 {
	var others []*solver.Sums
	for i := range all[1:] {
		others = append(others, all[1+i].sums)
	}
	if others != nil {
		all[0].sums.Absorb(others...)
	}
	return all[0].sums.Values
}
