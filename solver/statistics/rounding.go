package statistics

import (
	"math"
	"slices"

	"eddyline/solver/model"
)

// Rounding says how each row of [Sums] turns values into integers: q = round((value − offset)/step).
// Every step is a power of two, and q must fit 32 bits.
type Rounding struct{ Offsets, Steps []float64 }

// stepFor is the step that holds four times a size.
func stepFor(size float64) float64 {
	return math.Ldexp(1, int(math.Ceil(math.Log2(4*size)))-31)
}

// NewRounding is that of new sums. Its steps follow each field's range, and never its offset.
func NewRounding(setup *model.Setup) Rounding {
	r := emptyRounding(setup)
	for field := range setup.FieldCount() {
		offset, typical := level(setup, field)
		largest, loss := sizes(setup, field, typical)
		// A step takes at most r·(a² + b²) from a node's square, where a and b are the differences
		// beside it. They may be twice the range, as an eddy's kernel overshoots.
		if !setup.IsAdaptive() {
			loss = min(loss, 8*setup.StepSize(field)*float64(setup.Steps)*largest*largest)
		}
		r.Offsets[field] = offset
		r.setSteps(setup, field, largest, loss)
	}
	return r
}

// FormatOneRounding is that of sums in files of format 1, which do not record it. It has no offsets.
func FormatOneRounding(setup *model.Setup) Rounding {
	r := emptyRounding(setup)
	for field := range setup.FieldCount() {
		largest, loss := sizes(setup, field, setup.Scale(field))
		r.setSteps(setup, field, largest, loss)
	}
	return r
}

// FineEnough reports whether sums that were stored with a rounding may be used. Its steps may be
// a thousand times those of new sums, which is still a few millionths of a quantity's range.
func (r Rounding) FineEnough(setup *model.Setup) bool {
	isFine := func(step, best float64) bool { return step <= 1024*best }
	return len(r.Offsets) == rowCount(setup) && slices.EqualFunc(r.Steps, NewRounding(setup).Steps, isFine)
}

func emptyRounding(setup *model.Setup) Rounding {
	return Rounding{Offsets: make([]float64, rowCount(setup)), Steps: make([]float64, rowCount(setup))}
}

func (r Rounding) setSteps(setup *model.Setup, field int, largest, loss float64) {
	r.Steps[field] = stepFor(largest)
	if setup.Diagnostics {
		r.Steps[carriedRow(setup, field)] = stepFor(float64(setup.Points) * largest * headroom(setup))
		r.Steps[dissipatedRow(setup, field)] = stepFor(loss * headroom(setup))
	}
}

// headroom is a factor on the accounts. Those of a spatial flow are of mass flux, and those near an axis
// are of little volume.
func headroom(setup *model.Setup) float64 {
	factor := 1.0
	if setup.IsSpatial() {
		factor *= setup.Flow.Scale()
	}
	if setup.Geometry() == model.Round || setup.ActiveField() >= 0 {
		factor *= 64
	}
	return factor
}

// level returns the value that a field varies about, and by how much. A field whose values are no
// larger than twice their range needs no offset.
func level(setup *model.Setup, field int) (offset, typical float64) {
	scale, span := setup.Scale(field), setup.Span(field)
	if scale <= 2*span {
		return 0, scale
	}
	return setup.Initial()[field][0], max(span, 0x1p-30*scale) // a flat field still has rounding errors
}

// sizes bounds a field that typically varies by so much, and what a node's square loses in an interval.
func sizes(setup *model.Setup, field int, typical float64) (largest, loss float64) {
	largest = max(typical, setup.MostRise(field))
	if setup.Field(field).IsVelocity { // eddies pass on what any component gains
		for component := range setup.Components {
			largest = max(largest, setup.MostRise(component))
		}
	}
	flux := setup.WallFlux(field)
	lossAtWall := 2 * flux * flux / setup.Diffusivity(field) * setup.Interval()
	return largest, float64(setup.Points)*typical*typical + 100*lossAtWall
}
