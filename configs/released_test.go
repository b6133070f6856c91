package configs

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

// A swept value is part of its case's stream. tests/builds_test.go runs this in a build that fuses
// multiplications, which would change the last digit of a few.
func TestReleasedSweptValuesAreKept(t *testing.T) {
	digest := sha256.New()
	velocities := Sweep{From: 0.7, To: 9.4}
	for n := range 200_000 {
		_, _ = fmt.Fprintln(digest, velocities.at(haltonAxes(4)[3].at(n)))
	}
	if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != "bb57d94132f79b5f" {
		t.Errorf("the values have the digest %s", got)
	}
}
