package adaptive

import (
	"errors"

	"eddyline/solver/model"
)

// The engine's state between two steps is stored as numbers: its counts, the pressure, and each row of its cells.

func (e *Engine) counts() []*int64 {
	t := e.line.tally
	all := []*int64{&t.Eddies, &t.LongEddies, &t.Cells}
	for _, histogram := range [][]int64{t.Sizes, t.Places} {
		for i := range histogram {
			all = append(all, &histogram[i])
		}
	}
	return all
}

func (c *cells) storedRows() [][]float64 {
	return append([][]float64{c.faces, c.mass, c.allowed, c.viscosity}, c.values...)
}

// AppendState adds those numbers to some others.
func (e *Engine) AppendState(numbers []float64) []float64 {
	for _, count := range e.counts() {
		numbers = append(numbers, float64(*count))
	}
	numbers = append(numbers, float64(e.line.tally.Failure), e.line.pressure)
	for _, row := range e.line.storedRows() {
		numbers = append(numbers, row...)
	}
	return numbers
}

// Restore goes on from them, at some step.
func (e *Engine) Restore(step int, numbers []float64) error {
	counts, rows := e.counts(), len(e.line.storedRows())
	ofCells := len(numbers) - len(counts) - 3 // of the rows, but for the last face
	if ofCells < rows || ofCells%rows != 0 {
		return errors.New("it has no cells of this case")
	}
	for i, count := range counts {
		*count = int64(numbers[i])
	}
	numbers = numbers[len(counts):]
	e.step, e.line.budget = step, newBudget(len(e.fields))
	e.line.tally.Failure, e.line.pressure, numbers = model.Status(numbers[0]), numbers[1], numbers[2:]

	e.patch.resize(ofCells/rows, &e.line.cells)
	for _, row := range e.patch.storedRows() {
		numbers = numbers[copy(row, numbers):]
	}
	e.line.replace(0, e.line.count(), &e.patch)
	return nil
}
