package solver

// Flow is an initial state, between ends that let nothing through. A program may bring its own.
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

// WalledFlow is a flow between no-slip walls at the end nodes.
type WalledFlow interface {
	Flow
	// Forcing is the acceleration of u by the pressure gradient. It must not be negative.
	Forcing() float64
}

// Scalar is a passive scalar: eddies map it and it diffuses, but it does not act on the flow.
// None passes through the ends, or through walls.
type Scalar struct {
	Name    string
	Schmidt float64 // viscosity over its diffusivity
	Initial func(y float64) float64
}
