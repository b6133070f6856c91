package model

import "fmt"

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
	TooManyCells
	NotForwards
	NotPositive
)

// StatusNames is the name of each status, in order.
var StatusNames = []string{
	"valid", "unresolved", "not_flat_at_ends", "eddies_at_grid_scale", "reached_ends", "eddy_too_long", "overflowed",
	"too_many_cells", "not_forwards", "not_positive",
}

// Fault is the reason why a case is invalid. The zero Fault is that of a valid case.
type Fault struct {
	Status Status
	Reason string // what was found, and the setting to change
}

// Faultf returns a fault with a formatted reason.
func Faultf(status Status, format string, arguments ...any) Fault {
	return Fault{Status: status, Reason: fmt.Sprintf(format, arguments...)}
}

// FirstFault applies tests until one fails.
func FirstFault(tests ...func() Fault) Fault {
	for _, test := range tests {
		found := test()
		if found.Status != Valid {
			return found
		}
	}
	return Fault{}
}
