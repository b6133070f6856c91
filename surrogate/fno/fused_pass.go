package fno

import (
	"math"

	"eddyline/internal/vector"
	"eddyline/surrogate/fno/internal/kernel"
)

// pass takes one sample at a time through the network, so that its values stay in cache.
// Values are [point, channel]. Each layer's forward and backward stand side by side.
type pass struct {
	Network
	layout
	transform *transform
	weights   []float32
	scratch   halves

	input, lifted, decoded, output []float32
	hidden                         []haloed     // the input of each Fourier layer, and the last one's output
	spectra                        []quadrature // of each Fourier layer's input
	mixed                          []float32    // a spectrum

	// The rest is for training only.
	adjoint                   []float32 // the weights with each matrix transposed and the taps reversed
	gradient                  []float32 // laid out as the weights; the spectral part is left alone
	liftedSlope, decodedSlope []float32
	slopes                    [][]float32 // of the GELU that made each of hidden, if any
	back                      [2]haloed   // ∂loss/∂hidden, in turns
	backSpectra               []quadrature
}

// haloed is the rows of a layer between Kernel/2 rows of zeros on each side. Overlapping windows
// of the whole then turn the bypass convolution into one matrix product.
type haloed struct{ whole, rows []float32 }

func (n Network) newHaloed() haloed {
	whole := vector.Aligned[float32]((n.padded() + n.Kernel - 1) * n.Width)
	return haloed{whole, whole[n.Kernel/2*n.Width:][:n.padded()*n.Width]}
}

// quadrature holds a spectrum x as the planes −Im, Re, Im, −Re, each [mode, channel]. Two planes
// in a row are then i·x, x or −i·x, which turns complex products into real ones.
type quadrature []float32

const timesI, asItIs, timesMinusI = 0, 1, 2 // the first plane of each

// newPass returns a pass for prediction or, given adjoint weights, for training.
func newPass(n Network, t *transform, weights, adjoint []float32) *pass {
	floats, plane := vector.Aligned[float32], n.Modes*n.Width
	p := &pass{
		Network: n, layout: n.layout(), transform: t, weights: weights, adjoint: adjoint, scratch: t.newHalves(),
		input: floats(n.Points * (n.Inputs + 1)), lifted: floats(n.Points * (n.Width / 2)),
		output: floats(n.Points * n.Outputs), mixed: floats(2 * plane), slopes: make([][]float32, n.Layers+1),
	}
	copy(p.input[n.Inputs*n.Points:], n.coordinate())
	if adjoint == nil { // nothing is needed again, so two buffers take turns
		turns, spectrum := [2]haloed{n.newHaloed(), n.newHaloed()}, floats(4*plane)
		for i := range n.Layers + 1 {
			p.hidden, p.spectra = append(p.hidden, turns[i%2]), append(p.spectra, spectrum)
		}
		p.decoded = turns[(n.Layers+1)%2].rows
		return p
	}
	for i := range n.Layers + 1 {
		p.hidden = append(p.hidden, n.newHaloed())
		p.spectra, p.backSpectra = append(p.spectra, floats(4*plane)), append(p.backSpectra, floats(4*plane))
		if i > 0 && i < n.Layers {
			p.slopes[i] = floats(n.padded() * n.Width)
		}
	}
	p.decoded, p.decodedSlope, p.liftedSlope = floats(n.Points*n.Width), floats(n.Points*n.Width), floats(len(p.lifted))
	p.gradient, p.back = floats(len(weights)), [2]haloed{n.newHaloed(), n.newHaloed()}
	return p
}

// cut returns rows from … to of values, or nil for nil.
func cut(values []float32, width, from, to int) []float32 {
	if values == nil {
		return nil
	}
	return values[from*width : to*width]
}

