package flows

import (
	"fmt"
	"math"

	"eddyline/solver/model"
	"eddyline/solver/statistics"
)

// couetteDNS is the simulation on which the constants were calibrated.
var couetteDNS = struct {
	reynolds, prandtl, reTau, nusselt float64
	credit                            string
}{
	reynolds: 4250, prandtl: 0.7, reTau: 233, nusselt: 10.6,
	credit: "DNS at a Reynolds number of 4250, by Zhou, Taylor and Caulfield, J. Fluid Mech. 820, 86 (2017)",
}

func init() {
	reynolds := couetteDNS.reynolds
	adaptive := NewCouette(reynolds)
	adaptive.Points, adaptive.C, adaptive.Z, adaptive.Alpha = shownBetweenWalls, 6.5, 300, 1.0/6
	register(Kind{
		Name: "couette",
		Parameters: []Parameter{{
			Name: "reynolds", Default: reynolds, Low: 1, High: 3e6, Units: "1",
			Meaning: "Reynolds number, on the wall's speed and half the gap",
		}},
		Defaults:     NewCouette(reynolds),
		Adaptive:     &adaptive,
		Realizations: 16,
		Points:       func(v Values) int { return NewCouette(v["reynolds"]).Points },
		Units:        &Units{Y: "y / h", Time: "t U / h", Length: "h", Speed: "U"},
		Table:        MayStartFrom,
		Build: func(c *model.Case, in Input) {
			c.Flow, c.Start = Couette{Reynolds: in.Values["reynolds"]}, in.Table
			c.Viscosity = 1 / in.Values["reynolds"]
		},
		Figures:   wallFigures,
		Published: couettePublished,
	})
}

// Couette is the flow between two walls that slide in opposite directions, from rest. Lengths are
// in half-gaps and velocities in wall speeds, so the walls stand at y = ±1 and move at u = ±1.
type Couette struct{ Reynolds float64 }

// NewCouette returns the default settings. They have the channel's C and Z, and an α that was
// calibrated on the DNS's Re_τ and Nu.
func NewCouette(reynolds float64) model.Case {
	flow := Couette{Reynolds: reynolds}
	return model.Case{
		Flow: flow, Viscosity: 1 / reynolds, Components: 3,
		Points: pointsBetweenWalls(flow.reTau()), Length: 2,
		End: 10000, SpinUp: 2000, Snapshots: 250, DiffusionNumber: 0.4, Diagnostics: true,
		C: 9, Z: 450, Beta: math.Inf(1), Alpha: 1.0 / 3, MaxSize: 1,
	}
}

// reTau is an estimate, for choosing the grid.
func (c Couette) reTau() float64 { return c.Reynolds * model.FrictionVelocity(1, 1, 1/c.Reynolds) }

// Initial is rest.
func (Couette) Initial(int, float64) float64 { return 0 }

// Scale is the wall's speed.
func (Couette) Scale() float64 { return 1 }

// Thickness is that of the layer at each wall.
func (c Couette) Thickness() float64 { return wallLayer / c.reTau() }

// Traits declares the sliding walls.
func (Couette) Traits() model.Traits {
	return model.Traits{
		Velocities: [3]model.Conditions{model.Walls(-1, 1), model.Walls(0, 0), model.Walls(0, 0)},
		Symmetry:   model.Antisymmetric,
	}
}

func (c Couette) String() string { return fmt.Sprintf("couette reynolds=%v", c.Reynolds) }

// Quantities has the skin friction on the wall's speed.
func (Couette) Quantities(setup *model.Setup) []statistics.Quantity {
	skinFriction := statistics.Number("skin_friction", statistics.Unit{}, func(e *statistics.Ensemble) float64 {
		return 2 * e.WallStress()
	})
	return append([]statistics.Quantity{reTau, bulkVelocity, skinFriction}, statistics.Nusselt(setup)...)
}

func couettePublished(setup *model.Setup) []Published {
	dns := couetteDNS
	if !isWithin(1/setup.Viscosity, dns.reynolds, sameReynolds) {
		return nil
	}
	friction := dns.reTau / dns.reynolds // u_τ
	all := []Published{
		publishedValue("re_tau", dns.reTau, dns.credit),
		publishedValue("skin_friction", 2*friction*friction, dns.credit),
	}
	if len(setup.Scalars) == 0 {
		return all
	}
	scalar := setup.Scalars[0]
	crossesTheGap := len(scalar.Values(model.FixedValue)) == 2 && len(scalar.Sources) == 0
	if crossesTheGap && isWithin(scalar.Schmidt, dns.prandtl, 0.02) {
		all = append(all, publishedValue("nusselt", dns.nusselt, dns.credit))
	}
	return all
}
