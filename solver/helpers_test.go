package solver

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func defaultJet() Case { return NewCase(Jet{Velocity: 10, Width: 0.01}) }

func mustPlan(t testing.TB, c Case) *Plan {
	t.Helper()
	plan, err := NewPlan(c)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func ignore(int, *Line) {}

func ensemble(plan *Plan, seed int64, from, to int) *Sums {
	sums, runner := plan.NewSums(nil), plan.NewRunner(plan.Euler())
	for i := from; i < to; i++ {
		sums.Finish(runner.Realize(plan.Stream(seed), i, sums.Observe))
	}
	return sums
}

// history records every snapshot, as [snapshot][field][node].
type history [][][]float64

func (h *history) observe(_ int, line *Line) {
	var fields [][]float64
	for _, field := range line.Fields {
		fields = append(fields, slices.Clone(field))
	}
	*h = append(*h, fields)
}

func readColumns(t *testing.T, name string) map[string][]float64 {
	t.Helper()
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, text := range row {
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				t.Fatal(err)
			}
			columns[rows[0][i]] = append(columns[rows[0][i]], value)
		}
	}
	return columns
}

func relativeError(got, want []float64) float64 {
	return floats.Distance(got, want, 2) / floats.Norm(want, 2)
}
