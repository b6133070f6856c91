package solver

import "fmt"

// MixingLayer is a temporal mixing layer between streams at ±U/2.
type MixingLayer struct {
	Velocity float64 // U, the difference between the streams, m/s
	Width    float64 // D, the initial vorticity thickness, m
}

// Initial is u = U/2·tanh(2y/D), and zero for v and w.
func (m MixingLayer) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	return m.Velocity / 2 * tanh(2*y/m.Width)
}

// Scale is U.
func (m MixingLayer) Scale() float64 { return m.Velocity }

// Thickness is D.
func (m MixingLayer) Thickness() float64 { return m.Width }

func (m MixingLayer) String() string {
	return fmt.Sprintf("mixing-layer velocity=%v width=%v", m.Velocity, m.Width)
}

// MomentumThickness is ∫(¼ − (u/U)²) dy of a mean profile on nodes that are spacing apart.
func (m MixingLayer) MomentumThickness(mean []float64, spacing float64) (thickness float64) {
	for _, u := range mean {
		thickness += (0.25 - u*u/(m.Velocity*m.Velocity)) * spacing
	}
	return thickness
}
