package model

// Grid is evenly spaced nodes on a line that is centred on y = 0.
type Grid struct {
	Points int
	Length float64 // m
}

// Spacing is Δy, in m.
func (g Grid) Spacing() float64 { return g.Length / float64(g.Points-1) }

// Y returns the positions of the nodes, in m. They are exactly symmetric about 0.
func (g Grid) Y() []float64 {
	y := make([]float64, g.Points)
	middle := float64(g.Points-1) / 2
	for j := range y {
		y[j] = (float64(j) - middle) * g.Spacing()
	}
	return y
}
