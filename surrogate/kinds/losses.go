package kinds

import (
	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"eddyline/surrogate/fno"
)

// All losses take and give what an [fno.Loss] does.

// RelativeLoss is the mean over channels of ‖output − target‖/‖target‖. A target whose rms is
// below floor counts as if it were that large.
func RelativeLoss(floor float64) fno.Loss {
	return func(output, target *Node) *Node {
		// The 1e-12 keeps the root's slope finite where the fit is perfect.
		miss := AddScalar(ReduceMean(Square(Sub(output, target)), 2), 1e-12)
		return ReduceMean(Sqrt(Div(miss, MaxScalar(ReduceMean(Square(target), 2), floor*floor))), 1)
	}
}

// weightedLoss is the mean over channels of the rms of output − target. The target's last channel
// weighs the points. The root lets a sample count for less the noisier it is.
func weightedLoss(output, target *Node) *Node {
	outputs := output.Shape().Dim(1)
	miss := Sub(output, Slice(target, AxisRange(), AxisRange(0, outputs)))
	weights := Slice(target, AxisRange(), AxisRange(outputs, outputs+1))
	return ReduceMean(Sqrt(AddScalar(ReduceMean(Mul(weights, Square(miss)), 2), 1e-10)), 1)
}

// physicsLoss adds to the mismatch weight × the mean square of δ − ν·Δt·∂²(u + δ/2)/∂y². The
// target's channels are δ, then ν·Δt·∂²u/∂y² on the same scale, then ν·Δt/Δy².
func physicsLoss(weight float64) fno.Loss {
	return func(output, target *Node) *Node {
		fields, points := output.Shape().Dim(1), output.Shape().Dim(2)
		channels := func(from, to int) *Node { return Slice(target, AxisRange(), AxisRange(from, to)) }
		nodes := func(x *Node, from, to int) *Node { return Slice(x, AxisRange(), AxisRange(), AxisRange(from, to)) }

		flux := Sub(nodes(output, 1, points), nodes(output, 0, points-1))
		flux = Pad(flux, ScalarZero(flux.Graph(), flux.DType()), compute.PadAxis{}, compute.PadAxis{},
			compute.PadAxis{Start: 1, End: 1})
		curvature := Sub(nodes(flux, 1, points+1), nodes(flux, 0, points))
		diffusion := Add(channels(fields, 2*fields), Mul(MulScalar(channels(2*fields, 2*fields+1), 0.5), curvature))
		return Add(fno.SquaredError(output, channels(0, fields)), MulScalar(fno.SquaredError(output, diffusion), weight))
	}
}
