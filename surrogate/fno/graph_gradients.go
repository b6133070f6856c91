package fno

import . "github.com/gomlx/gomlx/core/graph"

// GoMLX derives every gradient, but some can be had more cheaply. noteGradient catches that of a
// result, and replaceGradient makes an operand's from it. What GoMLX derived is then never computed.

// noteGradient returns y, and sets *dy to ∂loss/∂y once that is derived.
func noteGradient(y *Node, dy **Node) *Node {
	return IdentityWithCustomGradient(y, func(_, gradient *Node) *Node {
		*dy = gradient
		return gradient
	})
}

// replaceGradient returns x for one use, whose part in ∂loss/∂x is what gradient returns.
func replaceGradient(x *Node, gradient func() *Node) *Node {
	return IdentityWithCustomGradient(x, func(_, _ *Node) *Node { return gradient() })
}

// product is a·b, of matrices or of stacks of them. GoMLX would form b's gradient transposed, and
// then copy it the right way round.
func product(a, b *Node) *Node {
	var dy *Node
	b = replaceGradient(b, func() *Node { return transposedProduct(a, dy) })
	return noteGradient(contract(a, a.Rank()-1, b), &dy)
}

// transposedProduct is aᵀ·b.
func transposedProduct(a, b *Node) *Node { return contract(a, a.Rank()-2, b) }

// contract sums over an axis of a and the rows of b.
func contract(a *Node, axis int, b *Node) *Node {
	stack := []int{0}[:a.Rank()-2]
	return DotGeneral(a, []int{axis}, stack, b, []int{len(stack)}, stack)
}
