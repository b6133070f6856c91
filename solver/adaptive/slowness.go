package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// In a spatial flow an eddy's rate is divided by its mean u. The slowest fluid on the line would give a
// bound that is hundreds of times too high in a jet. But an eddy holds some of the cells beside any of its
// faces, and so their mass. Only a long one can then be slow.

// sizeLaw bounds the slowness of the eddies over one face, as a share of the slowest fluid's. That share is
// ℓ/reach, but at least knee/reach and at most 1.
//
// The face's candidates have a density of sizes that lies above that share over ℓ². It goes as 1/ℓ² from
// the shortest eddy to the knee, then as 1/ℓ for some octaves, and then as 1/ℓ² again.
type sizeLaw struct {
	knee, reach        float64
	octaves            int
	head, octave, tail float64 // the integrals over the first part, one octave, and the last part
}

func (law *sizeLaw) share(size float64) float64 { return least(1, most(size, law.knee)/law.reach) }

func (law *sizeLaw) total() float64 { return law.head + float64(law.octaves)*law.octave + law.tail }

// beyondKnee returns a law whose shortest eddy is at its knee.
func beyondKnee(knee, reach float64) sizeLaw {
	// The difference of two numbers' bits holds the whole part of the logarithm of their ratio.
	octaves := max(0, 1+(int64(math.Float64bits(reach))-int64(math.Float64bits(knee)))>>52)
	return sizeLaw{
		knee: knee, reach: reach,
		octaves: int(octaves), octave: math.Ln2 / reach, tail: 1 / (knee * float64(int64(1)<<octaves)),
	}
}

// reachOf is the least length at some y over which the slowest fluid has so much mass.
func (l *line) reachOf(mass, y float64) float64 {
	volume := mass / (l.leastSpeed * l.mostDensity)
	if l.geometry == model.Round { // an eddy has most volume if it goes outwards
		return 2 * volume / (math.Abs(y) + math.Sqrt(y*y+2*volume))
	}
	return volume
}

// findLaws gives the zones in [from, to) their laws, and their faces their scales. Those depend on the zones
// on either side too.
func (z *zones) findLaws(from, to int) {
	l := z.line
	if !l.isSpatial {
		return
	}
	for i := max(from-1, 0); i < min(to+1, z.count()); i++ {
		first, end := z.cellsOf(i, i+1)
		mass, speed := 0.0, math.Inf(1)
		for cell, own := range l.mass[first:end] {
			mass += own
			speed = least(speed, l.speed[first+cell])
		}
		z.all[i].mass, z.all[i].leastSpeed = mass, speed
	}
	for i := from; i < to; i++ {
		first, end := z.cellsOf(i, i+1)
		z.all[i].law = z.lawOf(i)
		l.scaleFaces(first, end, &z.all[i].law)
	}
}

// lawOf serves all faces of a zone. An eddy either stays within it and its neighbours, or holds one of those whole.
func (z *zones) lawOf(zone int) sizeLaw {
	l, mass, speed := z.line, float64(math.MaxFloat32), z.all[zone].leastSpeed
	for _, beside := range [2]int{zone - 1, zone + 1} {
		if beside >= 0 && beside < z.count() {
			mass, speed = least(mass, z.all[beside].mass), least(speed, z.all[beside].leastSpeed)
		}
	}
	first, end := z.cellsOf(zone, zone+1)
	reach := l.reachOf(mass, max(-l.faces[first], l.faces[end]))
	return beyondKnee(reach*l.leastSpeed/speed, reach)
}

// fewestCells is the number that lie whole within any eddy.
const fewestCells = fewestFaces - 1

// scaleFaces gives each face in [from, to) the total of the zone's law, from its own shortest eddy on. Near slow
// fluid a law of the face's own may have fewer candidates, and it then gets that.
func (l *line) scaleFaces(from, to int, ofZone *sizeLaw) {
	const nearSlowFluid = 0.05 // the zone's share at its knee
	shortest, reach, scale := l.shortest[from:to], l.reach[from:to], l.weightScale[from:to]
	copy(shortest, l.leastWidths(from, to))
	flat, beyond := ofZone.knee/ofZone.reach, ofZone.total()-1/ofZone.reach
	for i, size := range shortest {
		reach[i], scale[i] = 0, flat/least(size, ofZone.knee)+beyond
	}
	if flat < nearSlowFluid {
		return
	}
	for i, mass := range l.leastMasses(from, to) {
		own := beyondKnee(shortest[i], l.reachOf(mass, l.faces[from+i]))
		if total := own.total(); total < scale[i] {
			reach[i], scale[i] = own.reach, total
		}
	}
}

// lawAt is that of a face in some zone.
func (l *line) lawAt(face int, ofZone *sizeLaw) sizeLaw {
	if l.reach[face] > 0 {
		return beyondKnee(l.shortest[face], l.reach[face])
	}
	law := *ofZone
	law.head = (law.knee/least(l.shortest[face], law.knee) - 1) / law.reach
	return law
}

// leastWidths gives, for each face in [from, to), that of the fewest cells that an eddy over it can have.
func (l *line) leastWidths(from, to int) []float64 {
	sums, first, end := l.sumsBelow(from, to)
	for face := first; face < end; face++ {
		sums[face-from] = l.faces[face] - l.faces[face-fewestCells]
	}
	return slideLeast(sums)
}

// leastMasses does so for their mass.
func (l *line) leastMasses(from, to int) []float64 {
	sums, first, end := l.sumsBelow(from, to)
	for face := first; face < end; face++ {
		m := (*[fewestCells]float64)(l.mass[face-fewestCells:])
		sums[face-from] = m[0] + m[1] + m[2] + m[3] + m[4]
	}
	return slideLeast(sums)
}

// sumsBelow returns scratch for a sum over the cells below each face, from one on. Only the faces in
// [first, end) have enough of those, and the others get a huge sum.
func (l *line) sumsBelow(from, to int) (sums []float64, first, end int) {
	l.scratch[0] = resized(l.scratch[0], to-from+fewestCells)
	sums, first, end = l.scratch[0], max(from, fewestCells), min(to+fewestCells, l.count()+1)
	for i := range fewestCells {
		sums[i], sums[len(sums)-1-i] = math.MaxFloat32, math.MaxFloat32
	}
	return sums, first, end
}

// slideLeast replaces each value by the least of it and the five after it, and drops those last five.
func slideLeast(values []float64) []float64 {
	values, whole := values[:len(values)-fewestCells], values
	for i := range values {
		v := (*[fewestFaces]float64)(whole[i:])
		values[i] = least(least(least(v[0], v[1]), least(v[2], v[3])), least(v[4], v[5]))
	}
	return values
}

// draw returns a size, and what the law's density there stands for: a share of the slowest fluid's slowness.
func (law *sizeLaw) draw(s *sampler) (size, share float64) {
	pick := s.uniform()*law.total() - law.head
	if pick < 0 {
		return 1 / (1/law.knee - pick*law.reach/law.knee), law.knee / law.reach
	}
	octave := int(pick / law.octave)
	if octave >= law.octaves {
		return 1 / (law.tail * s.uniform()), 1
	}
	within := 1 + s.uniform()
	for s.uniform()*within > 1 {
		within = 1 + s.uniform()
	}
	size = law.knee * float64(int64(1)<<octave) * within
	return size, size / law.reach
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
