package fno

import (
	"math"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// parameters cuts the flat weights into a node for each span, and remembers them so that their
// gradients can be joined again.
type parameters struct {
	flat  *Node
	nodes map[span]*Node
}

func (p parameters) node(s span, shape ...int) *Node {
	p.nodes[s] = Slice(p.flat, AxisRange(s.offset, s.offset+s.size))
	return Reshape(p.nodes[s], shape...)
}

// graph is the network: input and result are [sample, channel, point]. Inside, values are
// [point, sample, channel], so that no matrix product needs a transpose.
func (n Network) graph(p parameters, input *Node) *Node {
	l, samples := n.layout(), input.Shape().Dim(0)
	coordinate := BroadcastToDims(Reshape(Const(input.Graph(), n.coordinate()), 1, 1, n.Points), samples, 1, n.Points)
	h := TransposeAllAxes(Concatenate([]*Node{input, coordinate}, 1), 2, 0, 1)

	h = l.lift[1].graph(p, gelu(l.lift[0].graph(p, h)))
	h = padPoints(h, 0, n.padded()-n.Points)
	for i, layer := range l.layers {
		if h = Add(n.spectralGraph(p, layer, h), layer.bypass.graph(p, h)); i < n.Layers-1 {
			h = gelu(h)
		}
	}
	h = l.decoder[0].graph(p, Slice(h, AxisRange(0, n.Points)))
	return TransposeAllAxes(l.decoder[1].graph(p, Mul(h, Sigmoid(h))), 1, 2, 0)
}

func gelu(x *Node) *Node { return Mul(MulScalar(x, 0.5), OnePlus(Erf(MulScalar(x, 1/math.Sqrt2)))) }

func padPoints(h *Node, before, after int) *Node {
	if before+after == 0 {
		return h
	}
	return Pad(h, ScalarZero(h.Graph(), h.DType()), compute.PadAxis{Start: before, End: after})
}

func (d dense) graph(p parameters, h *Node) *Node {
	points, samples := h.Shape().Dim(0), h.Shape().Dim(1)
	if d.taps > 1 {
		padded, shifts := padPoints(h, d.taps/2, d.taps/2), make([]*Node, d.taps)
		for tap := range shifts {
			shifts[tap] = Slice(padded, AxisRange(tap, tap+points))
		}
		h = Concatenate(shifts, 2)
	}
	h = MatMul(Reshape(h, points*samples, d.taps*d.in), p.node(d.weight, d.taps*d.in, d.out))
	return Reshape(Add(h, p.node(d.bias, 1, d.out)), points, samples, d.out)
}

// spectralGraph is irfft(W·rfft(h)), on the kept modes.
func (n Network) spectralGraph(p parameters, layer fourier, h *Node) *Node {
	length, samples, w := n.padded(), h.Shape().Dim(1), n.Width
	waves := make([]float32, n.Modes*2*length)
	for i := range waves {
		waves[i] = n.wave(i/length/2, i%length)[i/length%2]
	}
	basis := ConstTensor(h.Graph(), tensors.FromFlatDataAndDimensions(waves, 2*n.Modes, length))

	parts := func(x *Node) (re, im *Node) { // of [mode, 2, …]
		part := func(i int) *Node { return Reshape(Slice(x, AxisRange(), AxisElem(i)), n.Modes, -1, w) }
		return part(0), part(1)
	}
	xRe, xIm := parts(Reshape(MatMul(basis, Reshape(h, length, samples*w)), n.Modes, 2, samples, w))
	wRe, wIm := parts(p.node(layer.spectral, n.Modes, 2, w, w))
	mix := func(x, weight *Node) *Node { return Einsum("ksi,kio->kso", x, weight) }
	y := Stack([]*Node{Sub(mix(xRe, wRe), mix(xIm, wIm)), Add(mix(xRe, wIm), mix(xIm, wRe))}, 1)
	return Reshape(Einsum("kj,kc->jc", basis, Reshape(y, 2*n.Modes, samples*w)), length, samples, w)
}

// adamGraph is one update. scalars holds the fields of a kernel.AdamStep, in order.
func adamGraph(weights, mean, variance, gradient, scalars *Node) []*Node {
	scalar := func(i int) *Node { return Reshape(Slice(scalars, AxisElem(i))) }
	mean = Add(mean, Mul(scalar(0), Sub(gradient, mean)))
	variance = Add(variance, Mul(scalar(1), Sub(Square(gradient), variance)))
	return []*Node{Sub(weights, Mul(scalar(2), Div(mean, Add(Sqrt(variance), scalar(3))))), mean, variance}
}
