// Package kernel holds the inner loops of the fused engine. Each has a plain Go form, here, and
// vector forms that agree with it to float32 rounding.
package kernel

import "math"

//go:generate go run eddyline/internal/asmgen -set network -out generated_amd64.s -stubs generated_amd64.go -pkg kernel

// Matrix is a view whose element (i, j) is Data[i·Row + j·Col].
type Matrix struct {
	Data     []float32
	Row, Col int
}

// Rows views data as rows that are stride apart. A stride of 0 repeats one row.
func Rows(data []float32, stride int) Matrix { return Matrix{data, stride, 1} }

// T is the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Col, m.Row} }

// productPlain sets c = start + a·b, for a of m × depth and b of depth × n. Only a may have a
// Col other than 1. start may be c.
func productPlain(c, start, a, b Matrix, m, n, depth int) {
	for i := range m {
		row := c.Data[i*c.Row:][:n]
		copy(row, start.Data[i*start.Row:][:n])
		for k := range depth {
			factor := a.Data[i*a.Row+k*a.Col]
			for j, value := range b.Data[k*b.Row:][:n] {
				row[j] += factor * value
			}
		}
	}
}

// Activation is a function of the form x·gate(x).
type Activation int

// The activations.
const (
	GELU Activation = iota // the gate is the normal distribution function
	SiLU                   // the gate is the logistic function
)

// activatePlain applies f to h in place. If slope is not nil it receives the derivatives.
func activatePlain(f Activation, h, slope []float32) {
	for i, value := range h {
		x := float64(value)
		var gate, derivative float64
		if f == GELU {
			gate, derivative = (1+math.Erf(x/math.Sqrt2))/2, math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)
		} else {
			gate = 1 / (1 + math.Exp(-x))
			derivative = gate * (1 - gate)
		}
		h[i] = float32(x * gate)
		if slope != nil {
			slope[i] = float32(gate + x*derivative)
		}
	}
}

// butterflyPlain sets sum = a + b and difference = a − b, on rows of that width. The rows of
// difference and of b are taken in reverse order where their direction is −1, and in order for 1.
func butterflyPlain(sum, difference, a, b []float32, width, differenceDirection, bDirection int) {
	rows := len(sum) / width
	for row := range rows {
		d := difference[(firstRow(rows, differenceDirection)+row*differenceDirection)*width:]
		y := b[(firstRow(rows, bDirection)+row*bDirection)*width:]
		for j, x := range a[row*width:][:width] {
			sum[row*width+j], d[j] = x+y[j], x-y[j]
		}
	}
}

func firstRow(rows, direction int) int { return (rows - 1) * (1 - direction) / 2 }

// scalePlain multiplies x by by, element by element.
func scalePlain(x, by []float32) {
	for i := range x {
		x[i] *= by[i]
	}
}

// AdamStep holds the scalars of one Adam update, with the bias corrections folded in.
type AdamStep struct{ MeanRate, VarianceRate, Step, Floor float32 }

// adamPlain moves the running mean and variance towards the gradient and its square, and takes
// Step·mean/(√variance + Floor) from the weights.
func adamPlain(weights, mean, variance, gradient []float32, s AdamStep) {
	for i, g := range gradient {
		mean[i] += s.MeanRate * (g - mean[i])
		variance[i] += s.VarianceRate * (g*g - variance[i])
		weights[i] -= s.Step * mean[i] / (float32(math.Sqrt(float64(variance[i]))) + s.Floor)
	}
}

// transposePlain writes the transpose of src, which is rows × columns, to dst.
func transposePlain(dst, src []float32, rows, columns int) {
	for i := range rows {
		for j, value := range src[i*columns:][:columns] {
			dst[j*rows+i] = value
		}
	}
}
