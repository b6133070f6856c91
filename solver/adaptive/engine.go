// Package adaptive is the engine that keeps the line in cells of any size. docs/adaptive.md has the method.
//
// Cells keep their mass and exchange fluxes (diffusion.go). An eddy makes three compressed copies of
// those that it covers (eddy.go), and the mesh is then merged and split (mesh.go). Neighbouring cells
// form zones, each of which steps at its own pace (zones.go). Between two such steps the line stands
// still, and its eddies are drawn exactly (sampler.go).
package adaptive

import (
	"math"

	"eddyline/solver/model"
)

// MostLogged is the number of eddies after which a realization's log ends. They are all still counted.
const MostLogged = 100_000

// Engine makes realizations of one case, one at a time.
type Engine struct {
	model.Draws

	*physics
	line    line
	zones   zones
	sampler sampler
	eddy    eddy
	mesher  mesher
	viewer  viewer
	start   *cells // the flow's own initial state, once it has been needed

	// Scratch: some zones as they are, with an eddy's ends cut into them, and after its map.
	patch, cut, mapped cells

	step int     // of the time loop
	now  float64 // since that step began
}

// NewEngine returns one that shows its cells on the nodes of a line.
func NewEngine(setup *model.Setup, shown *model.Line) *Engine {
	p := newPhysics(setup)
	e := &Engine{physics: p, mesher: newMesher(p), viewer: newViewer(p, shown)}
	e.line.init(p, shown.Tally)
	e.zones.line = &e.line
	e.eddy.physics = p
	e.sampler = newSampler(&e.line, &e.zones, &e.eddy, &e.Generator)
	return e
}

// Advance takes that many steps of the time loop, with their eddies, and then shows the line.
func (e *Engine) Advance(_ *model.Line, steps int) {
	for i := 0; i < steps && !e.line.hasFailed(); i++ {
		e.takeStep()
	}
	e.viewer.show(&e.line)
}

// Horizon is 1, as the cells and the generator are the whole state after every step.
func (e *Engine) Horizon() int { return 1 }

// Stride is 1 likewise.
func (e *Engine) Stride() int { return 1 }

// Budget is that of the realization since it began or was restored.
func (e *Engine) Budget() Budget { return e.line.balance() }

// roundLength is how long the zones may run before the whole line is brought to one time. That is needed
// only to solve for stiff fields, and to let the cells' widths follow their density.
func (e *Engine) roundLength() float64 {
	const (
		ticksIfStiff  = 8
		ticksIfMoving = 16 // with 64, a round jet's centre velocity is 6 % off
	)
	switch {
	case e.stiff != nil:
		return ticksIfStiff * e.zones.tick
	case e.isMoving:
		return ticksIfMoving * e.zones.tick
	}
	return math.Inf(1)
}

func (e *Engine) takeStep() {
	e.now = 0
	e.sampler.restart()
	e.mesher.setSteps(&e.line.cells, 1)
	e.zones.arrange(e.now)
	for e.now < e.TimeStep && !e.line.hasFailed() {
		began := e.now
		e.runTo(min(e.TimeStep, e.now+e.roundLength()))
		e.zones.advance(0, e.zones.count(), e.now)
		e.line.solveStiff(e.now - began)
		e.endRound()
	}
	e.step++
	e.line.tally.Cells += int64(e.line.count())
}

func (e *Engine) endRound() {
	switch {
	case e.now == e.TimeStep:
		e.renew()
	case e.line.endsHaveStrayed():
		e.renew()
		e.zones.arrange(e.now)
	case e.isMoving:
		e.line.move()
		e.zones.refresh()
	default:
		e.zones.weigh(0, e.zones.count())
	}
}

