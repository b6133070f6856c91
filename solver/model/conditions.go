package model

import (
	"fmt"
	"math"
)

// Conditions says what enters a field through the ends of the line, and along it. The zero value
// lets nothing in or out.
type Conditions struct {
	Ends    [2]End // at the Lower and the Upper end
	Sources []Source
}

// The two sides of the line.
const (
	Lower = iota
	Upper
)

// End is the condition that a field meets at one end of the line.
type End struct {
	Kind  EndKind `json:"kind"`
	Value float64 `json:"value"` // that the end holds, or the flux through it
}

// EndKind is a kind of condition at an end.
type EndKind int

// The kinds of end.
const (
	Closed     EndKind = iota // nothing passes, and the end node stands for a whole cell
	FixedValue                // the end node holds a value
	FixedFlux                 // a flux enters, and the end node stands for half a cell
)

// Wall is an end that holds a value. For a velocity that is the speed of a no-slip wall.
func Wall(value float64) End { return End{Kind: FixedValue, Value: value} }

// Flux is an end through which so much enters the line, in the field's unit times m/s.
func Flux(inflow float64) End { return End{Kind: FixedFlux, Value: inflow} }

// Walls is the conditions of a field that holds a value at each end.
func Walls(lower, upper float64, sources ...Source) Conditions {
	return Conditions{Ends: [2]End{Wall(lower), Wall(upper)}, Sources: sources}
}

// Source adds to a field all along the line.
type Source struct {
	Rate float64 // the mean along the line, in the field's unit per s
	// FollowsU shares it out in proportion to u, as in a duct whose walls are evenly heated.
	FollowsU bool
}

// Isolated reports whether both ends are closed and there is no source.
func (c Conditions) Isolated() bool { return !c.HasWall() && len(c.Sources) == 0 }

// HasWall reports whether either end holds a value or passes a flux.
func (c Conditions) HasWall() bool { return c.Ends != [2]End{} }

// SourceRate is the mean rate of all sources together.
func (c Conditions) SourceRate() float64 {
	rate := 0.0
	for _, source := range c.Sources {
		rate += source.Rate
	}
	return rate
}

// Values lists the values of the ends that are of one kind.
func (c Conditions) Values(kind EndKind) []float64 {
	var values []float64
	for _, end := range c.Ends {
		if end.Kind == kind {
			values = append(values, end.Value)
		}
	}
	return values
}

// largestFlux is the size of the larger of the given fluxes.
func (c Conditions) largestFlux() float64 {
	largest := 0.0
	for _, flux := range c.Values(FixedFlux) {
		largest = max(largest, math.Abs(flux))
	}
	return largest
}

// String names the conditions. Random streams are keyed by it, so it must never change.
func (c Conditions) String() string {
	text := ""
	for _, end := range c.Ends {
		text += fmt.Sprintf("end=%d:%v ", end.Kind, end.Value)
	}
	for _, source := range c.Sources {
		text += fmt.Sprintf("source=%v:%t ", source.Rate, source.FollowsU)
	}
	return text
}
