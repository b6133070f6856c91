package model

import (
	"math"
	"slices"
)

// The estimates of this file are rough. They size grids, sums and a surrogate's units, and enter
// no result.

// The logarithmic law of the wall is u⁺ = ln(y⁺)/karman + logIntercept, from y⁺ = sublayer on.
const (
	karman       = 0.41
	logIntercept = 5.0
	sublayer     = 11.0
)

// FrictionVelocity estimates u_τ from the speed at some distance from a wall, by the law of the wall.
func FrictionVelocity(speed, distance, viscosity float64) float64 {
	laminar := math.Sqrt(viscosity * speed / distance)
	friction := laminar
	for range 20 {
		yPlus := max(sublayer, friction*distance/viscosity)
		friction = max(laminar, speed/(math.Log(yPlus)/karman+logIntercept))
	}
	return friction
}

// CoreVelocity estimates the speed at some distance from a wall, from the friction velocity.
func CoreVelocity(friction, distance, viscosity float64) float64 {
	yPlus := friction * distance / viscosity
	return friction * min(yPlus, math.Log(max(sublayer, yPlus))/karman+logIntercept)
}

// Spread is the largest of some values less the smallest.
func Spread(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

// DrivenFlux estimates what a field's sources and given fluxes send through a wall.
func (c Conditions) DrivenFlux(length float64) float64 {
	walls := max(1, len(c.Values(FixedValue)))
	return math.Abs(c.SourceRate())*length/float64(walls) + c.largestFlux()
}

// estimateFriction is the larger of the friction velocities at the start and in the steady state.
func (s *Setup) estimateFriction() float64 {
	if !s.Walls() {
		return 0
	}
	stressOf := func(speed float64) float64 {
		if s.C == 0 {
			return s.Viscosity * speed / (s.Length / 2)
		}
		friction := FrictionVelocity(speed, s.Length/2, s.Viscosity)
		return friction * friction
	}
	stress := 0.0
	for component, f := range s.fields[:s.Components] {
		steady, start := f.DrivenFlux(s.Depth()), 0.0
		if walls := f.Values(FixedValue); walls != nil {
			u := s.initial[component]
			steady += stressOf(Spread(walls) / 2)
			start = stressOf(max(slices.Max(u)-slices.Max(walls), slices.Min(walls)-slices.Min(u)))
		}
		stress = math.Hypot(stress, max(steady, start))
	}
	return math.Sqrt(stress)
}

// resistance is a field's difference between a wall and the middle of the line, for a unit of
// flux. In turbulence it follows the law of B. A. Kader, Int. J. Heat Mass Transfer 24 (1981).
func (s *Setup) resistance(field int) float64 {
	conduction := s.Length / 2 / s.Diffusivity(field)
	if s.C == 0 || s.friction == 0 {
		return conduction
	}
	schmidt := s.fields[field].Schmidt
	buffer := 3.85*math.Cbrt(schmidt) - 1.3
	turbulent := (2.12*math.Log1p(s.friction*conduction) + buffer*buffer) / s.friction
	return min(conduction, turbulent)
}

// SettlingTime estimates the time constant with which sources and given fluxes fill the line up to
// its steady state. It is 0 if there are none, or if no wall takes away what they bring.
func (s *Setup) SettlingTime(field int) float64 {
	f := s.fields[field]
	walls := len(f.Values(FixedValue))
	if walls == 0 || f.DrivenFlux(s.Length) == 0 {
		return 0
	}
	return s.resistance(field) * s.Depth() / float64(walls)
}

// WallFlux estimates the size of a field's flux through the walls.
func (s *Setup) WallFlux(field int) float64 {
	f := s.fields[field]
	switch {
	case f.IsVelocity:
		return s.friction * s.friction
	case !f.HasWall():
		return 0
	}
	return f.DrivenFlux(s.Depth()) + Spread(s.initial[field])/2/s.resistance(field)
}

// MostRise bounds what sources and given fluxes can add to a field. Eddies only spread it.
func (s *Setup) MostRise(field int) float64 {
	f := s.fields[field]
	source, flux := math.Abs(f.SourceRate()), f.largestFlux()
	conduction := s.Length / s.Diffusivity(field)
	walls := float64(len(f.Values(FixedValue)))
	if walls == 0 { // nothing takes it away
		duration := s.Elapsed() + s.End
		return source*duration + flux*(2*duration/s.Length+conduction)
	}
	return source*s.Length*conduction/(2*walls*walls) + flux*conduction
}

// typicalRise estimates what they do add.
func (s *Setup) typicalRise(field int) float64 {
	f := s.fields[field]
	if f.Isolated() {
		return 0
	}
	rise := f.largestFlux() * s.resistance(field)
	if f.Values(FixedValue) != nil {
		rise = f.DrivenFlux(s.Depth()) * s.resistance(field)
	} else {
		inflow := f.Ends[Lower].Value + f.Ends[Upper].Value
		rise += math.Abs(f.SourceRate()+inflow/s.Length) * (s.Elapsed() + s.End)
	}
	return min(rise, s.MostRise(field))
}

// estimateScale takes the largest size of each field at the start.
func (s *Setup) estimateScale(field int, largest []float64) float64 {
	switch {
	case !s.fields[field].IsVelocity:
		return max(largest[field]+s.typicalRise(field), 1e-30)
	case s.Start != nil:
		return max(s.Flow.Scale(), slices.Max(largest[:s.Components]))
	}
	return s.Flow.Scale()
}

// Scale is a field's typical size: the flow's velocity scale, or a scalar's largest value.
func (s *Setup) Scale(field int) float64 { return s.scales[field] }

// Span is the range of a field's values. The velocities share theirs, as eddies pass energy among them.
func (s *Setup) Span(field int) float64 {
	if !s.fields[field].IsVelocity {
		return Spread(s.initial[field]) + s.typicalRise(field)
	}
	span := s.traits.Range
	for component, u := range s.initial[:s.Components] {
		span = max(span, Spread(u))
		if s.traits.Range == 0 {
			span = max(span, s.typicalRise(component))
		}
	}
	return span
}

// WallUnit is the estimated viscous length ν/u_τ, in m. It is infinite without a wall.
func (s *Setup) WallUnit() float64 { return s.Viscosity / s.friction }

// BatchelorScale is the size of a scalar's finest wrinkles, to within a factor: η/√Sc. The scale
// η is a wall unit, or D·Re^(−3/4) in a free flow.
func (s *Setup) BatchelorScale(schmidt float64) float64 {
	if s.friction > 0 {
		return s.WallUnit() / math.Sqrt(schmidt)
	}
	width := min(s.Flow.Thickness(), s.Length)
	reynolds := s.Span(0) * width / s.Viscosity
	return width * math.Pow(reynolds, -0.75) / math.Sqrt(schmidt)
}
