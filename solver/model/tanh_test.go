package model

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
)

func TestExpm1IsThatOfTheLibrary(t *testing.T) {
	if runtime.GOARCH != "amd64" || os.Getenv("GOAMD64") > "v2" {
		t.Skip("this build fuses the library's multiplications")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1_000_000 {
		x := -45 * math.Pow(random.Float64(), float64(1+i%20))
		if got, want := expm1(x), math.Expm1(x); got != want {
			t.Fatalf("expm1(%v) is %v, not %v", x, got, want)
		}
	}
}
