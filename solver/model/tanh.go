package model

import "math"

// Tanh gives the same bits on every processor and in every build. Initial profiles use it, and a
// scalar's initial values are part of its case's [Stream].
func Tanh(x float64) float64 {
	if math.Abs(x) > 20 { // most of a line, and the same bits
		return math.Copysign(1, x)
	}
	e := expm1(-2 * math.Abs(x))
	return math.Copysign(e/(e+2), x)
}

// Gaussian is exp(−x²) likewise, to within 10⁻¹⁶.
func Gaussian(x float64) float64 { return 1 + expm1(-times(x, x)) }

func sinh(x float64) float64 {
	e := expm1(-math.Abs(x))
	return math.Copysign(times(e, e+2)/(2*(e+1)), x)
}

// Power is x to some exponent likewise, for x > 0. math.Pow rounds differently from processor to processor.
func Power(x, exponent float64) float64 {
	switch exponent {
	case 0:
		return 1
	case -1:
		return 1 / x
	}
	doublings := times(exponent, math.Log(x)) * math.Log2E
	whole := math.Ceil(doublings)
	return math.Ldexp(1+expm1((doublings-whole)*math.Ln2), int(whole))
}

// times is a product that is rounded before it is used. Compilers for arm64 and GOAMD64=v3 would
// otherwise fuse it with the sum that follows, which rounds differently.
func times(a, b float64) float64 { return float64(a * b) }

// expm1 is eˣ − 1 for x ≤ 0, with the bits that math.Expm1 has in the default amd64 build. The
// method and its constants are those of Sun's fdlibm.
func expm1(x float64) float64 {
	const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	if x <= -56*math.Ln2 {
		return -1
	}
	if !(x <= -0x1p-54) {
		return x
	}

	// x = k·ln 2 + r, with |r| ≤ ½·ln 2. Rounding r has left out the part in `lost`.
	k := 0.0
	if x <= -1.5*math.Ln2 {
		k = math.Trunc(times(math.Log2E, x) - 0.5)
	} else if x < -0.5*math.Ln2 {
		k = -1
	}
	high, low := x-times(k, ln2High), times(k, ln2Low)
	r := high - low
	lost := (high - r) - low

	// A rational function gives what eʳ − 1 lacks of r + r²/2.
	halfSquare := times(r, r/2)
	series := 0.0
	for _, coefficient := range [...]float64{
		-2.01099218183624371326e-07, 4.00821782732936239552e-06, -7.93650757867487942473e-05,
		1.58730158725481460165e-03, -3.33333333333331316428e-02, 1,
	} {
		series = coefficient + times(halfSquare, series)
	}
	t := 3 - times(series, r/2)
	e := times(halfSquare, (series-t)/(6-times(r, t)))
	if k == 0 {
		return r - (times(r, e) - halfSquare)
	}
	e = times(r, e-lost) - lost - halfSquare
	if k == -1 {
		return (r-e)/2 - 0.5
	}
	return math.Ldexp(1-(e-r), int(k)) - 1
}
