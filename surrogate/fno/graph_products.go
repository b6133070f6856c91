package fno

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// A GPU gives each tile of a product's result to one of its hundred or so processors, which then
// sums all the terms. These limits share out a product that has few tiles and many terms.
const (
	tileSize    = 64
	wantedTiles = 256
	leastTerms  = 32 // of one part of a sum
)

// longProduct is aᵀ·b, for matrices with many rows. It multiplies equal parts of the rows side by
// side, and then adds the results.
func longProduct(a, b *Node) *Node {
	terms, rows, columns := a.Shape().Dim(0), a.Shape().Dim(1), b.Shape().Dim(1)
	tiles := ceilDiv(rows, tileSize) * ceilDiv(columns, tileSize)
	parts := max(1, min(wantedTiles/tiles, terms/leastTerms))
	for terms%parts != 0 {
		parts--
	}
	if parts == 1 {
		return transposedProduct(a, b)
	}
	partial := transposedProduct(Reshape(a, parts, -1, rows), Reshape(b, parts, -1, columns))
	return Reshape(sumRows(Reshape(partial, parts, -1)), rows, columns)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// sumRows is [1, column]. It is a product because a GPU's own sum adds in an order that changes
// from run to run.
func sumRows(x *Node) *Node {
	ones := Ones(x.Graph(), shapes.Make(x.DType(), 1, x.Shape().Dim(0)))
	return MatMul(ones, x)
}

// stackedProduct is a·b for stacks of matrices. GoMLX would form b's gradient transposed, and
// then copy it the right way round.
func stackedProduct(a, b *Node) *Node {
	var dy *Node
	b = replaceGradient(b, func() *Node { return transposedProduct(a, dy) })
	return noteGradient(contract(a, 2, b), &dy)
}

// transposedProduct is aᵀ·b, of matrices or of stacks of them.
func transposedProduct(a, b *Node) *Node { return contract(a, a.Rank()-2, b) }

// contract sums over an axis of a and the rows of b.
func contract(a *Node, axis int, b *Node) *Node {
	if a.Rank() == 2 {
		return DotGeneral(a, []int{axis}, nil, b, []int{0}, nil)
	}
	return DotGeneral(a, []int{axis}, []int{0}, b, []int{1}, []int{0})
}
