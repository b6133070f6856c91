package kernel

import "math"

// These serve the adaptive engine. Cell i lies between the faces i and i+1.

func Flows(flows, u, conductance []float64, factor float64) {
	flows, conductance = flows[:len(u)], conductance[:len(u)]
	for face := 1; face < len(u); face++ {
		flows[face] = factor * conductance[face] * (u[face-1] - u[face])
	}
}

func Exchange(u, flows, inverseMass []float64) {
	flows, inverseMass = flows[:len(u)+1], inverseMass[:len(u)]
	for i := range u {
		u[i] += (flows[i] - flows[i+1]) * inverseMass[i]
	}
}

func Lose(lost, u, flows, inverseMass []float64, below, above float64) {
	for i, at := range u {
		next := above
		if i+1 < len(u) {
			next = u[i+1]
		}
		gain := flows[i] - flows[i+1]
		lost[i] += flows[i]*(below-at) + flows[i+1]*(at-next) - gain*gain*inverseMass[i]
		below = at
	}
}

func AddProduct(u, a, b []float64, factor float64) {
	for i := range u {
		u[i] += factor * a[i] * b[i]
	}
}

func Weigh(weight, jump, gap []float64, velocities [][]float64, first int) {
	clear(jump)
	for _, u := range velocities {
		u = u[first-1:][:len(jump)+1]
		for i := range jump {
			jump[i] += (u[i+1] - u[i]) * (u[i+1] - u[i])
		}
	}
	for i, square := range jump {
		jump[i] = math.Sqrt(square)
		weight[i] = jump[i] * math.Sqrt(jump[i]/gap[i])
	}
}

func Sum(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}
