package fno

import (
	"maps"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// SquaredError is the [Loss] that is the mean square of output − target.
func SquaredError(output, target *Node) *Node { return ReduceMean(Square(Sub(output, target)), 1, 2) }

// sumOfLosses takes a lone sample twice, at half weight. A GPU would sum its points, having one
// result to fill, in an order that changes from run to run.
func sumOfLosses(loss Loss, output, target *Node) *Node {
	if output.Shape().Dim(0) > 1 {
		return ReduceAllSum(loss(output, target))
	}
	return MulScalar(ReduceAllSum(loss(Concatenate([]*Node{output, output}, 0), Concatenate([]*Node{target, target}, 0))), 0.5)
}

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

func (n Network) outputGraph(weights, input *Node) *Node {
	return n.graph(parameters{weights, map[span]*Node{}}, input)
}

// gradientGraph is a scalar loss of the network's output, and its gradient as flat parameters.
func (n Network) gradientGraph(weights, input *Node, loss func(output *Node) *Node) (total, gradient *Node) {
	p := parameters{weights, map[span]*Node{}}
	total = loss(n.graph(p, input))
	var pieces []*Node
	for _, s := range slices.SortedFunc(maps.Keys(p.nodes), func(a, b span) int { return a.offset - b.offset }) {
		pieces = append(pieces, p.nodes[s])
	}
	return total, Concatenate(autodiff.Gradient(total, pieces...), 0)
}

// graph is the network: input and result are [sample, channel, point]. Inside, values are
// [point × sample, channel], so that no matrix product needs a transpose.
func (n Network) graph(p parameters, input *Node) *Node {
	l, samples := n.layout(), input.Shape().Dim(0)
	coordinate := BroadcastToDims(Reshape(Const(input.Graph(), n.coordinate()), 1, 1, n.Points), samples, 1, n.Points)
	h := Reshape(TransposeAllAxes(Concatenate([]*Node{input, coordinate}, 1), 2, 0, 1), -1, n.Inputs+1)

	h = l.lift[1].graph(p, gelu(l.lift[0].graph(p, h, samples, nil)), samples, nil)
	h = padRows(h, 0, (n.padded()-n.Points)*samples)
	analysis, synthesis := n.basisGraph(input.Graph())
	for i, layer := range l.layers {
		spectrum := n.mixGraph(p, layer, product(analysis, Reshape(h, n.padded(), -1)))
		if h = layer.bypass.graph(p, h, samples, Reshape(product(synthesis, spectrum), -1, n.Width)); i < n.Layers-1 {
			h = gelu(h)
		}
	}
	// The padding is dropped last, where there is least to copy.
	h = l.decoder[1].graph(p, activation.Swish(l.decoder[0].graph(p, h, samples, nil)), samples, nil)
	return TransposeAllAxes(Slice(Reshape(h, -1, samples, n.Outputs), AxisRange(0, n.Points)), 1, 2, 0)
}

// gelu is one kernel on a GPU. That of the Go backend is wrong by 4e-6, so there it is spelt out.
func gelu(x *Node) *Node {
	if x.Graph().Backend() != CPU() {
		return activation.Gelu(x)
	}
	return Mul(MulScalar(x, 0.5), OnePlus(Erf(MulScalar(x, 1/math.Sqrt2))))
}

func padRows(h *Node, before, after int) *Node {
	if before+after == 0 {
		return h
	}
	return Pad(h, ScalarZero(h.Graph(), h.DType()), compute.PadAxis{Start: before, End: after})
}

// graph is h·W + b, and plus unless it is nil.
func (d dense) graph(p parameters, h *Node, samples int, plus *Node) *Node {
	rows := h.Shape().Dim(0)
	if d.taps > 1 {
		padded, shifts := padRows(h, d.taps/2*samples, d.taps/2*samples), make([]*Node, d.taps)
		for tap := range shifts {
			shifts[tap] = Slice(padded, AxisRange(tap*samples, tap*samples+rows))
		}
		h = Concatenate(shifts, 1)
	}
	// The sum of dy's rows is two products: a GPU's own sum adds in an order that changes from run to run.
	sumRows := func(x *Node) *Node { return MatMul(Ones(x.Graph(), shapes.Make(x.DType(), 1, x.Shape().Dim(0))), x) }
	var dy *Node // one for the whole layer, and not product's, so that a backend can fuse the product with the sums
	weight := replaceGradient(p.node(d.weight, d.taps*d.in, d.out), func() *Node { return transposedProduct(h, dy) })
	bias := replaceGradient(p.node(d.bias, 1, d.out), func() *Node {
		return sumRows(Reshape(sumRows(Reshape(dy, -1, samples*d.out)), samples, d.out))
	})
	y := Add(MatMul(h, weight), bias)
	if plus != nil {
		y = Add(y, plus)
	}
	return noteGradient(y, &dy)
}

// basisGraph is the truncated Fourier transform, [mode × real and imaginary, point], and its inverse.
func (n Network) basisGraph(g *Graph) (analysis, synthesis *Node) {
	length, rows := n.padded(), 2*n.Modes
	waves, transposed := make([]float32, rows*length), make([]float32, length*rows)
	for mode := range n.Modes {
		for point := range length {
			for part, value := range n.wave(mode, point) {
				row := 2*mode + part
				waves[row*length+point], transposed[point*rows+row] = value, value
			}
		}
	}
	return ConstTensor(g, tensors.FromFlatDataAndDimensions(waves, rows, length)), ConstTensor(g, tensors.FromFlatDataAndDimensions(transposed, length, rows))
}

// mixGraph multiplies each mode of a spectrum x, [mode × real and imaginary, sample × channel], by
// its complex matrix. That is x·Re W + (i·x)·Im W, which is one real product.
func (n Network) mixGraph(p parameters, layer fourier, spectrum *Node) *Node {
	w := n.Width
	x := Reshape(spectrum, n.Modes, 2, -1, w)
	timesI := Mul(Reverse(x, 1), Reshape(Const(x.Graph(), []float32{-1, 1}), 1, 2, 1, 1))
	y := product(Reshape(Concatenate([]*Node{x, timesI}, 3), n.Modes, -1, 2*w), p.node(layer.spectral, n.Modes, 2*w, w))
	return Reshape(y, 2*n.Modes, -1)
}

// adamGraph is one update. scalars holds the fields of a kernel.AdamStep, in order.
func adamGraph(weights, mean, variance, scalars, gradient *Node) []*Node {
	scalar := func(i int) *Node { return Reshape(Slice(scalars, AxisElem(i))) }
	mean = Add(mean, Mul(scalar(0), Sub(gradient, mean)))
	variance = Add(variance, Mul(scalar(1), Sub(Square(gradient), variance)))
	return []*Node{Sub(weights, Mul(scalar(2), Div(mean, Add(Sqrt(variance), scalar(3))))), mean, variance}
}
