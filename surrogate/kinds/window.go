package kinds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eddyline/solver/model"
)

// start is a free flow's initial u, with its own scales.
type start struct {
	model.Shape
	bounds
	reynolds, beta float64
	level          float64     // halfway between the free streams
	streams        [2]float64  // less the level
	area           model.Curve // the integral of u − level
}

func newStart(c Case) start {
	u := c.InitialU()
	last := len(u.Y) - 1
	s := start{Shape: model.NewShape(u), beta: c.Beta, level: (u.Values[0] + u.Values[last]) / 2}
	s.bounds = bounds{low: slices.Min(u.Values), high: slices.Max(u.Values)}
	s.reynolds = s.Range * s.Width / c.Viscosity
	s.streams = [2]float64{u.Values[0] - s.level, u.Values[last] - s.level}
	s.area = model.Curve{Y: u.Y, Values: make([]float64, len(u.Y))}
	for j := range last {
		s.area.Values[j+1] = s.area.Values[j] + ((u.Values[j]+u.Values[j+1])/2-s.level)*(u.Y[j+1]-u.Y[j])
	}
	return s
}

// age is t·ΔU/D.
func (s start) age(time float64) float64 { return time * s.Range / s.Width }

// averages is the mean of u over cells around evenly spaced nodes, so that noise between them is not aliased.
func (s start) averages(nodes []float64) []float64 {
	first, last := s.area.Y[0], s.area.Y[len(s.area.Y)-1]
	areaTo := func(y float64) float64 {
		return s.area.At(y) + s.streams[model.Lower]*min(0, y-first) + s.streams[model.Upper]*max(0, y-last)
	}
	spacing, averages := nodes[1]-nodes[0], make([]float64, len(nodes))
	for j, y := range nodes {
		averages[j] = s.level + (areaTo(y+spacing/2)-areaTo(y-spacing/2))/spacing
	}
	return averages
}

// variation is the sum of u's rises and falls, over ΔU. Wiggles finer than D/16 do not count.
func (s start) variation() float64 {
	u := s.averages(floats.Span(make([]float64, 33), s.Centre-s.Width, s.Centre+s.Width))
	return floats.Distance(u[1:], u[:len(u)-1], 1) / s.Range
}

// window is the stretch of line that holds the flow at one time.
type window struct {
	start
	nodes []float64
	// initial is the first u there. The network adds to smooth, which is that spread about as far as the flow has.
	initial, smooth, smoother []float64
	amplitude                 float64 // about the range of the mean
	unit                      float64 // of the network's outputs
	constants                 [windowConstants]float64
}

// The numbers of a window's inputs. The first few profiles change sign with u.
const windowProfiles, signedProfiles, windowConstants = 4, 3, 4

func (s start) window(time float64, points int) window {
	age := s.age(time)
	reach, diffused := s.Reach(age, s.beta), math.Sqrt(2*age/s.reynolds) // in widths
	half := 1.2 + 0.8*reach + 3*diffused
	w := window{start: s, nodes: floats.Span(make([]float64, points), s.Centre-half*s.Width, s.Centre+half*s.Width)}
	w.initial = s.averages(w.nodes)

	// Eddies take some time to begin. Until then the flow only diffuses, and the network has no say.
	begun := 1 - math.Exp(-age*s.beta/10)
	spacing := 2 * half / float64(points-1)
	w.smooth = blur(w.initial, math.Hypot(diffused, 0.15*reach*begun)/spacing)
	w.smoother = blur(w.initial, 0.12*half/spacing)
	w.amplitude = s.Range * (s.Jump + (1-s.Jump)/(1+0.4*reach))
	w.unit = w.amplitude * age / (age + 2)
	w.constants = [...]float64{
		math.Log(s.reynolds / 2000), 2 * math.Log(s.beta/2), math.Log((1 + age) / 20), math.Log(half / 3),
	}
	return w
}

// blur convolves values with a Gaussian of so many nodes. Beyond their ends they go on flat.
func blur(values []float64, deviation float64) []float64 {
	last := len(values) - 1
	kernel := make([]float64, 2*last+1)
	for k := range kernel {
		kernel[k] = math.Exp(max(-100, -square(float64(k-last)/deviation)/2))
	}
	floats.Scale(1/floats.Sum(kernel), kernel)
	padded := slices.Concat(slices.Repeat(values[:1], last), values, slices.Repeat(values[last:], last))
	blurred := make([]float64, len(values))
	for j := range blurred {
		blurred[j] = floats.Dot(kernel, padded[j:][:len(kernel)])
	}
	return blurred
}

// setInput writes the three profiles of u, the size of the slope, and the constants.
func (w window) setInput(input Sample) {
	last := len(w.nodes) - 1
	values := make([]float64, last+1)
	units := []float64{w.Range, w.amplitude, w.amplitude}
	for i, profile := range [][]float64{w.initial, w.smooth, w.smoother} {
		copy(values, profile)
		floats.AddConst(-w.level, values)
		input.setScaled(i, values, units[i]/2)
	}
	for j := range values {
		values[j] = math.Abs(w.smooth[min(j+1, last)] - w.smooth[max(j-1, 0)])
	}
	input.setScaled(signedProfiles, values, w.amplitude*10/float64(last))
	input.setConstants(windowProfiles, w.constants[:]...)
}
