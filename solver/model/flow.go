package model

// Flow is an initial state. A program may bring its own. Nothing passes through its ends, unless
// it is a [Composed] flow.
type Flow interface {
	// Initial is the velocity component (0 for u) at y when t = 0.
	Initial(component int, y float64) float64
	// Scale is the largest velocity of the flow, to within a factor near 1.
	Scale() float64
	// Thickness is the width that has to span 25 spacings of the grid.
	Thickness() float64
	// String names the flow and all its parameters. Random streams are keyed by it.
	String() string
}

// Composed is a flow that has more to declare than its initial state.
type Composed interface {
	Flow
	Traits() Traits
}

// Traits is what a flow declares of itself. Whatever it leaves out is absent.
type Traits struct {
	// Velocities holds the ends and the sources of u, v and w.
	Velocities [MaxComponents]Conditions
	Symmetry   Symmetry
	// Range is the span that the velocities grow to, in m/s, if that is more than they start with.
	Range    float64
	Geometry Geometry
	// IsSpatial marks a flow that is marched in x. All of its case's times are then distances.
	IsSpatial bool
	// KeyedOnEnd marks a flow of the first release, whose streams depend on the end time.
	KeyedOnEnd bool
}

// Symmetry says what becomes of a flow's mean when the line is turned round.
type Symmetry int

// The symmetries.
const (
	Asymmetric    Symmetry = iota
	Mirrored               // u(−y) = u(y), as in a jet
	Antisymmetric          // u(−y) = −u(y), as in Couette flow
)

// Traits returns what the case's flow declares. One that declares nothing has closed ends and no
// sources, so it is mirrored whenever its initial state is.
func (c Case) Traits() Traits {
	if flow, ok := c.Flow.(Composed); ok {
		return flow.Traits()
	}
	return Traits{Symmetry: Mirrored, KeyedOnEnd: true}
}

// hasUndeclaredWalls finds a flow written for an earlier release, which would run without its walls.
func hasUndeclaredWalls(flow Flow) bool {
	_, hasForcing := flow.(interface{ Forcing() float64 })
	_, isComposed := flow.(Composed)
	return hasForcing && !isComposed
}
