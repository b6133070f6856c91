package model

import (
	"math"
	"math/rand/v2"
)

// Eddy is one entry of an eddy log. In the uniform engine it fixes the state after it, given the one before.
// The adaptive engine has no nodes to count, so its Start and Size are in [EddyUnits] of the line.
type Eddy struct {
	Time  float64 // s
	Step  int     // the Euler step in which it happens, before that step's diffusion
	Start int     // first node
	Size  int     // nodes covered: a multiple of 3, at least 6
	// Signs holds s = ±1 for each component. Zero stands for the sign of the projection p.
	Signs [MaxComponents]int8
}

// EddyUnits is the number that the line's length is divided into, in a log of the adaptive engine.
const EddyUnits = 1_000_000_000

// EddyEnds returns the y at which an eddy begins and ends.
func (c Case) EddyEnds(eddy Eddy) (from, to float64) {
	if c.IsAdaptive() {
		unit := c.Length / EddyUnits
		return float64(eddy.Start)*unit - c.Length/2, float64(eddy.Start+eddy.Size)*unit - c.Length/2
	}
	last := min(eddy.Start+eddy.Size, c.Points) - 1
	return c.Grid().At(float64(eddy.Start)), c.Grid().At(float64(last))
}

// SmallestEddy is the fewest nodes on which a triplet map changes anything.
const SmallestEddy = 6

// EddyNodes is the most nodes that max_size lets an eddy cover, before they are rounded down to a
// multiple of 3.
func (c Case) EddyNodes() int { return int(math.Floor(c.MaxSize*float64(c.Points) + 1e-9)) }

// LargestEddy is the most nodes that an eddy may cover, or less than 6 if there are no eddies.
func (c Case) LargestEddy() int {
	if c.C == 0 {
		return 0
	}
	return c.EddyNodes() / 3 * 3
}

// SizeClasses is the number that the adaptive engine counts its eddies in. Each holds the sizes from
// 1/√2 of its own up to that, and the last has the length of the line.
const SizeClasses = 48

// SizeClass is that of an eddy which covers some share of the line.
func SizeClass(share float64) int {
	_, halvings := math.Frexp(share * share)
	return min(max(0, SizeClasses-1+halvings), SizeClasses-1)
}

// EddySizes lists those that eddies are counted by: every number of nodes that one could cover or, in
// the adaptive engine, the share of the line that each class reaches.
func (c Case) EddySizes() []float64 {
	var sizes []float64
	if c.IsAdaptive() {
		for class := range SizeClasses {
			sizes = append(sizes, math.Sqrt(math.Ldexp(1, class+1-SizeClasses)))
		}
		return sizes
	}
	for size := SmallestEddy; size <= c.Points; size += 3 {
		sizes = append(sizes, float64(size))
	}
	return sizes
}

// SharedProjection is the size of a component's projection after an eddy. Before it the projection
// was p, and the squares of all components' summed to q2. The eddy keeps that sum, and so the energy.
func SharedProjection(p, q2, alpha float64, components int) float64 {
	own := p * p
	return math.Sqrt((1-alpha)*own + alpha/float64(components-1)*(q2-own))
}

// NeedsCoin reports whether a projection is too small to give its sign. A coin then does, since v
// starts at zero and a fixed sign would give it a false mean.
func NeedsCoin(p, q2 float64) bool { return p*p <= 1e-18*q2 }

// Sign is that which an eddy gives a projection: its own, or a coin's.
func Sign(p, q2 float64, generator *rand.PCG) int8 {
	positive := p > 0
	if NeedsCoin(p, q2) {
		positive = generator.Uint64()&1 == 0
	}
	if positive {
		return 1
	}
	return -1
}

// RateLaw gives Λ = Weight·√(q² − Viscous), for an eddy whose q is above Length/(β·t).
type RateLaw struct {
	Weight  float64 // 3C·Δy²/(ℓ³·(1 − 3/L)), 1/m
	Viscous float64 // Z·ν²/ℓ², m²/s²
	Length  float64 // ℓ, m
}

// RateLaw returns the law of the eddies that cover so many nodes.
func (c Case) RateLaw(size int) RateLaw {
	dy := c.Spacing()
	l := float64(size) * dy
	return RateLaw{
		Weight:  3 * c.C * dy * dy / (l * l * l * (1 - 3/float64(size))),
		Viscous: c.Z * c.Viscosity * c.Viscosity / (l * l),
		Length:  l,
	}
}

// Rate is Λ in 1/s, before large eddies are suppressed.
func (law *RateLaw) Rate(q2 float64) float64 { return law.Weight * math.Sqrt(max(0, q2-law.Viscous)) }

// Suppressed reports whether an eddy would take longer to turn over than β·t.
func (law *RateLaw) Suppressed(q2, betaT float64) bool { return law.Length >= betaT*math.Sqrt(q2) }
