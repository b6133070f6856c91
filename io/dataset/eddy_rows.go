package dataset

import "eddyline/io/dataset/internal/h5"

// packedEddies is the table of eddies in a piece: a row of integers an eddy, and its time apart.
type packedEddies struct {
	integers *h5.Array[int32]
	times    *h5.Array[float64]
}

// packedColumns is the width of a row: step, start, size and three signs.
const packedColumns = 6

func newPackedEddies(f *h5.File) packedEddies {
	const chunk = 4096
	return packedEddies{
		h5.NewTable[int32](f, "eddies", chunk, packedColumns), h5.NewTable[float64](f, "eddy_times", chunk),
	}
}

func openPackedEddies(f *h5.File) packedEddies {
	integers := h5.OpenArray[int32](f, "eddies", -1, packedColumns)
	return packedEddies{integers, h5.OpenArray[float64](f, "eddy_times", integers.Len())}
}

func packEddies(log []Eddy) (integers []int32, times []float64) {
	integers, times = make([]int32, 0, packedColumns*len(log)), make([]float64, len(log))
	for i, e := range log {
		integers = append(integers, int32(e.Step), int32(e.Start), int32(e.Size))
		integers = append(integers, int32(e.Signs[0]), int32(e.Signs[1]), int32(e.Signs[2]))
		times[i] = e.Time
	}
	return integers, times
}

func (p packedEddies) write(log []Eddy, first int) {
	integers, times := packEddies(log)
	p.integers.Write(integers, first)
	p.times.Write(times, first)
}

func (p packedEddies) length() int { return p.integers.Len() }

func (p packedEddies) read(dst []Eddy, first int) {
	integers, times := make([]int32, packedColumns*len(dst)), make([]float64, len(dst))
	p.integers.Read(integers, first)
	p.times.Read(times, first)
	for i, time := range times {
		e := integers[i*packedColumns:]
		dst[i] = Eddy{time, int(e[0]), int(e[1]), int(e[2]), [3]int8{int8(e[3]), int8(e[4]), int8(e[5])}}
	}
}
