// Package peak measures the most arithmetic that a core can do, to set kernels against.
package peak

//go:generate go run eddyline/internal/asmgen -set peak -out generated_amd64.s -stubs generated_amd64.go -pkg peak
