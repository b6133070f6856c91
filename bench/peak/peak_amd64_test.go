package peak

import (
	"testing"

	"eddyline/internal/vector"
)

// BenchmarkPeak does nothing but independent float32 multiply-adds.
func BenchmarkPeak(b *testing.B) {
	const rounds, chains = 100_000, 12
	for _, path := range vector.Available()[1:] {
		spin, lanes := spinAVX2, 8
		if path == vector.AVX512 {
			spin, lanes = spinAVX512, 16
		}
		b.Run(path.String(), func(b *testing.B) {
			for b.Loop() {
				spin(rounds)
			}
			b.ReportMetric(float64(2*rounds*chains*lanes), "flops")
		})
	}
}
