package jobs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"eddyline/internal/threads"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// verification gathers the faults of a dataset. Goroutines may share it.
type verification struct {
	*Job
	lock   sync.Mutex
	faults map[string]error // the first of each file
}

func (v *verification) report(path string, err error) {
	v.lock.Lock()
	defer v.lock.Unlock()
	if err != nil && v.faults[path] == nil {
		v.faults[path] = err
	}
}

// Verify tests a finished dataset's checksums and counts, that statistics.h5 follows from the
// sums, and that every kept realization replays. It renames damaged files to *.damaged, so that
// the next simulation remakes them. Rank 0 does the work.
func (j *Job) Verify() error {
	return j.World.OnLeader(func() error {
		v := &verification{Job: j, faults: map[string]error{}}
		if err := errors.Join(v.statistics(), v.realizations()); err != nil {
			return err
		}
		var faults []string
		for _, path := range sortedKeys(v.faults) {
			faults = append(faults, dataset.SetAside(path, v.faults[path]).Error())
		}
		if faults != nil {
			return errors.New(strings.Join(firstFew(faults, "files are at fault"), "\n"))
		}
		return nil
	})
}

func damaged(path, format string, arguments ...any) error {
	return fmt.Errorf("%s %w: %s", path, dataset.ErrDamaged, fmt.Sprintf(format, arguments...))
}

func sameBits(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func (v *verification) statistics() error {
	path := v.dataset.StatisticsPath()
	file, summaries, err := v.openStatistics()
	if v.report(path, err); err == nil {
		defer file.Discard()
	}
	return v.eachEntry("verify", func(index int, e *entry, err error) error {
		if v.report(v.dataset.SumsPath(v.stream(index).ID()), err); err != nil || file == nil {
			return nil
		}
		fields := len(e.Mean.Fields)
		same, stored := fmt.Sprint(summaries[index]) == fmt.Sprint(e.Summary), make([]float64, len(e.Mean.Fields[0]))
		for i, want := range slices.Concat(e.Mean.Fields, e.RMS.Fields) {
			v.report(path, file.Read(stored, index, 0, i%fields, i >= fields))
			same = same && slices.EqualFunc(stored, want, sameBits)
		}
		for _, q := range e.derived {
			v.report(path, file.ReadQuantity(stored[:len(q.Values)], q.Name, len(q.Axes), index))
			same = same && slices.EqualFunc(stored[:len(q.Values)], q.Values, sameBits)
		}
		if !same {
			v.report(path, damaged(path, "case %d differs from its sums", index))
		}
		return nil
	})
}

func (v *verification) realizations() error {
	catalog, err := v.dataset.Catalog(func(path string, err error) error {
		v.report(path, err)
		return nil
	})
	if err != nil {
		return err
	}
	faults := len(v.faults)
	_, viewed, err := v.dataset.ViewedShards()
	v.report(v.dataset.RealizationsPath(), err)
	for _, name := range viewed {
		if path := v.dataset.ShardPath(name); !fileExists(path) {
			v.report(path, fmt.Errorf("%s is missing: running again remakes it", path))
		}
	}

	reader := v.dataset.NewReader(catalog)
	defer reader.Close()
	fit, _ := v.fitCases()
	keep, streams := v.Settings.Ensemble.Keep, v.streamIDs()
	buffers := make([]*dataset.Realization, v.World.Threads)
	err = threads.Each(len(fit)*keep, len(buffers), func(thread, item int) error {
		if v.Stop.Load() {
			return ErrStopped
		}
		index, id := fit[item/keep], streams[fit[item/keep]]
		shard, _, err := catalog.Find(id, item%keep)
		if err != nil {
			v.report("", fmt.Errorf("case %d: %w", index, err))
			return nil
		}
		if buffers[thread] == nil {
			buffers[thread] = v.dataset.NewRealization()
		}
		path := v.dataset.ShardPath(shard)
		if err = reader.Read(buffers[thread], id, item%keep); err == nil && !replays(v.caseOf(index).Plan, buffers[thread]) {
			err = damaged(path, "realization %d of case %d does not follow from its eddies", item%keep, index)
		}
		v.report(path, err)
		v.Progress.Update("replay", float64(item+1)/float64(len(fit)*keep), "kept realizations")
		return nil
	})
	if err == nil && len(v.faults) == faults {
		v.report(v.dataset.RealizationsPath(), v.dataset.CheckEddyTable(catalog, streams, keep))
	}
	return err
}

// replays reports whether a realization's eddies give its snapshots. Processors of another
// architecture round differently, so it allows for the last bits.
func replays(plan *solver.Plan, r *dataset.Realization) bool {
	replay, err := plan.NewReplay(convertEddies[solver.Eddy](nil, r.Eddies))
	if err != nil {
		return false
	}
	same := true
	plan.Run(plan.NewLine(), plan.Euler(), replay, func(snapshot int, line *solver.Line) {
		for field, profile := range line.Fields {
			for j, stored := range r.Fields[field][snapshot*len(profile):][:len(profile)] {
				same = same && math.Abs(profile[j]-float64(stored)) <= 1e-6*max(plan.Scale(field), math.Abs(profile[j]))
			}
		}
	})
	return same
}
