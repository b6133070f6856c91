package dataset

import (
	"cmp"
	"maps"
	"os"
	"slices"
)

// MostShards is how many shards realizations.h5 may draw on. HDF5 opens them all at once, and
// silently reads NaN for those past a reader's limit on open files, which is often 256.
const MostShards = 200

// Merge copies the smallest shards into larger ones, until most are left. The catalog is then out of date.
func (d Dataset) Merge(c Catalog, most int) error {
	names := c.Shards()
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(c.Rows[a], c.Rows[b]) })
	// Merging a batch at a time needs little room on the disk, and a stop loses little.
	for surplus := len(names) - most; surplus > 0 && len(names) > 1; {
		batch := names[:min(surplus+1, max(mostOpenShards, len(c.Rows)/most+2), len(names))]
		if err := d.mergeBatch(c, batch); err != nil {
			return err
		}
		names, surplus = names[len(batch):], surplus-len(batch)+1
	}
	return nil
}

func (d Dataset) mergeBatch(c Catalog, names []string) error {
	reader, writer, r := d.NewReader(c), d.CreateShard(), d.NewRealization()
	defer reader.Close()
	defer writer.Discard()
	for _, stream := range slices.Sorted(maps.Keys(c.Runs)) {
		for _, run := range c.Runs[stream] {
			if !slices.Contains(names, run.Shard) {
				continue
			}
			row := writer.Reserve(stream, run.First, run.Count)
			for i := range run.Count {
				if err := reader.Read(r, stream, run.First+i); err != nil {
					return SetAside(d.ShardPath(run.Shard), err)
				}
				if err := writer.Write(row+i, r); err != nil {
					return err
				}
			}
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Remove(d.ShardPath(name)); err != nil {
			return err
		}
	}
	return nil
}
