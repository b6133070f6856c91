package solver

import (
	"math"
	"slices"
)

// Rounding says how each row of [Sums] turns values into integers: q = round((value − offset)/step).
// Every step is a power of two, and q must fit 32 bits.
type Rounding struct{ Offsets, Steps []float64 }

// stepFor is the step that holds four times a size.
func stepFor(size float64) float64 {
	return math.Ldexp(1, int(math.Ceil(math.Log2(4*size)))-31)
}

// Rounding is that of new sums. Its steps follow each field's range, and never its offset.
func (p *Plan) Rounding() Rounding {
	r := p.emptyRounding()
	euler := p.Euler()
	for field := range p.initial {
		offset, typical := p.level(field)
		largest, loss := p.sizes(field, typical)
		// A step takes at most R·(a² + b²) from a node's square, where a and b are the differences
		// beside it. They may be twice the range, as an eddy's kernel overshoots.
		loss = min(loss, 8*euler.rate(field)*float64(p.Steps)*largest*largest)
		r.Offsets[field] = offset
		p.setSteps(r, field, largest, loss)
	}
	return r
}

// FormatOneRounding is that of sums in files of format 1, which do not record it. It has no offsets.
func (p *Plan) FormatOneRounding() Rounding {
	r := p.emptyRounding()
	for field, scale := range p.scales {
		largest, loss := p.sizes(field, scale)
		p.setSteps(r, field, largest, loss)
	}
	return r
}

// FineEnough reports whether sums that were stored with a rounding may be used. Its steps may be
// a thousand times those of new sums, which is still a few millionths of a quantity's range.
func (p *Plan) FineEnough(stored Rounding) bool {
	return len(stored.Offsets) == p.sumRows() &&
		slices.EqualFunc(stored.Steps, p.Rounding().Steps, func(step, best float64) bool { return step <= 1024*best })
}

func (p *Plan) emptyRounding() Rounding {
	return Rounding{Offsets: make([]float64, p.sumRows()), Steps: make([]float64, p.sumRows())}
}

func (p *Plan) setSteps(r Rounding, field int, largest, loss float64) {
	r.Steps[field] = stepFor(largest)
	if p.Diagnostics {
		r.Steps[p.accountRow(carried, field)] = stepFor(float64(p.Points) * largest)
		r.Steps[p.accountRow(dissipated, field)] = stepFor(loss)
	}
}

// level returns the value that a field varies about, and by how much. A field whose values are no
// larger than twice their range needs no offset.
func (p *Plan) level(field int) (offset, typical float64) {
	scale, span := p.scales[field], p.span(field)
	if scale <= 2*span {
		return 0, scale
	}
	return p.initial[field][0], max(span, 0x1p-30*scale) // a flat field still has rounding errors
}

// span is the range of a field's values. The velocities share theirs, as eddies pass energy among
// them, and between walls they start from rest and grow to the flow's scale.
func (p *Plan) span(field int) (span float64) {
	if field >= p.Components {
		return spread(p.initial[field])
	}
	if p.Walls() {
		return p.Flow.Scale()
	}
	for _, component := range p.initial[:p.Components] {
		span = max(span, spread(component))
	}
	return span
}

// sizes bounds a field that typically varies by so much, and what a node's square loses in an interval.
func (p *Plan) sizes(field int, typical float64) (largest, loss float64) {
	largest, loss = typical, float64(p.Points)*typical*typical
	if field >= p.Components {
		return largest, loss
	}
	// A channel is fastest when it is laminar, and its walls dissipate steadily.
	wallStress := p.wallStress()
	laminar := wallStress * p.Length / (4 * p.Viscosity)
	wallLoss := 2 * wallStress * wallStress / p.Viscosity * p.Interval()
	return max(largest, laminar), loss + 100*wallLoss
}
