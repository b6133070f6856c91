package ensemble

import (
	"eddyline/io/dataset"
	"eddyline/solver"
	"eddyline/solver/statistics"
)

// Keep returns the observer that records a realization for the files, on their grid.
func Keep(r *dataset.Realization, regrid statistics.Regrid) solver.Observer {
	return func(snapshot int, line *solver.Line) {
		for field, profile := range line.Fields {
			dst := r.Fields[field][snapshot*regrid.To.Points:]
			if regrid.From == regrid.To {
				line.Float32(dst, field)
				continue
			}
			for j, value := range regrid.Profiles(profile) {
				dst[j] = float32(value)
			}
		}
	}
}

// ConvertEddies copies a log between the solver's type and the files', reusing dst.
func ConvertEddies[To, From solver.Eddy | dataset.Eddy](dst []To, log []From) []To {
	dst = dst[:0]
	for _, eddy := range log {
		dst = append(dst, To(eddy))
	}
	return dst
}
