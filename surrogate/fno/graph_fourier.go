package fno

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// aligned is the number of points that the graph's Fourier layers carry. The padded length may be
// prime, and this one lets longProduct cut it. The further points act on nothing.
func (n Network) aligned() int { return ceilDiv(n.padded(), leastTerms) * leastTerms }

// basisGraph is the truncated Fourier basis, [aligned point, mode × real and imaginary].
func (n Network) basisGraph(g *Graph) *Node {
	columns := 2 * n.Modes
	waves := make([]float32, n.aligned()*columns)
	for point := range n.padded() {
		for mode := range n.Modes {
			wave := n.wave(mode, point)
			copy(waves[point*columns+2*mode:], wave[:])
		}
	}
	return ConstTensor(g, tensors.FromFlatDataAndDimensions(waves, n.aligned(), columns))
}

// fourierGraph is irfft(W·rfft(h)) + bypass(h), for h of [aligned point × sample, channel].
func (n Network) fourierGraph(p parameters, layer fourier, basis, h *Node) *Node {
	var dSpectrum, dMixed, dy *Node // the gradients of the loss, once they are derived

	// Spectra are [mode × real and imaginary, sample × channel].
	lines := replaceGradient(Reshape(h, n.aligned(), -1), func() *Node { return MatMul(basis, dSpectrum) })
	spectrum := noteGradient(longProduct(basis, lines), &dSpectrum)
	mixed := replaceGradient(n.mixGraph(p, layer, spectrum), func() *Node { return dMixed })
	spectral := Reshape(MatMul(basis, mixed), -1, n.Width)

	windows := n.windowsGraph(h)
	weight := p.node(layer.bypass.weight, n.Kernel*n.Width, n.Width)
	weight = replaceGradient(weight, func() *Node { return longProduct(windows, dy) })
	// The bias's gradient is the sum of dy over the points, which its constant mode already holds.
	bias := replaceGradient(p.node(layer.bypass.bias, 1, n.Width), func() *Node {
		constantMode := Reshape(Slice(dMixed, AxisElem(0)), -1, n.Width)
		return MulScalar(sumRows(constantMode), math.Sqrt(float64(n.padded())))
	})

	// In this order a backend can fuse both sums with the product.
	y := Add(Add(MatMul(windows, weight), bias), spectral)
	return IdentityWithCustomGradient(y, func(_, gradient *Node) *Node {
		dy = gradient
		dMixed = longProduct(basis, Reshape(dy, n.aligned(), -1))
		return gradient
	})
}

// windowsGraph sets beside each row of h those of the neighbouring points, with zeros beyond the
// padded line. That turns the bypass convolution into a matrix product.
func (n Network) windowsGraph(h *Node) *Node {
	if n.Kernel == 1 {
		return h
	}
	rows := h.Shape().Dim(0)
	samples := rows / n.aligned()
	reach, used := n.Kernel/2*samples, n.padded()*samples
	line := padRows(Slice(h, AxisRange(0, used)), reach, reach+rows-used)
	shifts := make([]*Node, n.Kernel)
	for tap := range shifts {
		shifts[tap] = Slice(line, AxisRange(tap*samples, tap*samples+rows))
	}
	return Concatenate(shifts, 1)
}

// mixGraph multiplies each mode of a spectrum x by its complex matrix. That is
// x·Re W + (i·x)·Im W, which is one real product.
func (n Network) mixGraph(p parameters, layer fourier, spectrum *Node) *Node {
	w := n.Width
	x := Reshape(spectrum, n.Modes, 2, -1, w)
	timesI := Mul(Reverse(x, 1), Reshape(Const(x.Graph(), []float32{-1, 1}), 1, 2, 1, 1))
	both := Reshape(Concatenate([]*Node{x, timesI}, 3), n.Modes, -1, 2*w)
	y := stackedProduct(both, p.node(layer.spectral, n.Modes, 2*w, w))
	return Reshape(y, 2*n.Modes, -1)
}
