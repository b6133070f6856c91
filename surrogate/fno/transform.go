package fno

import (
	"eddyline/internal/vector"
	"eddyline/surrogate/fno/internal/kernel"
)

// chunk is the number of rows that go through several kernels in turn while in the first cache.
const chunk = 48

// transform is the truncated Fourier transform of [point, channel] values. The cosines are even
// and the sines odd about the middle, so each acts on half the rows: on the sums of mirrored rows,
// or on their differences. A spectrum is [real and imaginary, mode, channel].
type transform struct {
	length, half, modes, width int
	analysis                   [2][]float32 // [mode, point of the first half], real and imaginary
	synthesis                  [2][]float32 // [point of the first half, mode]
	zeros                      kernel.Matrix
}

func newTransform(n Network) *transform {
	t := &transform{length: n.padded(), half: (n.padded() + 1) / 2, modes: n.Modes, width: n.Width}
	t.zeros = kernel.Rows(vector.Aligned[float32](max(n.Width, n.Outputs)), 0)
	for part := range 2 {
		t.analysis[part], t.synthesis[part] = make([]float32, t.modes*t.half), make([]float32, t.half*t.modes)
	}
	for mode := range t.modes {
		for point := range t.half {
			for part, value := range n.wave(mode, point) {
				t.synthesis[part][point*t.modes+mode] = value
				if 2*point+1 == t.length {
					value /= 2 // the middle row is its own mirror image
				}
				t.analysis[part][mode*t.half+point] = value
			}
		}
	}
	return t
}

// halves is scratch for one chunk's even and odd parts.
type halves [2][]float32

func (t *transform) newHalves() halves {
	return halves{vector.Aligned[float32](chunk * t.width), vector.Aligned[float32](chunk * t.width)}
}

// analyse writes the spectrum of h.
func (t *transform) analyse(spectrum, h []float32, scratch halves) {
	w := t.width
	for from := 0; from < t.half; from += chunk {
		rows := min(chunk, t.half-from)
		kernel.Butterfly(scratch[0][:rows*w], scratch[1], h[from*w:], h[(t.length-from-rows)*w:], w, 1, -1)
		for part := range 2 {
			sum, start := kernel.Rows(spectrum[part*t.modes*w:], w), t.zeros
			if from > 0 {
				start = sum
			}
			kernel.Product(sum, start, kernel.Rows(t.analysis[part][from:], t.half), kernel.Rows(scratch[part], w), t.modes, w,
				rows)
		}
	}
}

// synthesise writes the values of a spectrum to h, and calls finish once on each range of rows
// as soon as it is written.
func (t *transform) synthesise(h, spectrum []float32, scratch halves, finish func(from, to int)) {
	w := t.width
	for from := 0; from < t.half; from += chunk {
		rows := min(chunk, t.half-from)
		for part := range 2 {
			kernel.Product(kernel.Rows(scratch[part], w), t.zeros, kernel.Rows(t.synthesis[part][from*t.modes:], t.modes),
				kernel.Rows(spectrum[part*t.modes*w:], w), rows, w, t.modes)
		}
		mirror := t.length - from - rows
		kernel.Butterfly(h[from*w:][:rows*w], h[mirror*w:], scratch[0], scratch[1], w, -1, 1)
		finish(from, from+rows)
		finish(max(mirror, t.half), mirror+rows)
	}
}
