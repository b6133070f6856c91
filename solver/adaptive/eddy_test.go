package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"eddyline/solver/model"
)

func randomCells(t *rapid.T, geometry model.Geometry, fields int) *cells {
	c := &cells{}
	count := rapid.IntRange(fewestFaces+1, 40).Draw(t, "cells")
	c.resize(count, &cells{geometry: geometry, values: make([][]float64, fields)})
	c.faces[0] = rapid.Float64Range(-30, 10).Draw(t, "start")
	for i := range c.count() {
		c.faces[i+1] = c.faces[i] + rapid.Float64Range(0.05, 3).Draw(t, "width")
		c.mass[i] = c.volumeBetween(c.faces[i], c.faces[i+1]) * rapid.Float64Range(0.01, 10).Draw(t, "density")
		for _, values := range c.values {
			values[i] = rapid.Float64Range(-5, 5).Draw(t, "value")
		}
	}
	return c
}

// totals is the mass, each field's content, the kinetic energy, and the last field's square.
func totals(c *cells, components int) []float64 {
	all := make([]float64, len(c.values)+3)
	for i, mass := range c.mass {
		all[0] += mass
		for field, values := range c.values {
			all[3+field] += mass * values[i]
			if field < components {
				all[1] += mass * values[i] * values[i]
			} else {
				all[2] += mass * values[i] * values[i]
			}
		}
	}
	return all
}

func TestEddyConservesMassMomentumEnergyAndScalars(t *testing.T) {
	scalar := heat(1, model.Conditions{})
	for _, c := range []model.Case{with(channel(200), scalar), with(pipe(200), scalar)} {
		p := newPhysics(setupOf(t, c))
		rapid.Check(t, func(t *rapid.T) {
			p.Alpha = rapid.Float64Range(0, 1).Draw(t, "alpha")
			before := randomCells(t, p.Geometry(), 4)
			last := before.count() - 1
			at := extent{
				from: before.faces[0] + before.width(0)*rapid.Float64Range(0.001, 0.999).Draw(t, "from"),
				to:   before.faces[last] + before.width(last)*rapid.Float64Range(0.001, 0.999).Draw(t, "to"), last: last,
			}
			var cut, after cells
			e := eddy{physics: p}
			e.measure(&cut, cut.cutFrom(before, at))
			e.apply(&after, &cut, rand.NewPCG(1, 2))

			want := totals(before, 3)
			for i, got := range totals(&after, 3) {
				if math.Abs(got-want[i]) > 1e-12*want[0]*25 {
					t.Fatalf("total %d was %v, and is %v", i, want[i], got)
				}
			}
			if !slices.IsSorted(after.faces) || after.count() != 3*before.count()+2 {
				t.Fatalf("the faces are %v", after.faces)
			}
			for i := range before.count() { // the first copy keeps each cell's density
				density := after.mass[1+i] / after.volumeBetween(after.faces[1+i], after.faces[2+i])
				own := before.mass[i] / before.volumeBetween(before.faces[i], before.faces[i+1])
				if math.Abs(density/own-1) > 1e-6 {
					t.Fatalf("cell %d had the density %v, and its copy has %v", i, own, density)
				}
			}
		})
	}
}

func TestEvenShearHasTheClosedForm(t *testing.T) {
	const count, shear = 600, 3.0
	var c cells
	c.resize(count, &cells{values: make([][]float64, 3)})
	for i := range count {
		c.faces[i+1], c.mass[i] = float64(i+1), 1
		c.values[0][i] = 1e6 + shear*c.middle(i)
	}
	e := eddy{physics: newPhysics(setupOf(t, channel(200)))}
	e.measure(&c, extent{to: count, last: count - 1})
	if got, want := math.Sqrt(e.q2()), 2.0/27*shear*count; math.Abs(got/want-1) > 1e-5 {
		t.Errorf("q is %v, not %v", got, want)
	}
}
