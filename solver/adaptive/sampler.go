package adaptive

import (
	"math"
	"math/rand/v2"
)

// sampler draws the eddies of a line that stands still, exactly, by thinning.
//
// For each unit of start and of size their rate is C·speed/ℓ³, where the speed is √(q² − Z·ν²/ℓ²). A sum
// over the faces inside an eddy bounds that speed:
//
//	speed ≤ gain·Σ max(0, jump − gap·viscous/ℓ²)
//
// So each face sends out candidates of its own, at a rate in proportion to its weight, jump^(3/2)/√gap.
// One becomes an eddy with the chance that its speed has of that sum. docs/adaptive.md derives the bound.
type sampler struct {
	line      *line
	zones     *zones
	eddy      *eddy
	generator *rand.PCG
	random    *rand.Rand
	headStart float64 // of β·t

	patience float64 // the candidates that are expected before the next
	found    extent
}

func newSampler(l *line, z *zones, e *eddy, generator *rand.PCG) sampler {
	return sampler{line: l, zones: z, eddy: e, generator: generator, random: rand.New(generator), headStart: l.HeadStart()}
}

// uniform is from 0 to below 1.
func (s *sampler) uniform() float64 { return float64(int64(s.generator.Uint64()>>11)) * 0x1p-53 }

// restart begins a step. A Poisson process has no memory, so nothing need be kept of the one before.
func (s *sampler) restart() { s.patience = s.random.ExpFloat64() }

// next returns the first eddy between two times since the step began, and its time. If there is none it
// returns nil and the second time.
func (s *sampler) next(began, from, to float64) (*extent, float64) {
	total := s.zones.weights[s.zones.count()-1]
	if total == 0 {
		return nil, to
	}
	viscous := s.line.viscous()
	perWeight := (2.0 / 3) / math.Sqrt(viscous)
	if s.line.isSpatial {
		perWeight = 1 / s.line.leastSpeed
	}
	rate := s.line.C * s.line.gain * perWeight * total
	for s.patience < rate*(to-from) {
		from += s.patience / rate
		s.restart()
		zone, face := s.drawFace(total)
		if s.try(zone, face, viscous, s.headStart+s.line.Beta*(began+from)) {
			return &s.found, least(from, to)
		}
	}
	s.patience -= rate * (to - from)
	return nil, to
}

// drawFace picks one in proportion to its weight.
func (s *sampler) drawFace(total float64) (zone, face int) {
	left := total * s.uniform()

	for n := s.zones.count(); n > 1; n -= n / 2 { // a binary search whose steps need no branch
		if math.Float64bits(s.zones.weights[zone+n/2-1]) <= math.Float64bits(left) {
			zone += n / 2
		}
	}
	if zone > 0 {
		left -= s.zones.weights[zone-1]
	}
	face, end := s.zones.cellsOf(zone, zone+1)
	for left -= s.line.weight[face]; left >= 0 && face < end-1; left -= s.line.weight[face] {
		face++
	}
	return zone, face
}

// drawSize follows a face's term of the bound, by which x = (its least size)/ℓ has the density 1 − x².
func (s *sampler) drawSize(face int, viscous float64) float64 {
	for {
		x := s.uniform()
		if s.uniform() < 1-x*x {
			return math.Sqrt(viscous*s.line.gap[face]/s.line.jump[face]) / x
		}
	}
}

// try draws a candidate over a face, and reports whether it is an eddy.
func (s *sampler) try(zone, face int, viscous, betaT float64) bool {
	l := s.line
	size, slownessMark := 0.0, 0.0
	if l.isSpatial {
		// Its law leaves out the viscous term of the bound, so the mark takes that in.
		law := l.lawAt(face, &s.zones.all[zone].law)
		size, slownessMark = law.draw(s)
		whole := l.jump[face] * size * size
		if size > betaT || whole <= viscous*l.gap[face] {
			return false
		}
		slownessMark *= s.uniform() * whole / ((whole - viscous*l.gap[face]) * l.leastSpeed)
	} else {
		size = s.drawSize(face, viscous)
	}
	at := &s.found
	at.from = l.faces[face] - size*s.uniform()
	at.to = at.from + size
	if !(size <= l.MaxSize*l.Length && at.from > l.faces[0] && at.to < l.faces[l.count()]) {
		return false
	}
	if l.isSpatial && l.isSurelyFaster(at, face, slownessMark) {
		return false
	}
	sum := s.cover(at, face, viscous/(size*size))
	if at.last-at.first < fewestFaces {
		return false
	}

	fluid := l.fluidIn(at)
	mark := s.uniform() * l.gain * sum * fluid.slowness
	if fluid.slowness <= slownessMark || !(s.roughSpeed2(at, fluid) > mark*mark) {
		return false
	}
	s.eddy.measure(&l.cells, *at)
	isSuppressed := !l.isSpatial && size >= betaT*math.Sqrt(s.eddy.q2())
	return s.speed2(fluid) > mark*mark && !isSuppressed
}

