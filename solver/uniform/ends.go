package uniform

import "eddyline/solver/model"

// This file is all that the engine knows of the kinds of end. Each acts through a ghost node, one
// spacing beyond the end node.

// ends is a field's conditions at the lower and the upper end.
type ends [2]end

type end struct {
	model.End
	rise float64 // of the ghost over the inner node, which makes the given flux enter
}

func newEnds(s *model.Setup, field int) ends {
	var both ends
	for side, condition := range s.Field(field).Ends {
		both[side].End = condition
		if condition.Kind == model.FixedFlux {
			both[side].rise = 2 * condition.Value * s.Spacing() / s.Diffusivity(field)
		}
	}
	return both
}

// ghost takes the values of the end node and of its inner neighbour.
func (e *end) ghost(edge, inner float64) float64 {
	switch e.Kind {
	case model.FixedValue:
		return 2*e.Value - inner
	case model.FixedFlux:
		return inner + e.rise
	default:
		return edge
	}
}

// ghosts returns the values below and above a field.
func (e *ends) ghosts(u []float64) (below, above float64) {
	last := len(u) - 1
	return e[model.Lower].ghost(u[0], u[1]), e[model.Upper].ghost(u[last], u[last-1])
}

// hold puts the end nodes that have a fixed value back to it.
func (e *ends) hold(u []float64) {
	if e[model.Lower].Kind == model.FixedValue {
		u[0] = e[model.Lower].Value
	}
	if e[model.Upper].Kind == model.FixedValue {
		u[len(u)-1] = e[model.Upper].Value
	}
}
