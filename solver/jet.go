package solver

import "fmt"

// Jet is a temporal plane jet: a top hat in u with smooth edges, in fluid at rest.
type Jet struct {
	Velocity float64 // U, m/s
	Width    float64 // D, m
}

// Initial is u = U/2·[tanh((y + D/2)/0.1D) − tanh((y − D/2)/0.1D)], and zero for v and w.
func (j Jet) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	edge := 0.1 * j.Width
	return j.Velocity / 2 * (tanh((y+j.Width/2)/edge) - tanh((y-j.Width/2)/edge))
}

// Scale is U.
func (j Jet) Scale() float64 { return j.Velocity }

// Thickness is D.
func (j Jet) Thickness() float64 { return j.Width }

func (j Jet) String() string { return fmt.Sprintf("jet velocity=%v width=%v", j.Velocity, j.Width) }
