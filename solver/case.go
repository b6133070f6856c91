// Package solver computes One-Dimensional Turbulence: velocity profiles on a line that diffuse
// and are stirred by random eddies. docs/model.md states the equations.
//
// A [Case] holds the physical settings and a [Plan] what follows from them. A [Runner] makes
// realizations, and [Sums] gathers their statistics. The package uses no files and no MPI.
package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Case holds every physical setting of a simulation. Units are SI, except in a [Channel].
type Case struct {
	Flow       Flow
	Viscosity  float64 // m²/s
	Components int     // 2 (u, v) or 3 (u, v, w)
	Scalars    []Scalar
	// Corners lists where the scalars' initial profiles bend, if they are tables. [Plan.Unfit] looks
	// there for details that fall between the nodes.
	Corners []float64

	Points int
	Length float64 // m

	End             float64 // s
	Snapshots       int     // outputs after the one at t = 0
	DiffusionNumber float64 // upper limit on ν·δt/Δy²

	C       float64 // eddy rate; 0 turns eddies off
	Z       float64 // viscous penalty
	Beta    float64 // large-eddy suppression; +Inf turns it off
	Alpha   float64 // share of a component's available energy that an eddy passes to the others
	MaxSize float64 // largest eddy, as a fraction of the points

	// These change what [Sums] gathers, but no realization.
	SpinUp      float64 // s: time averages begin after it
	Diagnostics bool    // gather eddy fluxes, dissipation, and the sizes and places of eddies
}

// MaxComponents is the most velocity components a line can have.
const MaxComponents = 3

// MaxSteps is the most Euler steps a realization can have.
const MaxSteps = math.MaxInt32

// NewCase returns the default settings for a flow.
func NewCase(flow Flow) Case {
	return Case{
		Flow: flow, Viscosity: 4e-5, Components: 2,
		Points: 1001, Length: 0.15,
		End: 0.1, Snapshots: 100, DiffusionNumber: 0.25,
		C: 10, Z: 40, Beta: 1, Alpha: 0.5, MaxSize: 1,
	}
}

// Fields names the fields of the line, in order.
func (c Case) Fields() []string {
	names := []string{"u", "v", "w"}[:c.Components]
	for _, scalar := range c.Scalars {
		names = append(names, scalar.Name)
	}
	return names
}

// Walls reports whether the flow is a [WalledFlow].
func (c Case) Walls() bool {
	_, walled := c.Flow.(WalledFlow)
	return walled
}

func (c Case) forcing() float64 {
	if flow, walled := c.Flow.(WalledFlow); walled {
		return flow.Forcing()
	}
	return 0
}

// wallStress is the mean stress on each wall, over the density, that balances the forcing.
func (c Case) wallStress() float64 { return c.forcing() * c.Length / 2 }

// Spacing is Δy, in m.
func (c Case) Spacing() float64 { return c.Length / float64(c.Points-1) }

// Interval is the time between snapshots, in s.
func (c Case) Interval() float64 { return c.End / float64(c.Snapshots) }

// Y returns the positions of the nodes, in m.
func (c Case) Y() []float64 {
	y := make([]float64, c.Points)
	for j := range y {
		y[j] = (float64(j) - float64(c.Points-1)/2) * c.Spacing() // exactly symmetric about 0
	}
	return y
}

// Times returns the times of the snapshots, in s.
func (c Case) Times() []float64 {
	times := make([]float64, c.Snapshots+1)
	for i := range times {
		times[i] = c.End * (float64(i) / float64(c.Snapshots))
	}
	return times
}

// stepsPerSnapshot is a float because unchecked settings can make it overflow an int.
func (c Case) stepsPerSnapshot() float64 {
	dy, diffusivity := c.Spacing(), c.Viscosity
	for _, scalar := range c.Scalars {
		diffusivity = max(diffusivity, c.Viscosity/scalar.Schmidt)
	}
	return max(1, math.Ceil(c.Interval()*diffusivity/(dy*dy)/c.DiffusionNumber-1e-9))
}

// Check reports settings that the solver cannot run at all. See also [Plan.Unfit].
func (c Case) Check() error {
	positive := func(x float64) bool { return x > 0 && x <= math.MaxFloat64 }
	switch {
	case c.Flow == nil || !positive(c.Flow.Scale()):
		return errors.New("a case needs a flow with a positive velocity scale")
	case c.Components < 2 || c.Components > MaxComponents:
		return errors.New("a case needs 2 or 3 components")
	case c.Points < 2 || c.Snapshots < 1 || !positive(c.Length) || !positive(c.End) || !positive(c.Viscosity):
		return errors.New("a case needs 2 points or more, and positive snapshots, length, end and viscosity")
	case !(c.DiffusionNumber > 0 && c.DiffusionNumber <= 0.5):
		return fmt.Errorf("diffusion number %g is outside the stable range (0, 0.5]", c.DiffusionNumber)
	case !(positive(c.C) || c.C == 0) || !(positive(c.Z) || c.Z == 0) || !(c.Beta > 0):
		return errors.New("the constants C and Z must be finite and not negative, and β positive")
	case !(c.Alpha >= 0 && c.Alpha <= 1) || !(c.MaxSize > 0 && c.MaxSize <= 1):
		return errors.New("α must be in [0, 1] and the largest eddy size in (0, 1]")
	case !(c.SpinUp >= 0 && c.SpinUp < c.End):
		return fmt.Errorf("time.spin_up is %g, and must be from 0 to below time.end", c.SpinUp)
	case !(positive(c.forcing()) || c.forcing() == 0):
		return errors.New("the forcing must be finite and not negative")
	case slices.ContainsFunc(c.Scalars, func(s Scalar) bool { return !positive(s.Schmidt) || s.Initial == nil }):
		return errors.New("a scalar needs a positive Schmidt number and an initial profile")
	}
	if steps := c.stepsPerSnapshot() * float64(c.Snapshots); !(steps <= MaxSteps) {
		return fmt.Errorf("a realization would take %.3g Euler steps, and the limit is %d: "+
			"lower time.end, flow.viscosity or grid.points", steps, MaxSteps)
	}
	return nil
}
