package kernel

import (
	"unsafe"

	"eddyline/internal/vector"
)

// Diffuse is diffusePlain on the active vector path.
func Diffuse(padded []float64, r, push float64) {
	switch u, n := &padded[Margin], len(padded)-2*Margin; {
	case vector.Active == vector.Plain:
		diffusePlain(padded, r, push)
	case vector.Active == vector.AVX512 && push == 0:
		diffuseAVX512(u, n, r, push)
	case vector.Active == vector.AVX512:
		diffuseForcedAVX512(u, n, r, push)
	case push == 0:
		diffuseAVX2(u, n, r, push)
	default:
		diffuseForcedAVX2(u, n, r, push)
	}
}

// dissipators has a kernel for each vector path and number of fields.
var dissipators = [...][4]func(loss, u, v, w *float64, n int, r, push, ofSlopes, ofBends float64){
	vector.AVX2:   {1: dissipate1AVX2, 2: dissipate2AVX2, 3: dissipate3AVX2},
	vector.AVX512: {1: dissipate1AVX512, 2: dissipate2AVX512, 3: dissipate3AVX512},
}

// Dissipate is dissipatePlain on the active vector path.
func Dissipate(loss []float64, fields [][]float64, r, push float64) {
	if vector.Active == vector.Plain {
		dissipatePlain(loss, fields, r, push)
		return
	}
	var nodes [3]*float64
	for i, padded := range fields {
		nodes[i] = &padded[:len(loss)+2*Margin][Margin]
	}
	ofSlopes, ofBends := lossWeights(r)
	dissipators[vector.Active][len(fields)](&loss[0], nodes[0], nodes[1], nodes[2], len(loss), r, push, ofSlopes, ofBends)
}

// Accumulate is accumulatePlain on the active vector path.
func Accumulate(sum, low, high []int64, u []float64, scale float64) bool {
	// The vector forms return the OR of every q ^ 2q, whose upper half is zero if q fits 32 bits.
	n := len(u)
	switch sum, low, high = sum[:n], low[:n], high[:n]; vector.Active {
	case vector.AVX512:
		return accumulateAVX512(&sum[0], &low[0], &high[0], &u[0], n, scale)>>32 == 0
	case vector.AVX2:
		return accumulateAVX2(&sum[0], &low[0], &high[0], &u[0], n, scale)>>32 == 0
	default:
		return accumulatePlain(sum, low, high, u, scale)
	}
}

// Narrow is narrowPlain on the active vector path.
func Narrow(dst []float32, u []float64) {
	whole := 0
	if vector.Active != vector.Plain && len(u) >= 8 {
		whole = len(u) &^ 7
		narrowAVX2(&dst[:whole][0], &u[0], whole)
	}
	narrowPlain(dst[whole:], u[whole:])
}

// Extents is extentsPlain on the active vector path.
func Extents(dst []Extent, u []float64) {
	if vector.Active == vector.Plain {
		extentsPlain(dst, u)
		return
	}
	_ = u[len(dst)*Block+1]
	extentsAVX2(&dst[0], &u[0], len(dst))
}

// Merge is mergePlain on the active vector path.
func Merge(dst, src []Extent) {
	if vector.Active == vector.Plain {
		mergePlain(dst, src)
		return
	}
	_ = src[2*len(dst)-1]
	mergeAVX2(&dst[0], &src[0], len(dst))
}

// Raise is raisePlain on the active vector path, for 2 or 3 components.
func Raise(bands []Band, cells []int, speeds []PerClass, blocks []Extent, stride, from, to int, classes *Classes) int {
	if vector.Active == vector.Plain {
		return raisePlain(bands, cells, speeds, blocks, stride, from, to, classes)
	}
	_, _, _ = bands[to-from-1], cells[to-from-1], speeds[to-1]
	raise := raise2AVX2
	if len(blocks) == 3*stride {
		raise = raise3AVX2
	}
	return raise((*[8]float64)(unsafe.Pointer(&bands[0])), &cells[0], &speeds[from], &blocks[from],
		stride, from, to, (*[16]float64)(unsafe.Pointer(classes)))
}

// Round is roundPlain on the active vector path, for whole granules.
func Round(q []int64, u []float64, offset, scale float64) {
	if vector.Active == vector.Plain {
		roundPlain(q, u, offset, scale)
		return
	}
	roundAVX2(&q[0], &u[:len(q)][0], len(q), offset, scale)
}

// AddPowers is addPowersPlain likewise.
func AddPowers(sums, q []int64) {
	if vector.Active == vector.Plain {
		addPowersPlain(sums, q)
		return
	}
	addPowersAVX2(&sums[:PowerLimbs*len(q)][0], &q[0], len(q))
}

// AddProducts is addProductsPlain likewise.
func AddProducts(sums, a, b []int64) {
	if vector.Active == vector.Plain {
		addProductsPlain(sums, a, b)
		return
	}
	addProductsAVX2(&sums[:ProductLimbs*len(a)][0], &a[0], &b[:len(a)][0], len(a))
}

type exchanger func(u, v, w, conductance, inverseMass, volume, lost *float64, n int, factor, push float64,
	lower, upper *[3]float64)

// These have a kernel for each number of fields.
var (
	exchangers       = [...]exchanger{1: exchange1AVX2, 2: exchange2AVX2, 3: exchange3AVX2}
	losingExchangers = [...]exchanger{1: exchange1LoseAVX2, 2: exchange2LoseAVX2, 3: exchange3LoseAVX2}
)

func first(row []float64) *float64 { return unsafe.SliceData(row) }

// Exchange is exchangePlain on the active vector path.
func Exchange(r *Run, cells int) {
	if vector.Active == vector.Plain {
		exchangePlain(r, cells)
		return
	}
	exchange := exchangers[r.Count]
	if r.Lost != nil {
		exchange = losingExchangers[r.Count]
	}
	_ = r.Fields[0][:cells+Slack/2]
	exchange(first(r.Fields[0]), first(r.Fields[1]), first(r.Fields[2]), first(r.Conductance), first(r.InverseMass),
		first(r.Volume), first(r.Lost), cells, r.Factor, r.Push, &r.Lower, &r.Upper)
}

// Weigh is weighPlain likewise, for one face or more.
func Weigh(weight, jump, scale, u, v, w []float64, isLinear bool) float64 {
	switch n := len(weight); {
	case vector.Active == vector.Plain:
		return weighPlain(weight, jump, scale, u, v, w, isLinear)
	case w == nil:
		return weigh2AVX2(&weight[0], &jump[0], &scale[0], &u[0], &v[0], nil, n, isLinear)
	default:
		return weigh3AVX2(&weight[0], &jump[0], &scale[0], &u[0], &v[0], &w[0], n, isLinear)
	}
}
