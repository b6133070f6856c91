package jobs

import (
	"crypto/sha256"
	"fmt"

	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/surrogate"
)

// archive is a finished dataset, opened for a surrogate.
type archive struct {
	job          *Job
	statistics   *dataset.Statistics
	summaries    []dataset.Summary
	realizations *dataset.Reader // nil if none is needed

	training, heldOut []int // the valid cases
	streams           []int64

	// Profile keeps whole series in memory until they fill cacheBytes, and then reads the rest a
	// profile at a time. Training visits all alike, so there is nothing to gain by evicting.
	cache   map[[2]int][][]float32 // by case and series
	profile []float32
}

const cacheBytes = 400 << 20

func (j *Job) openArchive(withRealizations bool) (a *archive, err error) {
	a = &archive{job: j, streams: j.streamIDs(), cache: map[[2]int][][]float32{}, profile: make([]float32, len(j.dataset.Y))}
	if a.statistics, a.summaries, err = j.openStatistics(); err != nil {
		return nil, err
	}
	if withRealizations {
		catalog, err := j.dataset.Catalog(dataset.Strictly)
		if err != nil {
			a.close()
			return nil, err
		}
		a.realizations = j.dataset.NewReader(catalog)
	}
	for index, held := range j.Settings.HeldOut() {
		switch {
		case solver.Status(a.summaries[index].Status) != solver.Valid:
		case held:
			a.heldOut = append(a.heldOut, index)
		default:
			a.training = append(a.training, index)
		}
	}
	return a, nil
}

func (a *archive) close() {
	if a == nil {
		return
	}
	a.statistics.Discard()
	if a.realizations != nil {
		a.realizations.Close()
	}
}

// trainingCases keeps the plans of the first few, and makes the others' when they are needed.
func (a *archive) trainingCases() []surrogate.Case {
	const planBytes = 16 << 20
	withPlans := planBytes / (8 * len(a.job.dataset.Fields) * len(a.job.dataset.Y))
	planOf := func(index int) *solver.Plan { return a.job.caseOf(index).Plan }
	cases := make([]surrogate.Case, len(a.training))
	for i, index := range a.training {
		cases[i] = surrogate.Case{Parameters: a.job.cases.At(index), Index: index, PlanOf: planOf}
		if i < withPlans {
			cases[i] = cases[i].Planned()
		}
	}
	return cases
}

// invalid gives the status of each case that the simulation found invalid.
func (a *archive) invalid() map[int]solver.Status {
	statuses := map[int]solver.Status{}
	for index, summary := range a.summaries {
		if status := solver.Status(summary.Status); status != solver.Valid {
			statuses[index] = status
		}
	}
	return statuses
}

// digest identifies the training data by the checksums of its sums.
func (a *archive) digest() string {
	hash := sha256.New()
	for _, index := range a.training {
		_, _ = fmt.Fprintln(hash, a.streams[index], a.summaries[index].Realizations, a.summaries[index].Checksum)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// moments reads a case's statistics. Goroutines may call it at once.
func (a *archive) moments(c surrogate.Case) (surrogate.Moments, error) {
	m := surrogate.NewMoments(c.Case, c.Snapshots+1)
	for field := range m.Mean.Fields {
		for rms, dst := range map[bool][]float64{false: m.Mean.Fields[field], true: m.RMS.Fields[field]} {
			if err := a.statistics.Read(dst, c.Index, 0, field, rms); err != nil {
				return m, err
			}
		}
	}
	return m, nil
}

// realization reads a kept realization and its eddies. Goroutines may call it at once.
func (a *archive) realization(c surrogate.Case, index int) (surrogate.Trajectory, []solver.Eddy, error) {
	stored, t := a.job.dataset.NewRealization(), surrogate.NewTrajectory(c.Case, c.Snapshots+1)
	err := a.setAside(a.realizations.Read(stored, a.streams[c.Index], index))
	for field, values := range stored.Fields {
		convert(t.Fields[field], values)
	}
	return t, convertEddies[solver.Eddy](nil, stored.Eddies), err
}

// setAside moves a damaged shard out of the next simulation's way, unless it is another run's.
func (a *archive) setAside(err error) error {
	if a.job.Data != "" {
		return err
	}
	return dataset.SetShardAside(err)
}

func convert[To, From float32 | float64](dst []To, values []From) {
	for i, value := range values[:len(dst)] {
		dst[i] = To(value)
	}
}

// Profile implements [surrogate.Data]. Values pass through float32, whether cached or not.
func (a *archive) Profile(dst []float64, at surrogate.Address) error {
	grid, key := a.job.dataset.Grid, [2]int{at.Case, at.Series}
	if a.cache[key] == nil && (len(a.cache)+1)*4*len(grid.Fields)*len(grid.Times)*len(grid.Y) <= cacheBytes {
		series, err := a.readSeries(at)
		if err != nil {
			return err
		}
		a.cache[key] = series
	}
	var err error
	values := a.profile
	switch {
	case a.cache[key] != nil:
		values = a.cache[key][at.Field][at.Snapshot*len(dst):]
	case at.Series >= 0:
		err = a.setAside(a.realizations.ReadProfile(values, a.streams[at.Case], at.Series, at.Snapshot, at.Field))
	default:
		err = a.statistics.Read(dst, at.Case, at.Snapshot, at.Field, at.Series == surrogate.RMS)
		convert(values, dst)
	}
	convert(dst, values)
	return err
}

func (a *archive) readSeries(at surrogate.Address) ([][]float32, error) {
	series := a.job.dataset.NewRealization()
	if at.Series >= 0 {
		return series.Fields, a.setAside(a.realizations.Read(series, a.streams[at.Case], at.Series))
	}
	exact := make([]float64, len(series.Fields[0]))
	for field, values := range series.Fields {
		if err := a.statistics.Read(exact, at.Case, 0, field, at.Series == surrogate.RMS); err != nil {
			return nil, err
		}
		convert(values, exact)
	}
	return series.Fields, nil
}