// forward computes one sample: input and output are [channel, point].
func (p *pass) forward(output, input []float32) {
	w, narrow := p.Width, p.Width/2
	copy(p.input, input[:p.Inputs*p.Points])
	for from := 0; from < p.Points; from += chunk {
		to := min(from+chunk, p.Points)
		lifted := cut(p.lifted, narrow, from, to)
		p.denseForward(p.lift[0], lifted, kernel.Rows(p.input[from:], p.Points).T())
		kernel.Activate(kernel.GELU, lifted, cut(p.liftedSlope, narrow, from, to))
		p.denseForward(p.lift[1], cut(p.hidden[0].rows, w, from, to), kernel.Rows(lifted, narrow))
	}
	clear(p.hidden[0].rows[p.Points*w:])
	for i := range p.layers {
		p.fourierForward(i)
	}
	for from := 0; from < p.Points; from += chunk {
		to := min(from+chunk, p.Points)
		decoded := cut(p.decoded, w, from, to)
		p.denseForward(p.decoder[0], decoded, kernel.Rows(p.hidden[p.Layers].rows[from*w:], w))
		kernel.Activate(kernel.SiLU, decoded, cut(p.decodedSlope, w, from, to))
		p.denseForward(p.decoder[1], cut(p.output, p.Outputs, from, to), kernel.Rows(decoded, w))
	}
	kernel.Transpose(output, p.output, p.Points, p.Outputs)
}

// backward follows forward, given ∂loss/∂output. It adds to the gradient of all but the spectral
// weights, and leaves in spectra and backSpectra what their gradient needs.
func (p *pass) backward(dOutput []float32) {
	w, narrow := p.Width, p.Width/2
	kernel.Transpose(p.output, dOutput, p.Outputs, p.Points)
	dHidden := p.back[p.Layers%2].rows
	for from := 0; from < p.Points; from += chunk {
		to := min(from+chunk, p.Points)
		dDecoded := cut(p.scratch[0], w, 0, to-from)
		p.denseBackward(p.decoder[1], dDecoded, cut(p.output, p.Outputs, from, to), kernel.Rows(p.decoded[from*w:], w))
		kernel.Scale(dDecoded, p.decodedSlope[from*w:])
		p.denseBackward(p.decoder[0], dHidden[from*w:], dDecoded, kernel.Rows(p.hidden[p.Layers].rows[from*w:], w))
	}
	clear(dHidden[p.Points*w:])
	for i := p.Layers - 1; i >= 0; i-- {
		p.fourierBackward(i)
	}
	for from := 0; from < p.Points; from += chunk {
		to := min(from+chunk, p.Points)
		dLifted := cut(p.scratch[0], narrow, 0, to-from)
		p.denseBackward(p.lift[1], dLifted, cut(p.back[0].rows, w, from, to), kernel.Rows(p.lifted[from*narrow:], narrow))
		kernel.Scale(dLifted, p.liftedSlope[from*narrow:])
		p.denseBackward(p.lift[0], nil, dLifted, kernel.Rows(p.input[from:], p.Points).T())
	}
}

// denseForward sets y = x·W + b.
func (p *pass) denseForward(d dense, y []float32, x kernel.Matrix) {
	kernel.Product(kernel.Rows(y, d.out), kernel.Rows(d.bias.of(p.weights), 0), x,
		kernel.Rows(d.weight.of(p.weights), d.out), len(y)/d.out, d.out, d.in)
}

var ones = kernel.Matrix{Data: []float32{1}}

// denseBackward adds xᵀ·dy to dW and Σdy to db, and sets dx = dy·Wᵀ unless dx is nil.
func (p *pass) denseBackward(d dense, dx, dy []float32, x kernel.Matrix) {
	rows, dY := len(dy)/d.out, kernel.Rows(dy, d.out)
	dW, dB := kernel.Rows(d.weight.of(p.gradient), d.out), kernel.Rows(d.bias.of(p.gradient), d.out)
	kernel.Product(dW, dW, x.T(), dY, d.in, d.out, rows)
	kernel.Product(dB, dB, ones, dY, 1, d.out, rows)
	if dx != nil {
		kernel.Product(kernel.Rows(dx, d.in), p.transform.zeros, dY, kernel.Rows(d.weight.of(p.adjoint), d.in), rows, d.in,
			d.out)
	}
}