// cover finds the cells of an extent from a face within it. It returns the sum in the bound.
func (s *sampler) cover(at *extent, face int, perGap float64) float64 {
	faces, jump, gap, sum := s.line.faces, s.line.jump, s.line.gap, 0.0
	for at.first = face; faces[at.first] > at.from; at.first-- {
		sum += positivePart(jump[at.first] - perGap*gap[at.first])
	}
	for at.last = face; faces[at.last+1] < at.to; at.last++ {
		sum += positivePart(jump[at.last+1] - perGap*gap[at.last+1])
	}
	return sum
}

// fluid is what an extent holds.
type fluid struct {
	mass     float64
	speed    float64 // with which it is marched: the Favre mean of u, or 1 in time
	slowness float64 // matter over mass, which is at least one over that
	penalty  float64 // Z·ν²/ℓ²
}

func (l *line) fluidIn(at *extent) fluid {
	outside := [2]float64{ // the shares of the two end cells
		l.volumeBetween(l.faces[at.first], at.from) / l.volume[at.first],
		l.volumeBetween(at.to, l.faces[at.last+1]) / l.volume[at.last],
	}
	within := func(row []float64) float64 {
		sum := (1-outside[0])*row[at.first] + (1-outside[1])*row[at.last]
		for _, amount := range row[at.first+1 : at.last] {
			sum += amount
		}
		return sum
	}
	f, viscosity := fluid{mass: within(l.mass), speed: 1, slowness: 1}, l.Viscosity
	matter := f.mass
	if l.isSpatial {
		// Fluid that has sped up since the cells last moved is not as slow as their widths say.
		matter = within(l.matter)
		f.speed, f.slowness = max(f.mass, within(l.products(at, l.matter, l.values[0])))/matter, matter/f.mass
	}
	if l.active >= 0 {
		viscosity = within(l.products(at, l.matter, l.viscosity)) / matter
	}
	f.penalty = l.Z * viscosity * viscosity / (at.length() * at.length())
	return f
}

// products multiplies two rows in the cells of an extent.
func (l *line) products(at *extent, a, b []float64) []float64 {
	l.scratch[0] = resized(l.scratch[0], l.count())
	for i := at.first; i <= at.last; i++ {
		l.scratch[0][i] = a[i] * b[i]
	}
	return l.scratch[0]
}

// speed2 is the square of the speed of the eddy that has been measured.
func (s *sampler) speed2(f fluid) float64 {
	return (s.eddy.q2() - s.eddy.lightness*f.penalty) / (f.speed * f.speed)
}

// roughSpeed2 bounds that from the velocity's variance, which is much quicker to find.
func (s *sampler) roughSpeed2(at *extent, f fluid) float64 {
	l := s.line
	mass := l.mass[at.first : at.last+1]
	u, v, w := l.values[0][at.first:], l.values[1][at.first:], l.values[2%l.Components][at.first:]
	var total, su, sv, sw, squares, squaresW float64
	for i, m := range mass {
		du, dv, dw := u[i]-u[0], v[i]-v[0], w[i]-w[0]
		total += m
		su, sv, sw = su+m*du, sv+m*dv, sw+m*dw
		squares += m * (du*du + dv*dv)
		squaresW += m * dw * dw
	}
	scatter := squares - (su*su+sv*sv)/total
	if l.Components > 2 {
		scatter += squaresW - sw*sw/total
	}
	return l.lightness * (l.spread*scatter/f.mass - f.penalty) / (f.speed * f.speed)
}
