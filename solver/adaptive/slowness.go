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

// findReaches works out those that the cells in [from, to) bear on, and the faces' laws and scales.
func (l *line) findReaches(from, to int) {
	if !l.isSpatial {
		return
	}
	const cells = fewestFaces - 1
	from, to = max(from-cells, 0), min(to+cells, l.count())
	// These are the mass and the width of that many cells, below each face from the first on.
	masses, widths := resized(l.scratch[0], to-from+fewestFaces), resized(l.scratch[1], to-from+fewestFaces)
	l.scratch = [2][]float64{masses, widths}
	for i := range masses {
		masses[i], widths[i] = math.MaxFloat32, math.MaxFloat32
		if end := from + i; end >= cells && end <= l.count() {
			m := (*[cells]float64)(l.mass[end-cells:])
			masses[i], widths[i] = m[0]+m[1]+m[2]+m[3]+m[4], l.faces[end]-l.faces[end-cells]
		}
	}
	slideLeast(masses)
	slideLeast(widths)

	perMass := 1 / (l.leastSpeed * l.mostDensity)
	for face := from; face <= to; face++ {
		reach := masses[face-from] * perMass
		if y := l.faces[face]; l.geometry == model.Round { // an eddy has most volume if it goes outwards
			reach = 2 * reach / (math.Abs(y) + math.Sqrt(y*y+2*reach))
		}
		l.reach[face], l.shortest[face] = reach, widths[face-from]
		l.weightScale[face] = l.sizeLawOf(face).total()
	}
}

// slideLeast replaces each value by the least of it and the five after it.
func slideLeast(values []float64) {
	for i := range len(values) - 1 {
		values[i] = least(values[i], values[i+1])
	}
	for i := range len(values) - 5 {
		values[i] = least(least(values[i], values[i+2]), values[i+4])
	}
}

func (l *line) mostSlowness(face int, size float64) float64 {
	return least(1, size/l.reach[face]) / l.leastSpeed
}

// sizeLaw is a density of sizes that lies above min(1, ℓ/reach)/ℓ². From the shortest eddy it goes as 1/ℓ
// for some octaves, and then as 1/ℓ².
type sizeLaw struct {
	octaves      int
	octave, tail float64 // the integrals over one of those, and over the rest
}

func (law sizeLaw) total() float64 { return float64(law.octaves)*law.octave + law.tail }

func (l *line) sizeLawOf(face int) sizeLaw {
	// The difference of two numbers' bits holds the whole part of the logarithm of their ratio.
	reach, shortest := l.reach[face], l.shortest[face]
	octaves := max(0, 1+(int64(math.Float64bits(reach))-int64(math.Float64bits(shortest)))>>52)
	return sizeLaw{octaves: int(octaves), octave: math.Ln2 / reach, tail: 1 / (shortest * float64(int64(1)<<octaves))}
}

// drawSlowSize draws from a face's law, and thins that to its term of the bound. A size that it drops is infinite.
func (s *sampler) drawSlowSize(face int, viscous float64) float64 {
	l := s.line
	law, size, kept := l.sizeLawOf(face), 0.0, 1.0
	if octave := int(s.uniform() * law.total() / law.octave); octave < law.octaves {
		within := 1 + s.uniform()
		for s.uniform()*within > 1 {
			within = 1 + s.uniform()
		}
		size = l.shortest[face] * float64(int64(1)<<octave) * within
		kept = least(1, l.reach[face]/size)
	} else {
		size = 1 / (law.tail * s.uniform())
	}
	whole := l.jump[face] * size * size
	if s.uniform()*whole >= kept*(whole-viscous*l.gap[face]) {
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
