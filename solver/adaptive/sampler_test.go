package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// plainRate is that of an eddy, for each unit of start and of size. It is written straight from docs/adaptive.md.
func plainRate(l *line, from, size, betaT float64) float64 {
	type piece struct {
		volume, density, weight, viscosity, moved float64
		cell                                      int
	}
	g, to := l.geometry, from+size
	edges := []float64{g.Volume(from), g.Volume(from + size/3), g.Volume(to - size/3), g.Volume(to)}
	whole := edges[3] - edges[0]
	var pieces []piece
	first, _ := slices.BinarySearch(l.faces, from)
	for cell := first - 1; l.faces[cell] < to; cell++ {
		lower, upper := max(from, l.faces[cell]), min(to, l.faces[cell+1])
		for _, ends := range [][2]float64{{edges[0], edges[1]}, {edges[2], edges[1]}, {edges[2], edges[3]}} {
			mapped := func(y float64) float64 { return g.Place(ends[0] + (ends[1]-ends[0])*(g.Volume(y)-edges[0])/whole) }
			pieces = append(pieces, piece{
				volume:  (g.Volume(upper) - g.Volume(lower)) * math.Abs(ends[1]-ends[0]) / whole,
				density: l.matter[cell] / l.volume[cell], weight: l.mass[cell] / l.volume[cell],
				viscosity: l.viscosity[cell] * l.matter[cell] / l.volume[cell],
				moved:     (mapped(lower) + mapped(upper) - lower - upper) / 2, cell: cell,
			})
		}
	}
	if len(pieces) <= 3*fewestFaces {
		return 0
	}
	sum := func(of func(p piece) float64) (total float64) {
		for _, p := range pieces {
			total += p.volume * of(p)
		}
		return total
	}
	skew := sum(func(p piece) float64 { return p.weight * p.moved }) /
		sum(func(p piece) float64 { return p.weight * math.Abs(p.moved) })
	kernel := func(p piece) float64 { return p.moved - skew*math.Abs(p.moved) }
	twoS := sum(func(p piece) float64 { return p.weight * kernel(p) * kernel(p) })
	n := sum(func(p piece) float64 { return p.moved * p.moved })
	starred, p2 := sum(func(p piece) float64 { return p.weight * p.moved * p.moved })/n, 0.0
	for _, u := range l.values[:l.Components] {
		p2 += math.Pow(sum(func(p piece) float64 { return p.weight * u[p.cell] * kernel(p) }), 2)
	}
	density := sum(func(p piece) float64 { return p.density }) / whole
	viscosity := sum(func(p piece) float64 { return p.viscosity }) / whole
	speed := 1.0
	if l.isSpatial {
		speed = sum(func(p piece) float64 { return p.weight }) / whole / density
	}
	q2 := n * p2 / (twoS * starred * whole * whole * size * size)
	if l.isSpatial && size > betaT || !l.isSpatial && size >= betaT*math.Sqrt(q2) {
		return 0
	}
	present := 0.0
	if l.isSpatial {
		present = sum(func(p piece) float64 { return p.density * l.values[0][p.cell] }) / whole / density
	}
	penalty := l.Z * viscosity * viscosity * speed / (density * starred * size * size)
	return l.C * math.Sqrt(max(0, q2-penalty)) / (max(speed, present) * size * size * size)
}

// rate is the engine's own, without the sampler. It also holds the speed against the sampler's bounds.
func rate(t *testing.T, s *sampler, face int, at extent, betaT float64) (rate float64, faces int) {
	l, size := s.line, at.length()
	sum := s.cover(&at, face, l.viscous()/(size*size))
	if at.last-at.first < fewestFaces {
		return 0, 1
	}
	fluid := l.fluidIn(&at)
	s.eddy.measure(&l.cells, at)
	speed := math.Sqrt(max(0, s.speed2(fluid)))
	share := 1.0
	if l.isSpatial {
		law := l.lawAt(face, &s.zones.all[s.zones.holding(face)].law)
		share = law.share(size)
	}
	if speed > l.gain*sum*fluid.slowness || speed > 0 && speed*speed > s.roughSpeed2(&at, fluid) ||
		l.isSpatial && fluid.slowness > share/l.leastSpeed*(1+1e-9) {
		t.Fatalf("the eddy %+v breaks a bound", at)
	}
	if l.isSpatial && size > betaT || !l.isSpatial && size >= betaT*math.Sqrt(s.eddy.q2()) {
		return 0, 1
	}
	return l.C * speed / (size * size * size), at.last - at.first
}

// classes sorts eddies by the side of their median place, and by their median size and its last decile.
func classes(found []extent) func(at extent) int {
	var sizes, middles []float64
	for _, at := range found {
		sizes, middles = append(sizes, at.length()), append(middles, at.from+at.to)
	}
	slices.Sort(sizes)
	slices.Sort(middles)
	return func(at extent) int {
		bySize, _ := slices.BinarySearch([]float64{sizes[len(found)/2], sizes[len(found)*9/10]}, at.length())
		byPlace, _ := slices.BinarySearch([]float64{middles[len(found)/2]}, at.from+at.to)
		return 2*bySize + byPlace
	}
}

// The line is held still in the middle of a run, and its rates are integrated by Monte Carlo.
func TestSamplerDrawsTheRates(t *testing.T) {
	for _, name := range []string{"channel", "pipe", "gas", "jet", "light jet", "round jet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const eddies, points = 10_000, 500_000
			c := turbulentCases()[name]
			e, shown := begin(t, c)
			e.Advance(shown, e.TotalSteps()/2)
			e.zones.arrange(0)
			l, betaT, time := &e.line, c.Beta*e.elapsed(), 0.0
			var found []extent
			for len(found) < eddies {
				at, wait := e.sampler.next(e.elapsed(), 0, 1e-4*c.End) // so short that β·t stays as it is
				if time += wait; at != nil {
					found = append(found, *at)
				}
			}
			class := classes(found)
			var got, want, variance [6]float64
			for _, at := range found {
				got[class(at)]++
			}

			random, least := rand.New(rand.NewPCG(1, 1)), slices.Min(l.gap[1:l.count()])*(fewestFaces-1)
			for i := range points {
				face, size := 1+random.IntN(l.count()-1), least/math.Pow(1-random.Float64(), 2)
				at := extent{from: l.faces[face] - size*random.Float64()}
				if at.to = at.from + size; at.from <= -c.Length/2 || at.to >= c.Length/2 || size > c.MaxSize*c.Length {
					continue
				}
				own, faces := rate(t, &e.sampler, face, at, betaT)
				if i%500 == 0 && math.Abs(plainRate(l, at.from, size, betaT)-own) > 1e-6*own {
					t.Fatalf("the eddy %+v has the rate %v, not %v", at, own, plainRate(l, at.from, size, betaT))
				}
				density := float64(faces) / float64(l.count()-1) / size * math.Sqrt(least/size) / (2 * size)
				expected := time * own / density / points
				want[class(at)] += expected
				variance[class(at)] += expected*expected + expected
			}
			for i := range got {
				if noise := math.Sqrt(variance[i]); math.Abs(got[i]-want[i]) > 4*noise || want[i] > 1000 && noise > 0.06*want[i] {
					t.Errorf("class %d has %.0f eddies, and not %.0f ± %.0f", i, got[i], want[i], noise)
				}
			}
			t.Logf("%.0f, for %.0f", got, want)
		})
	}
}
