// Package fno is a one-dimensional Fourier Neural Operator and the engines that train it.
//
// The network is that of NVIDIA PhysicsNeMo, described in docs/surrogates.md. graph.go defines
// it and Adam as GoMLX graphs. The fused engine computes the same with tuned CPU kernels.
package fno

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"eddyline/internal/vector"
)

// Network is the shape of an operator. One sample's input and output are [channel, point].
type Network struct {
	Points  int `json:"points"`
	Inputs  int `json:"inputs"` // before the coordinate channel is added
	Outputs int `json:"outputs"`
	Width   int `json:"width"`
	Modes   int `json:"modes"`
	Layers  int `json:"layers"`
	Kernel  int `json:"kernel"` // points that each layer's bypass sees; odd
}

// MaxParameters is the largest network accepted.
const MaxParameters = 1 << 28

// Check reports a shape that cannot be built.
func (n Network) Check() error {
	switch {
	case n.Points < 2 || n.Inputs < 1 || n.Outputs < 1 || n.Width < 2 || n.Modes < 1 || n.Layers < 1:
		return errors.New("a network needs 2 points and channels or more, and an input, output, mode and layer")
	case n.Kernel < 1 || n.Kernel%2 == 0:
		return fmt.Errorf("the kernel width must be odd, not %d", n.Kernel)
	case n.Modes > n.Points/2:
		return fmt.Errorf("%d modes are more than %d points can hold: the limit is %d", n.Modes, n.Points, n.Points/2)
	}
	width := float64(n.Width)
	perLayer := width * width * (2*float64(n.Modes) + float64(n.Kernel))
	size := float64(n.Layers)*perLayer + width*(float64(n.Inputs)+float64(n.Outputs))
	if size > MaxParameters {
		return fmt.Errorf("the network would have %.3g parameters, and the limit is %d", size, MaxParameters)
	}
	return nil
}

// padded is the length that the Fourier layers work on: 8 more points for each 1001.
func (n Network) padded() int { return n.Points + (8*n.Points+500)/1001 }

// span is a stretch of the flat parameters.
type span struct{ offset, size int }

func (s span) of(flat []float32) []float32 { return flat[s.offset:][:s.size] }

// dense is a pointwise layer or, with several taps, a short convolution.
type dense struct {
	taps, in, out int
	weight        span // [tap, in, out]
	bias          span // [out]
}

// fourier is a Fourier layer.
type fourier struct {
	spectral span // [mode, real and imaginary, in, out]
	bypass   dense
}

// layout places every layer in the flat parameters, in the order that the engines compute with.
// The spectral weights come first, which keeps them aligned and leaves the others in one piece.
type layout struct {
	lift, decoder [2]dense
	layers        []fourier
	pointwise     span // all but the spectral weights
}

func (n Network) layout() (l layout) {
	next := 0
	take := func(size int) span {
		next += size
		return span{next - size, size}
	}
	layer := func(taps, in, out int) dense { return dense{taps, in, out, take(taps * in * out), take(out)} }
	for range n.Layers {
		l.layers = append(l.layers, fourier{spectral: take(n.Modes * 2 * n.Width * n.Width)})
	}
	start := next
	for i := range l.layers {
		l.layers[i].bypass = layer(n.Kernel, n.Width, n.Width)
	}
	l.lift = [2]dense{layer(1, n.Inputs+1, n.Width/2), layer(1, n.Width/2, n.Width)}
	l.decoder = [2]dense{layer(1, n.Width, n.Width), layer(1, n.Width, n.Outputs)}
	l.pointwise = span{start, next - start}
	return l
}

// Size is the number of parameters.
func (n Network) Size() int {
	pointwise := n.layout().pointwise
	return pointwise.offset + pointwise.size
}

// Flops is about the number of operations in one sample's prediction.
func (n Network) Flops() float64 {
	transforms, bypass := 8*n.Modes, 2*n.Width*n.Kernel
	return float64(n.Points) * float64(n.Width) * float64(n.Layers*(transforms+bypass)+3*n.Width)
}

