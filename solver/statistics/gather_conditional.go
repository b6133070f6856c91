package statistics

import (
	"math"

	"eddyline/solver/model"
)

// The statistic "conditional" sorts all nodes by the bin of one field, the condition. It sums
// them as [group, bin, column, 2 limbs]. Each other field has its own column, the condition's
// holds the square of its slope, and a last one counts the nodes.

func init() {
	register(statistic{
		name:     "conditional",
		values:   func(setup *model.Setup) int { return groups * conditionalCells(setup) * 2 },
		newAdder: newConditionalAdder,
		outputs:  conditionalOutputs,
		coordinates: func(setup *model.Setup) []Quantity {
			return []Quantity{binMiddles(setup, setup.ConditionField())}
		},
	})
}

func conditionalCells(setup *model.Setup) int { return binCount(setup.Case) * (setup.FieldCount() + 1) }

// slopeUnit is that of a squared difference in the sums, in squared steps. A whole line's then fit 63 bits.
func slopeUnit(setup *model.Setup) float64 {
	if setup.IsAdaptive() { // whose cells may be far steeper than its nodes
		return 0x1p20 * float64(setup.Points)
	}
	return 4 * float64(setup.Points)
}

func newConditionalAdder(setup *model.Setup) adder {
	condition, columns := setup.ConditionField(), setup.FieldCount()+1
	binOf := newBins(setup, condition).finder(NewRounding(setup), condition)
	cells, slopes := make([]int64, conditionalCells(setup)), make([]float64, binCount(setup.Case))
	return func(sums []int64, f *frame) {
		clear(cells)
		clear(slopes)
		q := f.even[condition][:setup.Points]
		perSlope := setup.Spacing() / f.rounding.Steps[condition]
		for j := range q {
			bin := binOf(q[j])
			for field := range f.even {
				cells[bin*columns+field] += f.even[field][j]
			}
			cells[bin*columns+columns-1]++
			if f.line.Slopes != nil {
				slopes[bin] += f.line.Slopes[j] * perSlope * perSlope
			} else {
				slopes[bin] += squaredDifference(q, j)
			}
		}
		for bin, slope := range slopes {
			cells[bin*columns+condition] = int64(math.RoundToEven(slope / slopeUnit(setup)))
		}
		own := sums[groupOf(f.line)*len(cells)*2:]
		for i, value := range cells {
			own[2*i] += value & (1<<32 - 1)
			own[2*i+1] += value >> 32
		}
	}
}

// squaredDifference is the mean over the two sides of a node, or over the one that an end has.
func squaredDifference(q []int64, j int) float64 {
	last := len(q) - 1
	below, above := max(1, j), min(last, j+1)
	a, b := float64(q[below]-q[below-1]), float64(q[above]-q[above-1])
	return (a*a + b*b) / 2
}

func conditionalOutputs(setup *model.Setup) []output {
	condition := setup.ConditionField()
	bin := binMiddles(setup, condition).Name
	all := []output{{
		subject: setup.Field(condition).Name, name: "share", axes: []Axis{Bin}, coordinates: bin,
		of: conditionalShares,
	}}
	for field, name := range setup.Fields() {
		f := setup.Field(field)
		o := output{subject: name, name: "conditional_mean", axes: []Axis{Bin}, unit: UnitOf(f), coordinates: bin}
		if field == condition {
			o.name, o.unit = "conditional_dissipation", o.unit.Times(o.unit).Times(Unit{Time: -1})
		}
		o.of = func(e *Ensemble, p pool) []float64 {
			means, _ := conditionalMeans(e, p, field)
			return means
		}
		o.error = func(e *Ensemble, p pool) []float64 {
			_, errors := conditionalMeans(e, p, field)
			return errors
		}
		all = append(all, o)
	}
	return all
}

// byGroup gives each group's sum in one bin and column, and then their total.
func byGroup(setup *model.Setup, p pool, bin, column int) (sums [groups]float64, total float64) {
	var sum wide
	for group := range sums {
		cell := group*conditionalCells(setup) + bin*(setup.FieldCount()+1) + column
		sum.join(p.values[2*cell:][:2]...)
		sums[group] = sum.float()
		total += sums[group]
	}
	return sums, total
}

// conditionalShares is the share of all nodes that fall in each bin.
func conditionalShares(e *Ensemble, p pool) []float64 {
	shares := make([]float64, binCount(e.Case))
	for bin := range shares {
		_, nodes := byGroup(e.Setup, p, bin, e.FieldCount())
		shares[bin] = nodes / (float64(p.powers[0].count) * float64(e.Points))
	}
	return shares
}

// conditionalMeans is NaN in an empty bin. The errors are those of a ratio, from the groups that have the bin.
func conditionalMeans(e *Ensemble, p pool, field int) (means, errors []float64) {
	offset, unit := p.powers[field].offset, p.powers[field].step
	if field == e.ConditionField() {
		offset, unit = 0, 2*e.Diffusivity(field)*slopeUnit(e.Setup)*unit*unit/(e.Spacing()*e.Spacing())
	}
	for bin := range binCount(e.Case) {
		sums, total := byGroup(e.Setup, p, bin, field)
		counts, nodes := byGroup(e.Setup, p, bin, e.FieldCount())
		squares, filled := 0.0, 0.0
		for group, count := range counts {
			miss := sums[group] - count*total/nodes
			squares += miss * miss
			filled += min(1, count)
		}
		err := math.NaN()
		if filled > 1 {
			err = unit * math.Sqrt(squares*filled/(filled-1)) / nodes
		}
		means, errors = append(means, offset+unit*total/nodes), append(errors, err)
	}
	return means, errors
}
