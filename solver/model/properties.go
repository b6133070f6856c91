package model

import (
	"errors"
	"fmt"
	"slices"
)

// Exponents make the fluid's properties follow a scalar s, such as a temperature over that of the
// wall. Each property is its value at s = 1, times s to its exponent. An ideal gas has Density −1.
type Exponents struct {
	Density   float64
	Viscosity float64 // the dynamic one, μ. Other scalars keep their Schmidt numbers
	// Conductivity is of the scalar's own density times diffusivity.
	Conductivity float64
}

// IsActive reports whether the scalar changes any property.
func (e Exponents) IsActive() bool { return e != Exponents{} }

// ActiveField is the index of the field that the properties follow, or −1 if they are constant.
func (c Case) ActiveField() int {
	scalar := slices.IndexFunc(c.Scalars, func(s Scalar) bool { return s.IsActive() })
	if scalar < 0 {
		return -1
	}
	return c.Components + scalar
}

// Exponents returns those of that field.
func (c Case) Exponents() Exponents {
	if field := c.ActiveField(); field >= 0 {
		return c.Scalars[field-c.Components].Exponents
	}
	return Exponents{}
}

// DensityVaries reports whether the case has Favre statistics.
func (c Case) DensityVaries() bool { return c.Exponents().Density != 0 }

// DiffusivityAt is a field's density times its diffusivity, where the active scalar has some value.
func (s *Setup) DiffusivityAt(field int, active float64) float64 {
	exponent := s.Exponents().Viscosity
	if field == s.ActiveField() {
		exponent = s.Exponents().Conductivity
	}
	return s.Diffusivity(field) * Power(active, exponent)
}

func (s *Setup) checkProperties() error {
	active := s.ActiveField()
	if active < 0 {
		return nil
	}
	for _, other := range s.Scalars[active-s.Components+1:] {
		if other.IsActive() {
			return fmt.Errorf("the properties can follow only one scalar, and both %s and %s have exponents",
				s.fields[active].Name, other.Name)
		}
	}
	if e := s.Exponents(); !isFinite(e.Density + e.Viscosity + e.Conductivity) {
		return errors.New("a scalar's exponents must be finite")
	}
	if lowest := slices.Min(s.initial[active]); lowest <= 1e-15 {
		return fmt.Errorf("the properties are powers of %s, so it must be positive, and it starts as low as %.3g: "+
			"raise its wall values or its initial_offset", s.fields[active].Name, max(lowest, 0))
	}
	return nil
}