// runTo takes the eddies and the zones' steps in the order of their times.
func (e *Engine) runTo(end float64) {
	for e.now < end && !e.line.hasFailed() {
		e.zones.survey()
		next := max(e.now, min(end, e.zones.earliest))
		found, time := e.sampler.next(e.elapsed(), e.now, next)
		e.now = time
		if found != nil {
			e.stir(found)
		} else if e.now < end {
			e.stepDueZones()
		}
	}
}

// elapsed is the time at which the present step began.
func (e *Engine) elapsed() float64 { return float64(e.step) * e.TimeStep }

// stepDueZones advances those that could not wait for another tick.
func (e *Engine) stepDueZones() {
	for z := 0; z < e.zones.count(); z++ {
		if !e.zones.isDue(z, e.now) {
			continue
		}
		if e.zones.all[z].steps < stepsPerRemeshing {
			e.zones.advance(z, z+1, e.now)
			e.zones.weigh(z, z+1)
			continue
		}
		from, to := e.lift(z, z+1)
		z = e.putBack(from, to, &e.patch) - 1
	}
}

// lift brings the zones in [from, to) to the present, and copies their cells to the patch. It takes a
// neighbour too if they have few, and returns the zones that it took.
func (e *Engine) lift(from, to int) (int, int) {
	from, to = e.zones.widen(from, to)
	e.zones.advance(from, to, e.now)
	e.age(from, to)
	first, end := e.zones.cellsOf(from, to)
	e.patch.copyOf(&e.line.cells, first, end)
	return from, to
}

// age lets the cells of some zones grow, and passes on their dissipation.
func (e *Engine) age(from, to int) {
	for z := from; z < to; z++ {
		first, end := e.zones.cellsOf(z, z+1)
		e.line.relax(first, end, e.mesher.growth*(e.now-e.zones.all[z].meshed))
		e.viewer.collect(&e.line, first, end)
	}
}

// putBack remeshes some cells, and puts them in place of the zones that were lifted. It returns the zone after them.
func (e *Engine) putBack(from, to int, c *cells) int {
	first, end := e.zones.cellsOf(from, to)
	meshed := e.mesher.remesh(c, e.line.allowedAt(first-1), e.line.allowedAt(end))
	e.line.replace(first, end, meshed)
	e.line.bookMerging(first, &e.mesher)
	return e.zones.replace(from, to, meshed.count(), e.now)
}

// renew remeshes the whole line, whose zones must all be at the present time.
func (e *Engine) renew() {
	e.age(0, e.zones.count())
	if e.isMoving {
		e.line.move()
		e.line.fitEnds()
	}
	e.patch.copyOf(&e.line.cells, 0, e.line.count())
	e.line.replace(0, e.line.count(), e.mesher.remesh(&e.patch, math.Inf(1), math.Inf(1)))
	e.line.bookMerging(0, &e.mesher)
	e.viewer.collect(&e.line, 0, e.line.count())
}

// stir applies an eddy that the sampler has found.
func (e *Engine) stir(at *extent) {
	from, to := e.lift(e.zones.holding(at.first), e.zones.holding(at.last)+1)
	offset, _ := e.zones.cellsOf(from, to)
	within := e.cut.cutFrom(&e.patch, extent{from: at.from, to: at.to, first: at.first - offset, last: at.last - offset})

	e.eddy.measure(&e.cut, within)
	signs := e.eddy.apply(&e.mapped, &e.cut, &e.Generator)
	e.viewer.carry(&e.cut, &e.mapped, within)
	e.record(at, signs)
	e.putBack(from, to, &e.mapped)
}

func (e *Engine) record(at *extent, signs [model.MaxComponents]int8) {
	time, share := e.elapsed()+e.now, at.length()/e.Length
	e.viewer.count(at, time)
	if len(e.Log) < MostLogged {
		start := at.from/e.Length + 0.5
		e.Log = append(e.Log, model.Eddy{
			Time: time, Step: e.step, Start: int(start * model.EddyUnits), Size: int(share * model.EddyUnits), Signs: signs,
		})
	}
}
