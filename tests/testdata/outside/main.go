// A program outside the module, with a flow of its own: a jet along a wall that heats it.
package main

import (
	"fmt"
	"log"
	"math"

	"eddyline/solver"
	"eddyline/solver/model"
)

type wallJet struct{ velocity, width, wall float64 } // m/s, m, and the wall's y in m

func (j wallJet) Initial(component int, y float64) float64 {
	if component > 0 {
		return 0
	}
	x := (y - j.wall) / j.width
	return j.velocity * x * math.Exp((1-x*x)/2)
}

func (j wallJet) Scale() float64     { return j.velocity }
func (j wallJet) Thickness() float64 { return j.width }
func (j wallJet) String() string     { return fmt.Sprint("wall jet ", j.velocity, j.width, j.wall) }

func (wallJet) Traits() model.Traits {
	noSlip := model.Conditions{Ends: [2]model.End{model.Lower: model.Wall(0)}}
	return model.Traits{Velocities: [3]model.Conditions{noSlip, noSlip, noSlip}}
}

func main() {
	c := solver.NewCase(wallJet{velocity: 5, width: 0.005, wall: -0.04})
	c.Length, c.Points, c.End = 0.08, 1201, 0.03
	heated := model.Conditions{Ends: [2]model.End{model.Lower: model.Flux(2)}} // K·m/s
	cold := func(float64) float64 { return 0 }
	c.Scalars = []solver.Scalar{{Name: "heat", Schmidt: 0.7, Initial: cold, Conditions: heated}}
	plan, err := solver.NewPlan(c)
	if err != nil {
		log.Fatal(err)
	}
	runner, sums := plan.NewRunner(plan.Euler()), plan.NewSums(nil)
	for index := range 100 {
		sums.Finish(runner.Realize(plan.Stream(1), index, sums.Observe))
	}
	if fault := model.FirstFault(plan.Unfit, sums.Unfit); fault.Status != solver.Valid {
		log.Fatal(fault.Reason)
	}
	heat := make([]float64, c.Points)
	sums.Mean(heat, c.Snapshots, c.Components)
	content := -heat[0] / 2 // the wall's node stands for half a cell
	for _, value := range heat {
		content += value
	}
	fmt.Printf("%.0f eddies, and %.5f K·m of heat\n", sums.MeanEddies(), content*c.Spacing())
}
