package adaptive

import "slices"

// Budget accounts for the mass and for each field's content, which is mass times value. What the line
// holds is what it held at the start and what has entered, to within rounding.
type Budget struct {
	Mass, MassEntered float64
	Content, Entered  []float64 // of each field; it enters through the ends and from sources

	// With diagnostics these say what has become of mass times square. The velocities are summed in u's entry.
	Dissipated []float64 // the loss by all causes
	Merged     []float64 // that by merging cells

}

func newBudget(fields int) Budget {
	row := func() []float64 { return make([]float64, fields) }
	return Budget{Entered: row(), Dissipated: row(), Merged: row()}
}

func (l *line) balance() Budget {
	b := l.budget
	b.Entered, b.Dissipated = slices.Clone(b.Entered), slices.Clone(b.Dissipated)
	b.Merged = slices.Clone(b.Merged)
	for _, mass := range l.mass {
		b.Mass += mass
	}
	for field := range l.fields {
		b.Content = append(b.Content, l.content(field))
	}
	return b
}

func (l *line) enter(field int, amount float64) {
	l.budget.Entered[field] += amount
	if field == 0 {
		l.momentum += amount
	}
}

// bookMerging charges the mesher's last work to its cells, which begin at one of the line's.
func (l *line) bookMerging(first int, m *mesher) {
	if l.lost == nil {
		return
	}
	for field, f := range l.fields {
		lost, merged, pieces := l.lost[f.account][first:], m.merged.values[field], m.pieces.values[field]
		sum := 0.0
		for cell, mean := range merged {
			loss := 0.0
			for i := m.groups[cell]; i < m.groups[cell+1]; i++ {
				loss += m.pieces.mass[i] * (pieces[i] - mean) * (pieces[i] - mean)
			}
			lost[cell] += loss
			sum += loss
		}
		l.budget.Merged[f.account] += sum
	}
}
