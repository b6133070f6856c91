package solver

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
)

// Curve is values at rising positions Y. It is linear between them, and constant beyond.
type Curve struct{ Y, Values []float64 }

// At interpolates the curve. An empty one is zero.
func (c Curve) At(y float64) float64 {
	if len(c.Values) == 0 {
		return 0
	}
	i, _ := slices.BinarySearch(c.Y, y)
	if i == 0 || i == len(c.Y) {
		return c.Values[max(i-1, 0)]
	}
	return c.Values[i-1] + (c.Values[i]-c.Values[i-1])*(y-c.Y[i-1])/(c.Y[i]-c.Y[i-1])
}

// Table is a flow whose initial velocities are given as numbers.
type Table struct {
	components       [MaxComponents]Curve
	scale, thickness float64
	name             string
}

// NewTable returns the flow with those curves for u, v and w.
func NewTable(components [MaxComponents]Curve) Table {
	t := Table{components: components, name: fmt.Sprintf("profile %x", sha256.Sum256(fmt.Append(nil, components)))}
	widest, steepest := 0.0, 0.0
	for _, c := range components {
		for i, value := range c.Values {
			if t.scale = max(t.scale, math.Abs(value)); i > 0 {
				steepest = max(steepest, math.Abs(value-c.Values[i-1])/(c.Y[i]-c.Y[i-1]))
			}
		}
		if c.Values != nil {
			widest = max(widest, spread(c.Values))
		}
	}
	t.thickness = math.Inf(1) // of a flat table
	if steepest > 0 {
		t.thickness = 5 * widest / steepest
	}
	return t
}

// Initial interpolates the table.
func (t Table) Initial(component int, y float64) float64 { return t.components[component].At(y) }

// Scale is the largest value in the table.
func (t Table) Scale() float64 { return t.scale }

// Thickness is the width of the jet whose edge is as steep as the table's steepest.
func (t Table) Thickness() float64 { return t.thickness }

func (t Table) String() string { return t.name }
