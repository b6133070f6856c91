package kernel

import "eddyline/internal/vector"

type (
	tile        func(c, start, a, b *float32, cRow, startRow, aRow, aCol, bRow, depth, tiles int, mask *int32)
	elementwise func(x, y *float32, n int)
)

// strip is the tiles that are a given number of columns wide: height, 4, 2 and 1 rows high.
type strip struct {
	columns, height int
	tiles           [4]tile
}

// kernels is one vector path. The last of its strips is one vector wide and obeys a mask.
type kernels struct {
	lanes              int
	strips             []strip
	activate, training [2]elementwise
	scale              elementwise
	butterfly          func(sum, difference, a, b *float32, rows, rowBytes, differenceRow, bRow int)
	adam               func(weights, mean, variance, gradient *float32, n int, meanRate, varianceRate, step, floor float32)
}

var paths = [...]*kernels{
	vector.Plain: nil,
	vector.AVX2: {
		8,
		[]strip{
			{16, 6, [4]tile{product6x2AVX2, product4x2AVX2, product2x2AVX2, product1x2AVX2}},
			{8, 8, [4]tile{product8x1AVX2, product4x1AVX2, product2x1AVX2, product1x1AVX2}},
		},
		[2]elementwise{geluAVX2, siluAVX2}, [2]elementwise{geluSlopeAVX2, siluSlopeAVX2},
		scaleAVX2, butterflyAVX2, adamAVX2,
	},
	vector.AVX512: {
		16,
		[]strip{
			{64, 6, [4]tile{product6x4AVX512, product4x4AVX512, product2x4AVX512, product1x4AVX512}},
			{32, 8, [4]tile{product8x2AVX512, product4x2AVX512, product2x2AVX512, product1x2AVX512}},
			{16, 8, [4]tile{product8x1AVX512, product4x1AVX512, product2x1AVX512, product1x1AVX512}},
		},
		[2]elementwise{geluAVX512, siluAVX512}, [2]elementwise{geluSlopeAVX512, siluSlopeAVX512},
		scaleAVX512, butterflyAVX512, adamAVX512,
	},
}

// masks[16−n:] selects the first n lanes.
var masks = [32]int32{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

// deepest is how many rows of b a tile runs over at once: they then stay in the first cache.
const deepest = 96

// Product is productPlain on the active vector path.
func Product(c, start, a, b Matrix, m, n, depth int) {
	path := paths[vector.Active]
	if path == nil || m == 0 || depth == 0 {
		productPlain(c, start, a, b, m, n, depth)
		return
	}
	_, _ = c.Data[(m-1)*c.Row+n-1], start.Data[(m-1)*start.Row+n-1]
	_, _ = a.Data[(m-1)*a.Row+(depth-1)*a.Col], b.Data[(depth-1)*b.Row+n-1]
	for k := 0; k < depth; k, start = k+deepest, c {
		for j, strips := 0, path.strips; j < n; j += strips[0].columns {
			for len(strips) > 1 && strips[0].columns > n-j {
				strips = strips[1:]
			}
			i := 0
			for shape, height := range [4]int{strips[0].height, 4, 2, 1} {
				if m-i >= height {
					tiles := int(uint32(m-i) / uint32(height))
					strips[0].tiles[shape](&c.Data[i*c.Row+j], &start.Data[i*start.Row+j], &a.Data[i*a.Row+k*a.Col],
						&b.Data[k*b.Row+j], 4*c.Row, 4*start.Row, 4*a.Row, 4*a.Col, 4*b.Row,
						min(deepest, depth-k), tiles, &masks[max(0, 16-(n-j))])
					i += tiles * height
				}
			}
		}
	}
}

// whole is how many of n elements fill whole vectors. The plain forms do the rest.
func whole(n int) int {
	if path := paths[vector.Active]; path != nil {
		return n &^ (path.lanes - 1)
	}
	return 0
}

// Activate is activatePlain on the active vector path.
func Activate(f Activation, h, slope []float32) {
	n := whole(len(h))
	if n > 0 && slope == nil {
		paths[vector.Active].activate[f](&h[0], nil, n)
	} else if n > 0 {
		paths[vector.Active].training[f](&h[0], &slope[:n][0], n)
		slope = slope[n:]
	}
	activatePlain(f, h[n:], slope)
}

// Scale is scalePlain on the active vector path.
func Scale(x, by []float32) {
	n := whole(len(x))
	if n > 0 {
		paths[vector.Active].scale(&x[0], &by[:n][0], n)
	}
	scalePlain(x[n:], by[n:])
}

// Adam is adamPlain on the active vector path.
func Adam(weights, mean, variance, gradient []float32, s AdamStep) {
	n := whole(len(gradient))
	if n > 0 {
		paths[vector.Active].adam(&weights[:n][0], &mean[:n][0], &variance[:n][0], &gradient[0], n,
			s.MeanRate, s.VarianceRate, s.Step, s.Floor)
	}
	adamPlain(weights[n:], mean[n:], variance[n:], gradient[n:], s)
}

// Butterfly is butterflyPlain on the active vector path.
func Butterfly(sum, difference, a, b []float32, width, differenceDirection, bDirection int) {
	n, rows := len(sum), len(sum)/width
	if whole(width) == 0 {
		butterflyPlain(sum, difference, a, b, width, differenceDirection, bDirection)
		return
	}
	paths[vector.Active].butterfly(&sum[0], &difference[:n][firstRow(rows, differenceDirection)*width], &a[:n][0],
		&b[:n][firstRow(rows, bDirection)*width], rows, 4*width, 4*width*differenceDirection, 4*width*bDirection)
}

// Transpose is transposePlain on the active vector path.
func Transpose(dst, src []float32, rows, columns int) {
	if vector.Active == vector.Plain || rows < 8 || columns%4 != 0 {
		transposePlain(dst, src, rows, columns)
		return
	}
	_, _ = dst[rows*columns-1], src[rows*columns-1]
	for i := 0; i < rows; i += 8 {
		i := min(i, rows-8) // the last strip may overlap the one before
		transposeAVX2(&dst[i], &src[i*columns], 4*rows, 4*columns, columns)
	}
}
