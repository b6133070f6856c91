package uniform

import (
	"math"

	"eddyline/solver/internal/kernel"
	"eddyline/solver/model"
)

// drive is what a velocity's ends and sources can do to it while one set of bounds holds.
type drive struct {
	ends       ends
	everywhere float64    // the most that sources add, with its sign
	nearEnd    [2]float64 // the most that a given flux adds, within maxHorizon nodes of its end
}

func newDrive(s *model.Setup, component int) drive {
	const steps = maxHorizon - 1
	d := drive{ends: newEnds(s, component), everywhere: s.Field(component).SourceRate() * s.TimeStep * steps}
	for side, end := range d.ends {
		d.nearEnd[side] = end.rise * s.StepSize(component) * steps
	}
	return d
}

// measure grows some blocks, from the one with the index first, to cover a velocity as it is now
// and as its drive can make it.
func (d *drive) measure(blocks []kernel.Extent, first int, line *model.Line, component int) {
	points := len(line.Fields[component])
	kernel.Extents(blocks, d.withGhosts(line, component)[first*kernel.Block:])
	if d.everywhere != 0 {
		loosen(blocks, d.everywhere)
	}
	if d.nearEnd[model.Lower] != 0 {
		count := (maxHorizon+1)/kernel.Block + 1 - first
		loosen(blocks[:min(max(count, 0), len(blocks))], d.nearEnd[model.Lower])
	}
	if d.nearEnd[model.Upper] != 0 {
		skipped := (points-maxHorizon-2)/kernel.Block - first
		loosen(blocks[min(max(skipped, 0), len(blocks)):], d.nearEnd[model.Upper])
	}
}

// withGhosts returns a velocity from one node before its first, with its ghosts filling both sides.
func (d *drive) withGhosts(line *model.Line, component int) []float64 {
	points := len(line.Fields[component])
	below, above := d.ends.ghosts(line.Fields[component])
	u := line.Padded[component][kernel.Margin-1:]
	u[0] = below
	for j := points + 1; j <= kernel.RoundUp(points, kernel.Block)+1; j++ {
		u[j] = above
	}
	return u
}

// loosen allows for a change of up to slack, which need not be the same at every node.
func loosen(blocks []kernel.Extent, slack float64) {
	side := kernel.Top
	if slack < 0 {
		side = kernel.Bottom
	}
	slack = math.Abs(slack)
	for i := range blocks {
		blocks[i][side] += slack
		blocks[i][kernel.Step] += slack
	}
}
