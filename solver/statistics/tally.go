package statistics

import "eddyline/solver/model"

// The adaptive engine counts its own eddies, and may fail. Those of its counts that the tallies have no
// room for lie in a section of the further sums: the cells, each failure, and the eddies of each size.

var failures = [...]model.Status{model.TooManyCells, model.NotForwards, model.NotPositive}

const (
	countedCells = iota
	countedFailures
	countedSizes = countedFailures + len(failures)
)

func countedValues(setup *model.Setup) int {
	if !setup.IsAdaptive() {
		return 0
	}
	return countedSizes + model.SizeClasses
}

// addTally takes that of a finished realization.
func (s *Sums) addTally(t *model.Tally) {
	*s.tally(Eddies) += t.Eddies
	*s.tally(LongEddies) += t.LongEddies
	counted := s.layout.counted.of(s.Values)
	counted[countedCells] += t.Cells / int64(s.setup.TotalSteps())
	for i, failure := range failures {
		if t.Failure == failure {
			counted[countedFailures+i]++
		}
	}
	if s.setup.Diagnostics {
		sizes, places := s.histograms()
		addCounts(sizes, t.Sizes)
		addCounts(places, t.Places)
	}
}

func addCounts(sums, counts []int64) {
	for i, count := range counts {
		sums[i] += count
	}
}

// meanCells is their number on the line, over the time and the realizations.
func (e *Ensemble) meanCells() []float64 {
	return e.perRealization(e.Sums.layout.counted.of(e.Sums.Values)[countedCells:][:1])
}

// stopped finds the realizations that the engine could not take to their end.
func (s *Sums) stopped() model.Fault {
	if !s.setup.IsAdaptive() {
		return model.Fault{}
	}
	for i, failure := range failures {
		if count := s.layout.counted.of(s.Values)[countedFailures+i]; count > 0 {
			return model.Faultf(failure, "in %d of its realizations %s", count, s.setup.WhyStopped(failure))
		}
	}
	return model.Fault{}
}
