package table

import (
	"fmt"
	"slices"
	"strings"
)

// row is the cells of one line.
type row struct {
	line  int
	cells []string
}

// cell is empty beyond the row's end.
func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// sampleRow returns the last row of numbers, and its separator. Titles may hold numbers too, so
// the end of a file shows best what its rows look like.
func sampleRow(lines []line) (sample []string, separator rune) {
	for _, fewestNumbers := range []int{2, 1} {
		for _, l := range slices.Backward(lines) {
			if l.isComment {
				continue
			}
			for _, candidate := range separators {
				cells := split(l.text, candidate)
				if countNumbers(cells) >= fewestNumbers && (sample == nil || merit(cells) > merit(sample)) {
					sample, separator = cells, candidate
				}
			}
			if sample != nil {
				return sample, separator
			}
		}
	}
	return nil, 0
}

// merit judges one way to split a row. The wrong separator leaves cells such as "5;1", which only
// start like numbers.
func merit(cells []string) int {
	total := 0
	for _, cell := range cells {
		if isNumber(cell) {
			total++
		} else if numberStart.MatchString(cell) {
			total -= 2
		}
	}
	return total
}

// firstRow returns the index of the line at which the rows begin.
func (t *Table) firstRow(lines []line, sample, sought []string) int {
	titleEnd := slices.IndexFunc(lines, func(l line) bool {
		return len(sought) > 1 && t.namesAll(l, len(sample), sought)
	})
	if titleEnd >= 0 {
		for i := titleEnd + 1; i < len(lines); i++ {
			if t.mayBeRow(lines[i], sample) {
				return i
			}
		}
	}

	first := slices.IndexFunc(lines, func(l line) bool { return t.isLike(l, sample) })
	// Rows with faulty cells may stand above it, and must not be dropped as a title.
	for i := first - 1; i >= 0; i-- {
		if t.mayBeRow(lines[i], sample) {
			first = i
		} else if !lines[i].isComment {
			break
		}
	}
	return first
}

// isLike reports whether a line has numbers wherever the sample has.
func (t *Table) isLike(l line, sample []string) bool {
	r := row{cells: split(l.text, t.separator)}
	for column, cell := range sample {
		if isNumber(cell) && !isNumber(r.cell(column)) {
			return false
		}
	}
	return !l.isComment
}

// mayBeRow reports whether a line is a row, even a faulty one.
func (t *Table) mayBeRow(l line, sample []string) bool {
	cells := split(l.text, t.separator)
	if l.isComment || len(cells) == 0 {
		return false
	}
	if t.isLike(l, sample) {
		return true
	}
	hasValue := slices.ContainsFunc(cells, func(cell string) bool { return isNumber(cell) && cell != "1" })
	if !hasValue && slices.ContainsFunc(cells, isSurelyUnit) { // a row of units, in which 1 stands for none
		return false
	}
	if numberStart.MatchString(cells[0]) {
		return true
	}
	// Blanks split any title into cells, so there only the right count suggests a row.
	couldFit := len(cells) == len(sample) || t.separator != blanks
	return couldFit && countNumbers(cells) > 0
}

func (t *Table) readRows(lines []line) {
	for _, l := range lines {
		if l.isComment {
			continue
		}
		r := row{line: l.number, cells: split(l.text, t.separator)}
		t.rows = append(t.rows, r)
		t.hasEmptyEnds = t.hasEmptyEnds || strings.HasSuffix(strings.TrimRight(l.text, " "), string(t.separator))
		t.width = max(t.width, len(r.cells))
	}
}

// checkRows refuses rows whose cells may have slipped into other columns.
func (t *Table) checkRows() error {
	if t.separator == blanks || t.Headings == nil {
		return t.checkNoCellIsMissing()
	}
	for _, r := range t.rows {
		for column, cell := range r.cells {
			isBeyond := column >= len(t.Headings)
			// Tabs that only align the text put cells under empty headings.
			isBetween := !isBeyond && t.separator == '\t' && column > 0 && t.Headings[column].Text == ""
			if cell != "" && (isBeyond || isBetween) {
				return fmt.Errorf("line %d has %q under no heading: put one separator between cells, "+
					"and use ; if there are decimal commas", r.line, shorten(cell))
			}
		}
	}
	return nil
}

// checkNoCellIsMissing lets a row lack only remarks at its end.
func (t *Table) checkNoCellIsMissing() error {
	needed, fullLine := 0, 0
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if column >= needed && isNumber(cell) {
				needed, fullLine = column+1, r.line
			}
		}
	}
	for _, r := range t.rows {
		if len(r.cells) < needed {
			return fmt.Errorf("line %d has %d of the %d cells of line %d: fill its gaps, "+
				"or start it with # if it is no row", r.line, len(r.cells), needed, fullLine)
		}
	}
	return nil
}
