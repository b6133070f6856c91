package kernel

import "math"

// These serve the adaptive engine, whose cell i lies between the faces i and i+1. Their vector forms may
// read up to Slack values past the end of any row, which must be finite.

// Slack is that number.
const Slack = 8

// Run is a stretch of cells, with up to three fields that diffuse alike. Each row begins at its first cell.
type Run struct {
	Fields      [3][]float64
	Count       int       // of those
	Conductance []float64 // of each face
	InverseMass []float64
	Volume      []float64
	Lost        []float64 // may be nil

	Factor       float64    // from conductance times difference to the flow across a face
	Push         float64    // what the first field gains for each unit of volume
	Lower, Upper [3]float64 // the flows at both ends, towards higher y
}

// exchangePlain takes an explicit step on so many cells. It adds to Lost what each takes from Σ mass·u²,
// which is flow·difference at both of its inner faces, less mass·change².
func exchangePlain(r *Run, cells int) {
	for field, u := range r.Fields[:r.Count] {
		in, lossBelow := r.Lower[field], 0.0
		for i := range cells {
			out, lossAbove := r.Upper[field], 0.0
			if i < cells-1 {
				difference := u[i] - u[i+1]
				out = float64(float64(r.Factor*r.Conductance[i+1]) * difference)
				lossAbove = float64(out * difference)
			}
			change := float64((in - out) * r.InverseMass[i])
			if r.Lost != nil {
				r.Lost[i] += lossBelow + lossAbove - float64((in-out)*change)
			}
			if field == 0 {
				change += float64(float64(r.Push*r.Volume[i]) * r.InverseMass[i])
			}
			u[i] += change
			in, lossBelow = out, lossAbove
		}
	}
}

// weighPlain sets each jump to the size of the difference between two successive vectors (u, v, w), and its
// weight to scale·jump^(3/2), or to scale·jump. It returns the sum of the weights. Without a third component w is nil.
func weighPlain(weight, jump, scale, u, v, w []float64, isLinear bool) float64 {
	var sums [4]float64 // as a vector has them
	for i := range weight {
		du, dv := u[i+1]-u[i], v[i+1]-v[i]
		square := float64(du*du) + float64(dv*dv)
		if w != nil {
			square += float64((w[i+1] - w[i]) * (w[i+1] - w[i]))
		}
		jump[i] = math.Sqrt(square)
		weight[i] = float64(jump[i] * scale[i])
		if !isLinear {
			weight[i] = float64(weight[i] * math.Sqrt(jump[i]))
		}
		sums[i%4] += weight[i]
	}
	return (sums[0] + sums[2]) + (sums[1] + sums[3])
}
