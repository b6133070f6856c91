package model

import "math"

// Grid is nodes on a line that is centred on y = 0.
type Grid struct {
	Points int
	Length float64 // m
	// Stretch is 0 if the nodes are evenly spaced, as the uniform engine needs them. Above 0 they crowd
	// towards the ends, as tanh(Stretch·ξ) does for even ξ from −1 to 1. Below 0 they crowd towards
	// the middle, as sinh does.
	Stretch float64
}

// Spacing is Δy, in m. On a stretched grid it is the mean.
func (g Grid) Spacing() float64 { return g.Length / float64(g.Points-1) }

// Even is the grid without its stretch.
func (g Grid) Even() Grid { return Grid{Points: g.Points, Length: g.Length} }

// Y returns the positions of the nodes, in m. They are exactly symmetric about 0.
func (g Grid) Y() []float64 {
	y := make([]float64, g.Points)
	for j := range y {
		y[j] = g.At(float64(j))
	}
	return y
}

// At is the position of a node, or of a place between two.
func (g Grid) At(node float64) float64 {
	middle := float64(g.Points-1) / 2
	if g.Stretch == 0 {
		return (node - middle) * g.Spacing()
	}
	shape := Tanh
	if g.Stretch < 0 {
		shape = sinh
	}
	return g.Length / 2 * (shape(g.Stretch*((node-middle)/middle)) / shape(g.Stretch))
}

// Gap is the distance from a node to the next.
func (g Grid) Gap(node int) float64 {
	if g.Stretch == 0 {
		return g.Spacing()
	}
	return g.At(float64(node+1)) - g.At(float64(node))
}

// Faces returns the ends of the stretches that the nodes stand for, which meet halfway between them.
func (g Grid) Faces() []float64 { return FacesAround(g.Y()) }

// FacesAround does so for any rising places. The first face and the last are on the outer places.
func FacesAround(y []float64) []float64 {
	faces := make([]float64, len(y)+1)
	faces[0], faces[len(y)] = y[0], y[len(y)-1]
	for j := 1; j < len(y); j++ {
		faces[j] = (y[j-1] + y[j]) / 2
	}
	return faces
}

// Geometry is the shape of the space that the line crosses.
type Geometry int

// The geometries. A round line is a diameter, so y is the radius with a sign.
const (
	Planar Geometry = iota
	Round
)

// Area is that of the surface at y, through which fluxes pass.
func (g Geometry) Area(y float64) float64 {
	if g == Round {
		return math.Abs(y)
	}
	return 1
}

// Volume is that between 0 and y, with the sign of y.
func (g Geometry) Volume(y float64) float64 {
	if g == Round {
		return y * math.Abs(y) / 2
	}
	return y
}

// Place is the y that has such a volume.
func (g Geometry) Place(volume float64) float64 {
	if g == Round {
		return math.Copysign(math.Sqrt(2*math.Abs(volume)), volume)
	}
	return volume
}

// Volumes gives those between some faces.
func (g Geometry) Volumes(faces []float64) []float64 {
	volumes := make([]float64, len(faces)-1)
	for j := range volumes {
		volumes[j] = g.Volume(faces[j+1]) - g.Volume(faces[j])
	}
	return volumes
}
