package solver

import (
	"fmt"
	"math"
)

// Channel is the flow between two walls, from rest. Lengths are in half-heights and velocities
// in friction velocities, so the line has length 2 and the viscosity is 1/ReTau.
type Channel struct{ ReTau float64 }

// NewChannel returns the settings under which the channel matches DNS at Re_τ = 587.19, on 1201
// points. Keep that spacing of about one wall unit at other Re_τ.
func NewChannel(reTau float64, points int) Case {
	return Case{
		Flow: Channel{reTau}, Viscosity: 1 / reTau, Components: 3,
		Points: points, Length: 2,
		End: 500, SpinUp: 100, Snapshots: 250, DiffusionNumber: 0.4,
		C: 9, Z: 450, Beta: math.Inf(1), Alpha: 2.0 / 3, MaxSize: 1.0 / 3,
	}
}

// Initial is rest.
func (Channel) Initial(int, float64) float64 { return 0 }

// Forcing balances a wall stress of 1.
func (Channel) Forcing() float64 { return 1 }

// Scale is the centre velocity by the logarithmic law.
func (c Channel) Scale() float64 { return 2.5*math.Log1p(c.ReTau) + 5.5 }

// Thickness limits the spacing to 1.25 wall units.
func (c Channel) Thickness() float64 { return fewestSpacings * 1.25 / c.ReTau }

func (c Channel) String() string { return fmt.Sprintf("channel re_tau=%v", c.ReTau) }
