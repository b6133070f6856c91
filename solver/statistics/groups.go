package statistics

import (
	"math"

	"eddyline/solver/model"
)

// The error of a derived number comes from groups of realizations, which are independent however
// correlated the times and the nodes within one are. A realization's index decides its group.

const (
	groups = 16 // so that an error is itself known to about 18 %
	// mostGrouped realizations show well enough how much one scatters, so later ones cost nothing.
	mostGrouped = 512
)

func groupOf(line *model.Line) int { return line.Index % groups }

// grouped is equally many sums for each group, and then the number of realizations in each.
type grouped []int64

func groupedValues(each int) int { return groups * (each + 1) }

func (g grouped) sums(group int) []int64 {
	each := len(g)/groups - 1
	return g[group*each:][:each]
}

func (g grouped) counts() []int64 { return g[len(g)-groups:] }

// filled lists the groups that have realizations.
func (g grouped) filled() []int {
	var filled []int
	for group, count := range g.counts() {
		if count > 0 {
			filled = append(filled, group)
		}
	}
	return filled
}

// deviations writes, for each of those groups, how far its mean of one sum is from that of all. They
// are scaled so that they scatter as a single realization does.
func (g grouped) deviations(dst []float64, filled []int, index int) {
	counts, total, realizations := g.counts(), 0.0, 0.0
	for i, group := range filled {
		dst[i] = float64(g.sums(group)[index])
		total += dst[i]
		realizations += float64(counts[group])
	}
	for i, group := range filled {
		count := float64(counts[group])
		dst[i] = (dst[i]/count - total/realizations) * math.Sqrt(count)
	}
}

// averageGroups holds each group's time averages, in steps, as [kind, field, node]. The mean and
// the rms are those of each realization by itself, and the accounts are summed over the snapshots.
type averageGroups struct {
	grouped
	*layout
}

func averageGroupValues(setup *model.Setup) int {
	if !setup.HasAverages() && !setup.Diagnostics {
		return 0
	}
	return groupedValues(int(averageKinds(setup)) * setup.FieldCount() * setup.Points)
}

func (g averageGroups) start(a average) int {
	return (int(a.kind)*g.setup.FieldCount() + a.field) * g.setup.Points
}

// add takes values in the unit of their field, or of their account.
func (g averageGroups) add(group int, a average, values []float64, factor float64) {
	sums, perStep := g.sums(group)[g.start(a):], factor/g.step(a)
	for j, value := range values {
		sums[j] += int64(math.RoundToEven(value * perStep))
	}
}

func (g averageGroups) step(a average) float64 {
	if a.kind >= ofCarried {
		return g.rounding.Steps[accountRow(g.setup, a)]
	}
	return g.rounding.Steps[a.field]
}

func (g averageGroups) observe(snapshot int, line *model.Line, scratch []float64) {
	setup, group := g.setup, groupOf(line)
	for field, values := range line.Fields {
		switch snapshot {
		case setup.FirstAveraged() - 1:
			g.add(group, average{ofStorage, field}, []float64{setup.LineMean(values)}, -1)
		case setup.Snapshots:
			g.add(group, average{ofStorage, field}, []float64{setup.LineMean(values)}, 1)
		}
		if setup.Diagnostics && snapshot >= setup.FirstAveraged() {
			g.add(group, average{ofCarried, field}, line.Carried[field][:setup.Points], 1)
			g.add(group, average{ofDissipated, field}, line.Dissipated[field][:setup.Points], 1)
		}
	}
	if snapshot < setup.Snapshots {
		return
	}
	g.counts()[group]++
	if line.Sampled == nil { // only its diagnostics have time averages
		return
	}
	for field, own := range g.pool(line.Sampled).powers {
		own.offset = 0 // which no deviation depends on
		own.mean(scratch[:setup.Points])
		g.add(group, average{ofMean, field}, scratch[:setup.Points], 1)
		own.rms(scratch[:setup.Points])
		g.add(group, average{ofRMS, field}, scratch[:setup.Points], 1)
	}
}

// unit brings a deviation of those sums to the unit of the average.
func (g averageGroups) unit(a average) float64 {
	setup := g.setup
	snapshots := float64(setup.Snapshots + 1 - setup.FirstAveraged())
	switch {
	case a.kind == ofStorage:
		return g.step(a) * setup.Depth() / (snapshots * setup.Interval())
	case a.kind >= ofCarried:
		return g.step(a) / snapshots
	}
	return g.step(a)
}

// historyGroups holds each group's u, in steps, as [snapshot, probe]. Only the way in which u
// varies together from place to place and from time to time is taken from them. A few nodes are enough.
type historyGroups struct {
	grouped
	*layout
}

const probeSpacing = 8 // nodes

// firstProbe puts a probe on the middle node.
func firstProbe(setup *model.Setup) int { return setup.Points / 2 % probeSpacing }

func probes(setup *model.Setup) int { return (setup.Points-1-firstProbe(setup))/probeSpacing + 1 }

func historyGroupValues(setup *model.Setup) int {
	for _, q := range flowQuantities(setup) {
		if q.needsHistories {
			return groupedValues((setup.Snapshots + 1) * probes(setup))
		}
	}
	return 0
}

func (g historyGroups) observe(snapshot int, line *model.Line) {
	count, first := probes(g.setup), firstProbe(g.setup)
	sums := g.sums(groupOf(line))[snapshot*count:][:count]
	offset, perStep := g.rounding.Offsets[0], 1/g.rounding.Steps[0]
	for probe := range sums {
		sums[probe] += int64(math.RoundToEven((line.Fields[0][first+probe*probeSpacing] - offset) * perStep))
	}
	if snapshot == 0 {
		g.counts()[groupOf(line)]++
	}
}
