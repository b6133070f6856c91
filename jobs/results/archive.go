package results

import (
	"context"
	"crypto/sha256"
	"fmt"

	"eddyline/io/dataset"
	"eddyline/jobs/ensemble"
	"eddyline/solver"
	"eddyline/solver/model"
	"eddyline/solver/statistics"
	"eddyline/surrogate/kinds"
)

// Archive is finished results, opened for a surrogate or a report.
type Archive struct {
	*Results
	Statistics        *dataset.Statistics
	Training, HeldOut []int // the valid cases

	summaries    []dataset.Summary
	realizations *dataset.Reader // nil if none is needed
	borrowed     bool

	// Profile keeps whole series in memory until they fill CacheBytes, and then reads the rest a
	// profile at a time. Training visits all alike, so there is nothing to gain by evicting.
	cache   map[[2]int][][]float32 // by case and series
	profile []float32
}

// CacheBytes is the most training data that a rank keeps in memory.
const CacheBytes = 400 << 20

// Access says what an archive is opened for.
type Access struct {
	Realizations bool // the kept ones are needed
	Borrowed     bool // the data are another run's, so not even a damaged file may be renamed
}

// Open returns the archive of the results, which must be assembled.
func (r *Results) Open(ctx context.Context, access Access) (*Archive, error) {
	file, summaries, err := r.OpenStatistics(ctx)
	if err != nil {
		return nil, err
	}
	a := &Archive{
		Results: r, Statistics: file, summaries: summaries, borrowed: access.Borrowed,
		cache: map[[2]int][][]float32{}, profile: make([]float32, len(r.Dataset.Y)),
	}
	if access.Realizations {
		catalog, err := r.Dataset.Catalog(dataset.Strictly)
		if err != nil {
			a.Close()
			return nil, err
		}
		a.realizations = r.Dataset.NewReader(catalog)
	}
	for index, held := range r.Sweep.Config.HeldOut() {
		switch {
		case !IsValid(summaries[index]):
		case held:
			a.HeldOut = append(a.HeldOut, index)
		default:
			a.Training = append(a.Training, index)
		}
	}
	return a, nil
}

// Close may be called on a nil archive.
func (a *Archive) Close() {
	if a == nil {
		return
	}
	a.Statistics.Discard()
	if a.realizations != nil {
		a.realizations.Close()
	}
}

// Case is one of the sweep's, as a surrogate sees it.
func (a *Archive) Case(index int) kinds.Case { return a.Sweep.ForModel(a.Sweep.At(index), index) }

// TrainingCases keeps the plans of the first few, and makes the others' when they are needed.
func (a *Archive) TrainingCases() []kinds.Case {
	const planBytes = 16 << 20
	withPlans := planBytes / (8 * len(a.Dataset.Fields) * len(a.Dataset.Y))
	planOf := func(index int) *solver.Plan { return a.Case(index).Plan }
	defining := a.Sweep.Config.Defining()
	cases := make([]kinds.Case, len(a.Training))
	for i, index := range a.Training {
		cases[i] = kinds.Case{Parameters: a.Sweep.At(index).Only(defining), Index: index, PlanOf: planOf}
		if i < withPlans {
			cases[i] = cases[i].Planned()
		}
	}
	return cases
}

// Invalid gives the status of each case that the simulation found invalid.
func (a *Archive) Invalid() map[int]model.Status {
	statuses := map[int]model.Status{}
	for index, summary := range a.summaries {
		if !IsValid(summary) {
			statuses[index] = model.Status(summary.Status)
		}
	}
	return statuses
}

// Digest identifies the training data by the checksums of its sums.
func (a *Archive) Digest() string {
	hash := sha256.New()
	for _, index := range a.Training {
		_, _ = fmt.Fprintln(hash, a.Sweep.IDs()[index], a.summaries[index].Realizations, a.summaries[index].Checksum)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Moments reads a case's statistics. Goroutines may call it at once.
func (a *Archive) Moments(c kinds.Case) (statistics.Moments, error) {
	var m statistics.Moments
	err := a.ReadMoments(a.Statistics, &m, c.Index)
	return m, err
}

// Realization reads a kept realization and its eddies. Goroutines may call it at once.
func (a *Archive) Realization(c kinds.Case, index int) (statistics.Trajectory, []solver.Eddy, error) {
	stored, t := a.Dataset.NewRealization(), statistics.NewTrajectory(c.On(a.Sweep.Grid), c.Snapshots+1)
	err := a.setAside(a.realizations.Read(stored, a.Sweep.IDs()[c.Index], index))
	for field, values := range stored.Fields {
		convert(t.Fields[field], values)
	}
	return t, ensemble.ConvertEddies[solver.Eddy](nil, stored.Eddies), err
}

// setAside moves a damaged shard out of the next simulation's way, unless it is another run's.
func (a *Archive) setAside(err error) error {
	if a.borrowed {
		return err
	}
	return dataset.SetShardAside(err)
}

func convert[To, From float32 | float64](dst []To, values []From) {
	for i, value := range values[:len(dst)] {
		dst[i] = To(value)
	}
}

// Profile implements [kinds.Data]. Values pass through float32, whether cached or not.
func (a *Archive) Profile(dst []float64, at kinds.Address) error {
	grid, key := a.Dataset.Grid, [2]int{at.Case, at.Series}
	seriesBytes := keptValueBytes * len(grid.Fields) * len(grid.Times) * len(grid.Y)
	if a.cache[key] == nil && (len(a.cache)+1)*seriesBytes <= CacheBytes {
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
		err = a.setAside(a.realizations.ReadProfile(values, a.Sweep.IDs()[at.Case], at.Series, at.Snapshot, at.Field))
	default:
		err = a.Statistics.Read(dst, at.Case, at.Snapshot, at.Field, at.Series == kinds.RMS)
		convert(values, dst)
	}
	convert(dst, values)
	return err
}

func (a *Archive) readSeries(at kinds.Address) ([][]float32, error) {
	series := a.Dataset.NewRealization()
	if at.Series >= 0 {
		return series.Fields, a.setAside(a.realizations.Read(series, a.Sweep.IDs()[at.Case], at.Series))
	}
	exact := make([]float64, len(series.Fields[0]))
	for field, values := range series.Fields {
		if err := a.Statistics.Read(exact, at.Case, 0, field, at.Series == kinds.RMS); err != nil {
			return nil, err
		}
		convert(values, exact)
	}
	return series.Fields, nil
}
