package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// In a spatial flow an eddy's rate is divided by its mean u. The slowest fluid on the line would give a
// bound that is hundreds of times too high in a jet. But an eddy holds at least the mass of five whole cells
// at any of its faces, so only a long one can be slow. For the candidates of a face,
//
//	slowness ≤ min(1, ℓ/reach)/leastSpeed
//
// where the reach is the least length over which the slowest fluid has as much mass as those cells.

// findReaches works out those that the cells in [from, to) bear on.
func (l *line) findReaches(from, to int) {
	if !l.isSpatial {
		return
	}
	const cells = fewestFaces - 1
	from, to = max(from-cells, 0), min(to+cells, l.count())
	l.scratch[0] = resized(l.scratch[0], to-from+fewestFaces)
	runs := l.scratch[0] // the mass of that many cells, below each face from the first on
	for i := range runs {
		runs[i] = math.MaxFloat32
		if end := from + i; end >= cells && end <= l.count() {
			m := (*[cells]float64)(l.mass[end-cells:])
			runs[i] = m[0] + m[1] + m[2] + m[3] + m[4]
		}
	}
	perMass := 1 / (l.leastSpeed * l.mostDensity)
	for face := from; face <= to; face++ {
		r := (*[fewestFaces]float64)(runs[face-from:])
		volume := least(least(least(r[0], r[1]), least(r[2], r[3])), least(r[4], r[5])) * perMass
		l.reach[face] = volume
		if y := l.faces[face]; l.geometry == model.Round { // an eddy has most volume if it goes outwards
			l.reach[face] = 2 * volume / (math.Abs(y) + math.Sqrt(y*y+2*volume))
		}

	}
}

func (l *line) mostSlowness(face int, size float64) float64 {
	return least(1, size/l.reach[face]) / l.leastSpeed
}

// sizeLaw is a density of sizes that lies above min(1, ℓ/reach)/ℓ². From the least size it goes as 1/ℓ for
// some octaves, and then as 1/ℓ².
type sizeLaw struct {
	least        float64
	octaves      int
	octave, tail float64 // the integrals over one of those, and over the rest
}

func (l *line) sizeLawOf(face int, viscous float64) sizeLaw {
	law := sizeLaw{least: math.Sqrt(viscous * l.gap[face] / (l.jump[face] + tiny)), octave: math.Ln2 / l.reach[face]}
	if law.least < l.reach[face] {
		law.octaves = 1 + int((math.Float64bits(l.reach[face])-math.Float64bits(law.least))>>52) // 1 + ⌊log₂ of their ratio⌋
	}
	law.tail = 1 / (law.least * float64(int64(1)<<law.octaves))
	return law
}

// weighBySlowness replaces the weights of the faces in [from, to), and returns their sum.
func (l *line) weighBySlowness(from, to int) (total float64) {
	viscous := l.viscous()
	unit := 1.5 * math.Sqrt(viscous) // of the usual weights
	for face := from; face < to; face++ {
		law := l.sizeLawOf(face, viscous)
		l.weight[face] = unit * l.jump[face] * (float64(law.octaves)*law.octave + law.tail)
		total += l.weight[face]
	}
	return total
}

// drawSlowSize draws from a face's law, and thins that to its term of the bound. A size that it drops is infinite.
func (s *sampler) drawSlowSize(face int, viscous float64) float64 {
	law, reach := s.line.sizeLawOf(face, viscous), s.line.reach[face]
	inOctaves := float64(law.octaves) * law.octave
	size, kept := 0.0, 1.0
	if pick := s.uniform() * (inOctaves + law.tail); pick < inOctaves {
		within := 1 + s.uniform()
		for s.uniform()*within > 1 {
			within = 1 + s.uniform()
		}
		size = law.least * float64(int64(1)<<int(pick/law.octave)) * within
		kept = least(1, reach/size)
	} else {
		size = 1 / (law.tail * s.uniform())
	}
	if s.uniform() >= kept*(1-law.least*law.least/(size*size)) {
		return math.Inf(1)
	}
	return size
}

// isSurelyFaster reports whether the whole cells near a face already keep an extent's slowness below a mark.
func (l *line) isSurelyFaster(at *extent, face int, mark float64) bool {
	enough, mass := l.mostDensity*l.volumeBetween(at.from, at.to)/mark, 0.0
	for cell := face; l.faces[cell+1] < at.to && mass < enough; cell++ {
		mass += l.mass[cell]
	}
	for cell := face - 1; l.faces[cell] > at.from && mass < enough; cell-- {
		mass += l.mass[cell]
	}
	return mass >= enough
}