// Tensor is one parameter tensor, with PhysicsNeMo's name and shape.
type Tensor struct {
	Name  string
	Shape []int

	offset    int
	strides   []int   // in the flat parameters, for each axis
	low, high float64 // initial values are uniform between these
}

// Tensors lists all parameters.
func (n Network) Tensors() []Tensor {
	var tensors []Tensor
	add := func(name string, d dense, rank int, weightBound, biasBound float64) {
		tensors = append(tensors,
			Tensor{
				name + ".weight", []int{d.out, d.in, d.taps}[:rank], d.weight.offset, []int{1, d.out, d.in * d.out}, -weightBound,
				weightBound,
			},
			Tensor{name + ".bias", []int{d.out}, d.bias.offset, []int{1}, -biasBound, biasBound})
	}
	xavier := func(name string, d dense, rank int) { add(name, d, rank, math.Sqrt(6/float64(d.in+d.out)), 0) }

	l, w := n.layout(), n.Width
	xavier("spec_encoder.lift_network.0.conv", l.lift[0], 3)
	xavier("spec_encoder.lift_network.2.conv", l.lift[1], 3)
	for i, layer := range l.layers {
		tensors = append(tensors, Tensor{
			fmt.Sprintf("spec_encoder.spconv_layers.%d.weights1", i), []int{w, w, n.Modes, 2},
			layer.spectral.offset, []int{w, 1, 2 * w * w, w * w}, 0, 1 / float64(w*w),
		})
		bound := 1 / math.Sqrt(float64(w*n.Kernel))
		add(fmt.Sprintf("spec_encoder.conv_layers.%d", i), layer.bypass, 3, bound, bound)
	}
	xavier("decoder_net.layers.0.linear", l.decoder[0], 2)
	xavier("decoder_net.final_layer.linear", l.decoder[1], 2)
	return tensors
}

// Places returns where each of the tensor's elements, in row-major order, lies in the flat parameters.
func (t Tensor) Places() []int {
	places := []int{t.offset}
	for axis, length := range t.Shape {
		finer := make([]int, 0, len(places)*length)
		for _, place := range places {
			for i := range length {
				finer = append(finer, place+i*t.strides[axis])
			}
		}
		places = finer
	}
	return places
}

// Gather returns the tensor's elements from flat parameters, in row-major order.
func (t Tensor) Gather(flat []float32) []float32 {
	places := t.Places()
	values := make([]float32, len(places))
	for i, place := range places {
		values[i] = flat[place]
	}
	return values
}

// InitialWeights draws flat parameters from the distributions that PhysicsNeMo starts with.
func (n Network) InitialWeights(seed uint64) []float32 {
	random, weights := rand.New(rand.NewPCG(seed, 0)), vector.Aligned[float32](n.Size())
	for _, tensor := range n.Tensors() {
		for _, place := range tensor.Places() {
			weights[place] = float32(tensor.low + (tensor.high-tensor.low)*random.Float64())
		}
	}
	return weights
}

// wave returns the real and imaginary part of a mode's basis function at a point.
//
// With so few modes, and a padded length that may be prime, the transform is fastest as a matrix
// product. The basis is scaled so that the inverse is its transpose, and its phase is taken from
// the middle of the line so that it is even or odd there. Neither changes irfft(W·rfft(h)).
func (n Network) wave(mode, point int) [2]float32 {
	length := float64(n.padded())
	sin, cos := math.Sincos(2 * math.Pi * float64(mode) * (float64(point) + 0.5) / length)
	scale := math.Sqrt(float64(min(mode+1, 2)) / length)
	return [2]float32{float32(scale * cos), float32(-scale * sin)}
}

// coordinate is the channel that follows the inputs.
func (n Network) coordinate() []float32 {
	x := make([]float32, n.Points)
	for j := range x {
		x[j] = float32(j) / float32(n.Points-1)
	}
	return x
}
