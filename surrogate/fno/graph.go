package fno

import (
	"maps"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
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
	outputs, targets := Concatenate([]*Node{output, output}, 0), Concatenate([]*Node{target, target}, 0)
	return MulScalar(ReduceAllSum(loss(outputs, targets)), 0.5)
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
	return n.graph(parameters{weights, map[span]*Node{}}, n.basisGraph(input.Graph()), input)
}

// gradientGraph is a scalar loss of the network's output, and its gradient as flat parameters.
func (n Network) gradientGraph(weights, input *Node, loss func(output *Node) *Node) (total, gradient *Node) {
	p := parameters{weights, map[span]*Node{}}
	total = loss(n.graph(p, n.basisGraph(input.Graph()), input))
	var pieces []*Node
	for _, s := range slices.SortedFunc(maps.Keys(p.nodes), func(a, b span) int { return a.offset - b.offset }) {
		pieces = append(pieces, p.nodes[s])
	}
	return total, Concatenate(autodiff.Gradient(total, pieces...), 0)
}

// graph is the network: input and result are [sample, channel, point]. Inside, values are
// [point × sample, channel], so that no matrix product needs a transpose.
func (n Network) graph(p parameters, basis, input *Node) *Node {
	l, samples := n.layout(), input.Shape().Dim(0)
	coordinate := BroadcastToDims(Reshape(Const(input.Graph(), n.coordinate()), 1, 1, n.Points), samples, 1, n.Points)
	h := Reshape(TransposeAllAxes(Concatenate([]*Node{input, coordinate}, 1), 2, 0, 1), -1, n.Inputs+1)

	h = l.lift[1].graph(p, gelu(l.lift[0].graph(p, h, samples)), samples)
	h = padRows(h, 0, (n.aligned()-n.Points)*samples)
	for i, layer := range l.layers {
		h = n.fourierGraph(p, layer, basis, h)
		if i < n.Layers-1 {
			h = gelu(h)
		}
	}
	// The padding is dropped last, where there is least to copy.
	h = l.decoder[1].graph(p, activation.Swish(l.decoder[0].graph(p, h, samples)), samples)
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

// graph is the pointwise layer h·W + b.
func (d dense) graph(p parameters, h *Node, samples int) *Node {
	var dy *Node
	weight := replaceGradient(p.node(d.weight, d.in, d.out), func() *Node { return longProduct(h, dy) })
	bias := replaceGradient(p.node(d.bias, 1, d.out), func() *Node {
		overPoints := sumRows(Reshape(dy, -1, samples*d.out))
		return sumRows(Reshape(overPoints, samples, d.out))
	})
	return noteGradient(Add(MatMul(h, weight), bias), &dy)
}

// adamGraph is one update. scalars holds the fields of a kernel.AdamStep, in order.
func adamGraph(weights, mean, variance, scalars, gradient *Node) []*Node {
	scalar := func(i int) *Node { return Reshape(Slice(scalars, AxisElem(i))) }
	mean = Add(mean, Mul(scalar(0), Sub(gradient, mean)))
	variance = Add(variance, Mul(scalar(1), Sub(Square(gradient), variance)))
	return []*Node{Sub(weights, Mul(scalar(2), Div(mean, Add(Sqrt(variance), scalar(3))))), mean, variance}
}
