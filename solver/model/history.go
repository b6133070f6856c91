package model

import "slices"

// This file has what a case takes over from runs before it.

// Timeline is how long a case runs, and how often it is looked at.
type Timeline struct {
	End       float64 // s
	Snapshots int
}

// timeline is the one that the case's stream and its time step go by.
func (c Case) timeline() Timeline {
	if c.Extends.Snapshots > 0 {
		return c.Extends
	}
	return Timeline{End: c.End, Snapshots: c.Snapshots}
}

// Earlier is a case whose realizations end where those of another begin, each at the one of its index.
type Earlier struct {
	Case
	Stream Stream
}

// HasOwnStart reports whether the case begins otherwise than its flow does.
func (c Case) HasOwnStart() bool { return c.Start != nil || c.Age != 0 || c.After != nil }

// Elapsed is the time for which earlier cases have run when this one begins, in s.
func (c Case) Elapsed() float64 {
	if c.After == nil {
		return 0
	}
	return c.After.Elapsed() + c.After.End
}

// InitialAge is the flow's age at t = 0, in s.
func (c Case) InitialAge() float64 {
	if c.After == nil {
		return c.Age
	}
	return c.Age + c.After.InitialAge() + c.After.End
}

// HeadStart is β times that age. An eddy must turn over within that and β·t.
func (c Case) HeadStart() float64 {
	if c.InitialAge() == 0 { // β may be infinite
		return 0
	}
	return c.Beta * c.InitialAge()
}

// State is the line where a realization has ended, for a later case to begin with.
type State struct {
	Names    []string
	Y        []float64   // of the nodes, or of the middles of the cells
	Faces    []float64   // around them
	Fields   [][]float64 // [field][node or cell]
	Pressure float64     // over that at the start
}

// Profile is that of the field with a name, if the state has one.
func (s *State) Profile(name string) (Curve, bool) {
	field := slices.Index(s.Names, name)
	if field < 0 {
		return Curve{}, false
	}
	return Curve{Y: s.Y, Values: s.Fields[field]}, true
}
