package model

import (
	"errors"
	"fmt"
)

// Scalar is a field that eddies map and that diffuses. It is passive unless it has [Exponents].
type Scalar struct {
	Name    string
	Schmidt float64 // viscosity over its diffusivity
	Initial func(y float64) float64
	// Shape, if not empty, names the initial profile. The case's stream then takes the name in
	// place of the profile's values.
	Shape string
	Conditions
	Exponents
}

// Field is one of the quantities on the line.
type Field struct {
	Name       string
	IsVelocity bool    // so its energy drives eddies, and they share it out
	Schmidt    float64 // viscosity over its diffusivity
	Initial    func(y float64) float64
	Conditions
}

// VelocityNames names the components.
var VelocityNames = [MaxComponents]string{"u", "v", "w"}

// Physics describes the fields of the line: the velocities, and then the scalars.
func (c Case) Physics() []Field {
	traits := c.Traits()
	fields := make([]Field, 0, c.Components+len(c.Scalars))
	for component, name := range VelocityNames[:c.Components] {
		fields = append(fields, Field{
			Name: name, IsVelocity: true, Schmidt: 1,
			Initial:    func(y float64) float64 { return c.InitialVelocity(component, y) },
			Conditions: traits.Velocities[component],
		})
	}
	for _, s := range c.Scalars {
		fields = append(fields, Field{Name: s.Name, Schmidt: s.Schmidt, Initial: s.Initial, Conditions: s.Conditions})
	}
	return fields
}

// InitialVelocity is a velocity component at y when t = 0.
func (c Case) InitialVelocity(component int, y float64) float64 {
	if c.Start != nil {
		return c.Start.Initial(component, y)
	}
	return c.Flow.Initial(component, y)
}

// Fields names the fields of the line, in order.
func (c Case) Fields() []string {
	names := make([]string, 0, c.Components+len(c.Scalars))
	names = append(names, VelocityNames[:c.Components]...)
	for _, scalar := range c.Scalars {
		names = append(names, scalar.Name)
	}
	return names
}

func (c Case) checkFields() error {
	fields := c.Physics()
	isPushed := fields[0].SourceRate() != 0
	for _, f := range fields {
		if !isPositive(f.Schmidt) || f.Initial == nil {
			return errors.New("a scalar needs a positive Schmidt number and an initial profile")
		}
		if !isFinite(f.Ends[Lower].Value + f.Ends[Upper].Value + f.SourceRate()) {
			return fmt.Errorf("the wall values, fluxes and sources of %s must be finite", f.Name)
		}
		for _, source := range f.Sources {
			if source.FollowsU && (f.IsVelocity || !isPushed) {
				return fmt.Errorf("the source of %s cannot follow u: that needs a scalar, "+
					"in a flow whose u has a source, such as a channel", f.Name)
			}
		}
	}
	return nil
}

// sample returns a field's initial values at the nodes.
func (f Field) sample(grid Grid) []float64 {
	values := grid.Y()
	for j, y := range values {
		values[j] = f.Initial(y)
	}
	f.Hold(values)
	return values
}

// Hold sets the end nodes that have a fixed value to it.
func (f Field) Hold(values []float64) {
	for side, node := range [2]int{0, len(values) - 1} {
		if f.Ends[side].Kind == FixedValue {
			values[node] = f.Ends[side].Value
		}
	}
}
