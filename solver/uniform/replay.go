package uniform

import (
	"fmt"
	"math"

	"eddyline/solver/model"
)

// Replay is the eddy source that follows a log. The zero Replay has no eddies.
type Replay struct {
	stirrer
	pending []model.Eddy
}

// NewReplay checks that a log could come from a case, and returns a source for one run.
func NewReplay(s *model.Setup, log []model.Eddy) (*Replay, error) {
	step := 0
	from, to := s.StirredNodes()
	for i, eddy := range log {
		isSized := eddy.Size >= model.SmallestEddy && eddy.Size%3 == 0
		isOnLine := eddy.Start >= from && eddy.Size <= to-eddy.Start
		isInOrder := eddy.Step >= step && eddy.Step < s.TotalSteps()
		if !isSized || !isOnLine || !isInOrder {
			return nil, fmt.Errorf("eddy %d of the log is out of order or off the line: %+v", i, eddy)
		}
		step = eddy.Step
	}
	return &Replay{stirrer: newStirrer(s.Case), pending: log}, nil
}

// Stir applies the logged eddies up to and including that step.
func (r *Replay) Stir(line *model.Line, step int) int {
	for len(r.pending) > 0 {
		eddy := &r.pending[0]
		if eddy.Step > step {
			return eddy.Step
		}
		var p projections
		q2 := p.project(line, eddy.Start, eddy.Size)
		r.apply(line, eddy, &p, q2)
		r.pending = r.pending[1:]
	}
	return math.MaxInt
}
