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
