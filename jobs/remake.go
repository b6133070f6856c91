package jobs

import (
	"path/filepath"
	"strings"

	"eddyline/internal/files"
	"eddyline/io/dataset"
	"eddyline/solver"
)

// Remake computes one realization of the dataset again, kept or not, and writes it to a new file
// in the layout of realizations.h5.
func (j *Job) Remake(index, realization int, path string) error {
	return j.World.OnLeader(func() error {
		stored, err := finishedData(j.Out)
		switch count := j.Settings.Ensemble.Realizations; {
		case err != nil:
			return err
		case index < 0 || index >= j.cases.Len() || realization < 0 || realization >= count:
			return usagef("%s has the cases 0 to %d, and the realizations 0 to %d", j.Out, j.cases.Len()-1, count-1)
		case !strings.EqualFold(filepath.Ext(path), ".h5") || files.Exists(path):
			return usagef("--out must name a new file that ends in .h5")
		case stored.Sampler != solver.SamplerVersion:
			return usagef("%s comes from sampler version %d, and version %d would make other realizations", j.Out, stored.Sampler, solver.SamplerVersion)
		}
		c := j.caseOf(index)
		stream := j.streamOf(c.Case)
		flight := c.NewRunner(c.Euler()).NewFlight(stream, realization, nil)
		flight.Fly(func() bool {
			j.Progress.Update("remake", flight.Fraction(), "")
			return !j.Stop.Load()
		})
		if !flight.Done() {
			return errInterrupted
		}
		r := j.dataset.NewRealization()
		log := flight.Land(func(snapshot int, line *solver.Line) { keepSnapshot(r, snapshot, line) })
		r.Eddies = convertEddies[dataset.Eddy](nil, log)
		return j.dataset.WriteRealization(path, r, stream.ID(), index, realization, j.columns(index, index+1))
	})
}
