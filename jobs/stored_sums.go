package jobs

import (
	"errors"
	"fmt"
	"io/fs"

	"eddyline/io/dataset"
	"eddyline/solver"
)

var errCoarse = errors.New("was summed in steps too coarse for its fields")

// readSums reads the header of a case's sums over so many realizations and, unless sums is nil,
// fills them. The header has its rounding in any format.
func readSums(store dataset.Dataset, plan *solver.Plan, id int64, count int, sums *solver.Sums) (dataset.Header, error) {
	var values []int64
	if sums != nil {
		values = sums.Values
	}
	header, err := store.ReadSums(id, count, values)
	if errors.Is(err, fs.ErrNotExist) {
		return header, fmt.Errorf("%w, or another job has overtaken it: simulate again", err)
	} else if err != nil {
		return header, err
	}
	if header.Steps == nil {
		old := plan.FormatOneRounding()
		header.Offsets, header.Steps = old.Offsets, old.Steps
	}
	if !plan.FineEnough(roundingOf(header)) {
		return header, fmt.Errorf("%s %w: simulate again to compute it anew", store.SumsPath(id, count), errCoarse)
	}
	if sums != nil {
		sums.Rounding = roundingOf(header)
	}
	return header, nil
}

func roundingOf(header dataset.Header) solver.Rounding {
	return solver.Rounding{Offsets: header.Offsets, Steps: header.Steps}
}

// emptyHeader is that of a case's sums before its first realization.
func emptyHeader(plan *solver.Plan) dataset.Header {
	rounding := plan.Rounding()
	return dataset.Header{Offsets: rounding.Offsets, Steps: rounding.Steps}
}
