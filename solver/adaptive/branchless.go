package adaptive

import "math"

// least and most are min and max for numbers that are not negative, and several times as fast. Such
// numbers are in the order of their bits, and integers are compared without a branch.
func least(a, b float64) float64 {
	return math.Float64frombits(min(math.Float64bits(a), math.Float64bits(b)))
}

func most(a, b float64) float64 {
	return math.Float64frombits(max(math.Float64bits(a), math.Float64bits(b)))
}

func positivePart(x float64) float64 { return (x + math.Abs(x)) / 2 }
