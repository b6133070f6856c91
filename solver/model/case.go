// Package model describes the physics of One-Dimensional Turbulence as data: a line of fields,
// each with its ends and sources, and the eddy that stirs them. docs/model.md has the equations.
//
// A [Case] holds the settings, and a [Setup] what follows from them. Engines advance a setup, and
// know nothing of particular flows.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// Case holds every physical setting of a simulation. Units are SI, unless the flow has its own.
type Case struct {
	Flow       Flow
	Start      *Table  // if not nil, it replaces the flow's initial velocities
	Viscosity  float64 // m²/s
	Components int     // 2 (u, v) or 3 (u, v, w)
	Scalars    []Scalar
	// Corners lists where the scalars' initial profiles bend, if they are tables. [Setup.Unfit]
	// looks there for details that fall between the nodes.
	Corners []float64

	Points  int
	Length  float64 // m
	Stretch float64 // see [Grid]
	// Resolution is 0 for the uniform engine, which computes on the nodes. Above 0 it chooses the adaptive
	// engine, whose cells are only shown on them. Its usual value is 1, and 2 halves the cells.
	Resolution float64

	End             float64 // s
	Snapshots       int     // outputs after the one at t = 0
	DiffusionNumber float64 // upper limit on ν·δt/Δy²
	Age             float64 // s: of the flow at t = 0, which the β·t test counts from
	// Extends, unless it is zero, is the timeline of a shorter run whose realizations these prolong.
	Extends Timeline
	After   *Earlier // if not nil, its last states replace the initial one

	C       float64 // eddy rate; 0 turns eddies off
	Z       float64 // viscous penalty
	Beta    float64 // large-eddy suppression; +Inf turns it off
	Alpha   float64 // share of a component's available energy that an eddy passes to the others
	MaxSize float64 // largest eddy, as a fraction of the line

	// These change the statistics, but no realization.
	SpinUp      float64 // s: time averages begin after it
	Diagnostics bool    // gather eddy fluxes, dissipation, and the sizes and places of eddies
	Gathering   Gathering
}

// MaxComponents is the most velocity components that a line can have.
const MaxComponents = 3

// MaxSteps is the most Euler steps that a realization can have.
const MaxSteps = math.MaxInt32

// NewCase returns the settings of the article's jet, for any flow.
func NewCase(flow Flow) Case {
	return Case{
		Flow: flow, Viscosity: 4e-5, Components: 2,
		Points: 1001, Length: 0.15,
		End: 0.1, Snapshots: 100, DiffusionNumber: 0.25,
		C: 10, Z: 40, Beta: 1, Alpha: 0.5, MaxSize: 1,
	}
}

// Grid is the nodes that the case has its statistics on.
func (c Case) Grid() Grid { return Grid{Points: c.Points, Length: c.Length, Stretch: c.Stretch} }

// On returns the case on another grid.
func (c Case) On(grid Grid) Case {
	c.Points, c.Length, c.Stretch = grid.Points, grid.Length, grid.Stretch
	return c
}

// Spacing is Δy, in m.
func (c Case) Spacing() float64 { return c.Grid().Spacing() }

// Y returns the positions of the nodes, in m.
func (c Case) Y() []float64 { return c.Grid().Y() }

// Interval is the time between snapshots, in s.
func (c Case) Interval() float64 { return c.timeline().End / float64(c.timeline().Snapshots) }

// Times returns the times of the snapshots, in s.
func (c Case) Times() []float64 {
	times := make([]float64, c.Snapshots+1)
	for i := range times {
		times[i] = c.End * (float64(i) / float64(c.Snapshots))
	}
	return times
}

// AsTyped rounds a computed number to 12 digits, which gives the one that a user would type.
func AsTyped(x float64) float64 { return ToDigits(x, 12) }

// ToDigits rounds a number to so many significant digits.
func ToDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // which cannot fail
	return rounded
}

// stepsPerSnapshot is a float because unchecked settings can make it overflow an int.
func (c Case) stepsPerSnapshot() float64 {
	dy := c.Spacing()
	diffusivity := c.Viscosity
	for _, scalar := range c.Scalars {
		diffusivity = max(diffusivity, c.Viscosity/scalar.Schmidt)
	}
	return max(1, math.Ceil(c.Interval()*diffusivity/(dy*dy)/c.DiffusionNumber-1e-9))
}

func isFinite(x float64) bool   { return math.Abs(x) <= math.MaxFloat64 }
func isPositive(x float64) bool { return x > 0 && isFinite(x) }

// Check reports settings that the solver cannot run at all. See also [Setup.Unfit].
func (c Case) Check() error {
	switch {
	case c.Flow == nil || !isPositive(c.Flow.Scale()):
		return errors.New("a case needs a flow with a positive velocity scale")
	case hasUndeclaredWalls(c.Flow):
		return errors.New("the method Forcing no longer gives a flow its walls: declare them with the method Traits")
	case c.Components < 2 || c.Components > MaxComponents:
		return errors.New("a case needs 2 or 3 components")
	case c.Points < 3 || c.Snapshots < 1 || !isPositive(c.Length) || !isPositive(c.End) || !isPositive(c.Viscosity):
		return errors.New("a case needs 3 points or more, and positive snapshots, length, end and viscosity")
	case !(c.DiffusionNumber > 0 && c.DiffusionNumber <= 0.5):
		return fmt.Errorf("diffusion number %g is outside the stable range (0, 0.5]", c.DiffusionNumber)
	case c.C < 0 || c.Z < 0 || !isFinite(c.C+c.Z) || !(c.Beta > 0):
		return errors.New("the constants C and Z must be finite and not negative, and β positive")
	case !(c.Alpha >= 0 && c.Alpha <= 1) || !(c.MaxSize > 0 && c.MaxSize <= 1):
		return errors.New("α must be in [0, 1] and the largest eddy size in (0, 1]")
	case !(c.SpinUp >= 0 && c.SpinUp < c.End):
		return fmt.Errorf("time.spin_up is %g, and must be from 0 to below time.end", c.SpinUp)
	case !(c.Age >= 0 && isFinite(c.Age)):
		return errors.New("the flow's age must be finite and not negative")
	case !(c.Resolution >= 0 && isFinite(c.Resolution+c.Stretch)):
		return errors.New("the resolution and the stretch must be finite, and the resolution not negative")
	}
	if err := cmp.Or(c.checkFields(), c.checkGathering()); err != nil {
		return err
	}
	if c.IsAdaptive() {
		return c.checkAdaptive()
	}
	return c.checkUniform()
}

func (c Case) checkUniform() error {
	if c.NeedsAdaptive() || c.Stretch != 0 {
		return errors.New(`round flows, flows marched in x, varying properties and stretched nodes need ` +
			`grid.kind = "adaptive"`)
	}
	steps := c.stepsPerSnapshot() * float64(c.Snapshots)
	if !(steps <= MaxSteps) {
		return fmt.Errorf("a realization would take %.3g Euler steps, and the limit is %d: "+
			"lower time.end, flow.viscosity or grid.points", steps, MaxSteps)
	}
	return nil
}
