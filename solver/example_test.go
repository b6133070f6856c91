package solver_test

import (
	"fmt"
	"log"

	"eddyline/solver"
)

// An ensemble of the default jet, and its mean centre velocity at the end.
func Example() {
	plan, err := solver.NewPlan(solver.NewCase(solver.Jet{Velocity: 10, Width: 0.01}))
	if err != nil {
		log.Fatal(err)
	}
	runner, sums, stream := plan.NewRunner(plan.Euler()), plan.NewSums(nil), plan.Stream(1)
	for index := range 200 {
		eddies := runner.Realize(stream, index, sums.Observe)
		sums.Finish(eddies)
	}
	if fault := sums.Unfit(); fault.Status != solver.Valid {
		log.Fatal(fault.Reason)
	}
	mean := make([]float64, plan.Points)
	sums.Mean(mean, plan.Snapshots, 0)
	fmt.Printf("%.0f m/s\n", mean[plan.Points/2])
	// Output: 3 m/s
}
