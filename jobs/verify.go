package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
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

// Verify tests a finished run: the dataset's checksums and counts, that statistics.h5 follows from
// the sums, that every kept realization replays, and that the model and its metrics are whole. It
// renames damaged data to *.damaged, so that the next simulation remakes them. Rank 0 does the work.
func (s Session) Verify(dir string) error {
	return s.World.OnLeader(func() error {
		v := &verification{faults: map[string]error{}}
		hasSurrogate := v.surrogate(dir)
		var err error
		if v.Job, err = s.storedJob(Request{Out: dir}, finishedData); err == nil {
			err = cmp.Or(v.statistics(), v.realizations())
		} else if hasSurrogate && !dataset.HasPieces(dir) { // it was trained with --data
			err = nil
		}
		if err != nil {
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

// surrogate reads a directory's model, checkpoint and metrics, and reports whether it has any.
func (v *verification) surrogate(dir string) (found bool) {
	metrics, err := readMetrics(dir)
	v.report(metricsFile, err)
	for _, name := range []string{modelFile, checkpointFile} {
		trained, err := readTrained(filepath.Join(dir, name), name == checkpointFile)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		found = true
		v.report(name, err)
		if err == nil && name == modelFile && metrics != nil && !metrics.describes(trained) {
			v.report(metricsFile, fmt.Errorf("%s is not that of the model beside it: evaluate again", filepath.Join(dir, metricsFile)))
		}
	}
	return found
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
		if v.report(v.sumsPath(index), err); err != nil || file == nil {
			return nil
		}
		if file.Format == 1 && summaries[index].Status != e.Status {
			v.report(path, fmt.Errorf("case %d in %s was judged by the first release's tests: simulate again to judge it anew", index, path))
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
	path := v.dataset.RealizationsPath()
	faults := len(v.faults)
	assembled, err := v.dataset.ReadAssembled()
	v.report(path, err)
	if err == nil && !v.sameData(assembled.Settings) {
		v.report(path, fmt.Errorf("%s has other settings than statistics.h5: simulate again", path))
	}
	fit, _, err := v.fitCases()
	if err != nil {
		return err
	}
	if err := v.replayAll(catalog, fit); err != nil || len(v.faults) > faults {
		return err
	}
	err = v.dataset.CheckRealizations(catalog, v.kept(), v.stopped)
	if errors.Is(err, ErrStopped) {
		return err
	}
	v.Progress.Update("replay", 1, "kept realizations")
	v.report(path, err)
	return nil
}

func (v *verification) replayAll(catalog dataset.Catalog, fit []int) error {
	reader := v.dataset.NewReader(catalog)
	defer reader.Close()
	keep, buffers := v.Settings.Ensemble.Keep, make([]*dataset.Realization, v.World.Threads)
	return threads.Each(len(fit)*keep, len(buffers), func(thread, item int) error {
		v.Progress.Update("replay", float64(item)/float64(len(fit)*keep), "kept realizations")
		index, realization := fit[item/keep], item%keep
		id := v.streamIDs()[index]
		shard, _, err := catalog.Find(id, realization)
		if err != nil {
			v.report("", fmt.Errorf("in %s, of case %d, %w", v.dataset.Dir, index, err))
			return nil
		}
		if buffers[thread] == nil {
			buffers[thread] = v.dataset.NewRealization()
		}
		path := v.dataset.ShardPath(shard)
		err = reader.Read(buffers[thread], id, realization)
		if err == nil && !v.replays(v.caseOf(index).Plan, buffers[thread]) {
			err = damaged(path, "realization %d of case %d does not follow from its eddies", realization, index)
		}
		v.report(path, err)
		return v.stopped()
	})
}

// replays reports whether a realization's eddies give its snapshots, as far as it gets before a
// stop. Processors of another architecture round differently, so it allows for the last bits.
func (v *verification) replays(plan *solver.Plan, r *dataset.Realization) bool {
	replay, err := plan.NewReplay(convertEddies[solver.Eddy](nil, r.Eddies))
	if err != nil {
		return false
	}
	same := true
	compare := func(snapshot int, line *solver.Line) {
		for field, profile := range line.Fields {
			for j, stored := range r.Fields[field][snapshot*len(profile):][:len(profile)] {
				same = same && math.Abs(profile[j]-float64(stored)) <= 1e-6*max(plan.Scale(field), math.Abs(profile[j]))
			}
		}
	}
	replay.Run(plan, compare, func() bool { return !v.Stop.Load() })
	return same
}
