// Package merge joins finished datasets that differ only in their cases.
//
// It copies their pieces into one directory, and then simulates the table of all cases there. That
// finds the work done, and assembles it. The datasets that it reads stay as they are.
package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"eddyline/configs"
	"eddyline/internal/failure"
	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/io/rundir"
	"eddyline/jobs/results"
	"eddyline/jobs/session"
	"eddyline/jobs/simulate"
	"eddyline/jobs/sweep"
	"eddyline/parallel"
	"eddyline/solver"
)

// part is one of the datasets to join.
type part struct {
	*results.Results
	computed []int // its cases that were fit to run
}

// Run gives out the cases of all dirs, in that order and each once.
func Run(ctx context.Context, s session.Session, dirs []rundir.Dir, out rundir.Dir) (*simulate.Outcome, error) {
	if out == "" {
		return nil, failure.Usagef("--out must name the directory for the merged dataset")
	}
	var parts []part // on rank 0
	settings, err := parallel.FromLeader(s.World.Group, func() (_ string, err error) {
		if parts, err = openParts(ctx, s, dirs); err != nil {
			return "", err
		}
		return mergedSettings(parts)
	})
	if err != nil {
		return nil, err
	}
	config, err := configs.Parse(out.String(), settings)
	if err != nil {
		return nil, err
	}
	return simulate.Run(ctx, s, simulate.Input{
		Sweep:  sweep.New(config),
		Out:    rundir.Output{Dir: out, Config: config},
		Import: func(into dataset.Dataset) error { return copyParts(ctx, parts, into) },
	})
}

func openParts(ctx context.Context, s session.Session, dirs []rundir.Dir) ([]part, error) {
	var parts []part
	for _, dir := range dirs {
		p, err := openPart(ctx, s, dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
		if err := checkAlike(parts[0], p); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func openPart(ctx context.Context, s session.Session, dir rundir.Dir) (part, error) {
	data, err := results.Stored(s, dir, rundir.Dir.Finished)
	if err != nil {
		return part{}, err
	}
	file, summaries, err := data.OpenStatistics(ctx)
	if err != nil {
		return part{}, err
	}
	file.Discard()
	if file.Sampler != solver.SamplerVersion {
		return part{}, failure.Usagef("%s comes from sampler version %d, and version %d cannot merge it",
			dir, file.Sampler, solver.SamplerVersion)
	}
	p := part{Results: data}
	for index, summary := range summaries {
		if summary.Realizations == 0 {
			continue
		}
		if !files.Exists(data.SumsPath(index)) {
			return part{}, fmt.Errorf("%s is missing, and merge needs the sums of every case: copy all of %s, "+
				"or simulate it again", data.SumsPath(index), dir)
		}
		p.computed = append(p.computed, index)
	}
	return p, nil
}

func checkAlike(first, other part) error {
	if found := first.Sweep.Config.OtherData(other.Sweep.Config); found != nil {
		return failure.Usagef("%s cannot be merged with %s: its %s", other.Dir, first.Dir, strings.Join(found, "; "))
	}
	if first.Realizations() != other.Realizations() {
		return failure.Usagef("%s cannot be merged with %s: its ensemble.realizations is %d, not %d. "+
			"Simulate the smaller again with the larger number, which adds to it",
			other.Dir, first.Dir, other.Realizations(), first.Realizations())
	}
	return nil
}

func mergedSettings(parts []part) (string, error) {
	var all []*configs.Config
	for _, p := range parts {
		all = append(all, p.Sweep.Config)
	}
	merged, err := configs.Merged(all)
	if err != nil {
		return "", failure.Usage(err)
	}
	return merged.TOML(configs.DataSections), nil
}

func copyParts(ctx context.Context, parts []part, into dataset.Dataset) error {
	progress := parts[0].Session.Progress
	for i, p := range parts {
		for k, index := range p.computed {
			done := float64(i) + float64(k)/float64(len(p.computed))
			progress.Update("copy", done/float64(len(parts)), "datasets")
			if err := session.Stopped(ctx); err != nil {
				return err
			}
			if err := into.CopySums(p.Dataset, p.Sweep.IDs()[index], p.Realizations()); err != nil {
				return err
			}
		}
		if err := p.copyShards(ctx, into); err != nil {
			return err
		}
	}
	progress.Update("copy", 1, "datasets")
	return nil
}

func (p part) copyShards(ctx context.Context, into dataset.Dataset) error {
	if p.Sweep.Config.Ensemble.Keep == 0 {
		return nil
	}
	if !slices.Equal(p.Dataset.Y, into.Y) {
		p.Session.Progress.Note(fmt.Sprintf("the realizations kept in %s are on another grid, and are computed again", p.Dir))
		return nil
	}
	catalog, err := p.Dataset.Catalog(dataset.Strictly)
	if err != nil {
		return err
	}
	for _, name := range catalog.Shards() {
		if err := into.CopyShard(ctx, p.Dataset, name); err != nil {
			return err
		}
	}
	return nil
}