// fourierForward sets hidden[i+1] = GELU(irfft(W·rfft(hidden[i])) + bypass(hidden[i])).
func (p *pass) fourierForward(i int) {
	layer, x, y := p.layers[i], p.hidden[i], p.hidden[i+1].rows
	p.mix(p.spectra[i], x.rows, layer.spectral.of(p.weights), timesI)
	for c, bias := range layer.bypass.bias.of(p.weights) {
		p.mixed[c] += bias * p.constantMode()
	}
	p.transform.synthesise(y, p.mixed, p.scratch, func(from, to int) {
		p.addBypass(y, x, layer.bypass.weight.of(p.weights), from, to)
		if i < p.Layers-1 {
			kernel.Activate(kernel.GELU, cut(y, p.Width, from, to), cut(p.slopes[i+1], p.Width, from, to))
		}
	})
}

// fourierBackward is the same operator with the adjoint weights, and then the slope of the GELU before.
func (p *pass) fourierBackward(i int) {
	layer, w, dy, dx := p.layers[i], p.Width, p.back[(i+1)%2], p.back[i%2].rows
	p.mix(p.backSpectra[i], dy.rows, layer.spectral.of(p.adjoint), timesMinusI)
	dBias, dW := layer.bypass.bias.of(p.gradient), kernel.Rows(layer.bypass.weight.of(p.gradient), w)
	for c := range dBias {
		dBias[c] += p.backSpectra[i][asItIs*p.Modes*w+c] * p.constantMode()
	}
	p.transform.synthesise(dx, p.mixed, p.scratch, func(from, to int) {
		p.addBypass(dx, dy, layer.bypass.weight.of(p.adjoint), from, to)
		if i > 0 {
			kernel.Scale(cut(dx, w, from, to), p.slopes[i][from*w:])
		}
		kernel.Product(dW, dW, kernel.Rows(p.hidden[i].whole[from*w:], w).T(), kernel.Rows(dy.rows[from*w:], w), p.Kernel*w,
			w, to-from)
	})
}

// constantMode is the amplitude of mode 0 for a value of 1 everywhere. It carries the bias.
func (p *pass) constantMode() float32 { return float32(math.Sqrt(float64(p.transform.length))) }

// mix puts the spectrum x of h in spectrum, and sets mixed = x·Re W + (turn·x)·Im W for each mode.
func (p *pass) mix(spectrum quadrature, h, weights []float32, turn int) {
	w, plane := p.Width, p.Modes*p.Width
	p.transform.analyse(spectrum[asItIs*plane:], h, p.scratch)
	for i, im := range spectrum[2*plane : 3*plane] {
		spectrum[i], spectrum[3*plane+i] = -im, -spectrum[plane+i]
	}
	for mode := range p.Modes {
		y, matrices := kernel.Rows(p.mixed[mode*w:], plane), weights[mode*2*w*w:]
		kernel.Product(y, p.transform.zeros, kernel.Rows(spectrum[asItIs*plane+mode*w:], plane), kernel.Rows(matrices, w),
			2, w, w)
		kernel.Product(y, y, kernel.Rows(spectrum[turn*plane+mode*w:], plane), kernel.Rows(matrices[w*w:], w), 2, w, w)
	}
}

// addBypass adds the convolution of x with weights to some rows of y.
func (p *pass) addBypass(y []float32, x haloed, weights []float32, from, to int) {
	w := p.Width
	sum := kernel.Rows(y[from*w:], w)
	kernel.Product(sum, sum, kernel.Rows(x.whole[from*w:], w), kernel.Rows(weights, w), to-from, w, p.Kernel*w)
}

// Predict implements [Predictor].
func (p *pass) Predict(outputs, inputs []float32) error {
	for ; len(inputs) > 0; outputs, inputs = outputs[p.Outputs*p.Points:], inputs[p.Inputs*p.Points:] {
		p.forward(outputs, inputs)
	}
	return nil
}
