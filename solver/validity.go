package solver

import (
	"fmt"
	"math"
	"slices"
)

// Status says whether a case's result can be trusted. The numbers are stored in files.
type Status int

// The statuses. docs/model.md gives the tests behind them.
const (
	Valid Status = iota
	Unresolved
	NotFlatAtEnds
	EddiesAtGridScale
	ReachedEnds
	EddyTooLong
	Overflowed
)

// StatusNames is the name of each status, in order.
var StatusNames = []string{
	"valid", "unresolved", "not_flat_at_ends", "eddies_at_grid_scale", "reached_ends", "eddy_too_long", "overflowed",
}

// Fault is the reason why a case is invalid.
type Fault struct {
	Status Status
	Reason string // what was found, and the setting to change
}

func fault(status Status, format string, arguments ...any) Fault {
	return Fault{status, fmt.Sprintf(format, arguments...)}
}

// firstFault applies tests until one fails.
func firstFault(tests ...func() Fault) Fault {
	for _, test := range tests {
		if found := test(); found.Status != Valid {
			return found
		}
	}
	return Fault{}
}

const longerLine = "raise grid.length, and grid.points with it"

// ends returns the outer 5% of a profile on each side.
func (p *Plan) ends(u []float64) [2][]float64 {
	n := max(2, p.Points/20)
	return [2][]float64{u[:n], u[len(u)-n:]}
}

func spread(u []float64) float64 { return slices.Max(u) - slices.Min(u) }

// pointsFor is the fewest points whose spacing is at most that.
func (p *Plan) pointsFor(spacing float64) float64 { return math.Ceil(p.Length/spacing-1e-9) + 1 }
