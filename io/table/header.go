package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	columnsLabel = regexp.MustCompile(`(?i)^\s*(columns|variables|fields)\s*[:=]`)
	wideGap      = regexp.MustCompile(`\s{2,}|\t`)
	// A bracket may hold spaces, as in [m s^-1].
	headingWord = regexp.MustCompile(`"[^"]*"|(\[[^\[\]]*\]|\([^()]*\)|\S)+`)
	// proseWords give away a title that happens to have a word for each column.
	proseWords = strings.Fields("of over vs vs. versus against along across and at the for from with is are = :")
)

// findHeadings takes the line nearest to the rows that names all that is sought or, failing that,
// the nearest that has a cell for each column. It adds the units of a line beside it.
func (t *Table) findHeadings(sought []string) error {
	chosen := -1
	for i, l := range t.header {
		if t.namesAll(l, t.width, sought) || t.namesAll(l, len(t.rows[0].cells), sought) && t.separator != blanks {
			chosen = i
		}
	}
	isNamed := chosen >= 0
	for i, l := range t.header {
		cells := t.headingCells(l, t.width, nil)
		isRowOfUnits := chosen >= 0 && chosen == i-1 && looksLikeUnits(cells)
		if !isNamed && cells != nil && !isRowOfUnits {
			chosen = i
		}
	}
	if chosen < 0 {
		return nil
	}

	cells := t.headingCells(t.header[chosen], t.width, sought)
	if cells == nil { // a later row is too long, which checkRows reports
		cells = t.headingCells(t.header[chosen], len(t.rows[0].cells), sought)
	}
	t.Headings = parseHeadings(cells)
	if !isNamed && areAllUnits(cells) {
		return t.addUnits(cells, t.header[chosen].number)
	}
	for i := max(0, chosen-1); i < len(t.header); i++ {
		units := t.unitCells(t.header[i], i > chosen)
		if i == chosen || units == nil {
			continue
		}
		if err := t.addUnits(units, t.header[i].number); err != nil {
			return err
		}
	}
	return nil
}

// unitCells returns nil unless a line is a row of units. Below the headings, a line that is no
// comment can be nothing else, even if we know none of its units.
func (t *Table) unitCells(l line, isBelow bool) []string {
	cells := t.headingCells(l, len(t.Headings), nil)
	if cells == nil && t.separator != blanks && strings.ContainsRune(l.text, t.separator) && !l.isComment {
		cells = split(l.text, t.separator) // the last columns may have no unit
	}
	if len(cells) > len(t.Headings) {
		return nil
	}
	if areAllUnits(cells) || isBelow && (!l.isComment || looksLikeUnits(cells)) {
		return cells
	}
	return nil
}

func (t *Table) addUnits(cells []string, lineNumber int) error {
	for column, cell := range cells {
		heading := &t.Headings[column]
		unit := withoutBrackets(cell)
		if heading.Unit != "" && unit != "" && heading.Unit != unit {
			return fmt.Errorf("line %d gives %q the unit %q, which is not that of its heading",
				lineNumber, shorten(heading.Text), shorten(unit))
		}
		if unit != "" {
			heading.Unit = unit
		}
	}
	return nil
}

// namesAll reports whether a line is the headings of so many columns, with all that are sought.
func (t *Table) namesAll(l line, width int, sought []string) bool {
	return len(sought) > 0 && hasAll(t.headingCells(l, width, sought), sought)
}

func hasAll(cells, sought []string) bool {
	headings := parseHeadings(cells)
	for _, name := range sought {
		if !slices.ContainsFunc(headings, func(h Heading) bool { return h.resembles(name) }) {
			return false
		}
	}
	return true
}

// headingCells splits a line into a cell for each column, or returns nil. The line need not have
// the separator of the rows.
func (t *Table) headingCells(l line, width int, sought []string) []string {
	text := commentMark.ReplaceAllString(l.text, "")
	isMarked := text != l.text
	if isMarked {
		text = strings.TrimRight(text, "#% ") // the right side of a box
	}
	text = columnsLabel.ReplaceAllString(text, "")

	for _, separator := range string(t.separator) + separators {
		if separator == blanks {
			continue
		}
		cells := split(text, separator)
		if isMarked && len(cells) > 0 && cells[0] == "" {
			cells = t.placeMark(cells, width, separator)
			if cells == nil {
				return nil
			}
		}
		// Delimited rows may leave out their last, empty cells.
		hasSpare := separator == t.separator && len(cells) > width && len(sought) > 0 && hasAll(cells, sought)
		isParted := len(cells) > 1 || width == 1
		if isParted && (len(cells) == width || hasSpare) && countNumbers(cells) < len(cells) {
			return cells
		}
	}
	return splitAlignedHeadings(strings.TrimSpace(text), width, sought)
}

// placeMark takes headings whose first cell was the comment mark, as in "#,a,b". The mark either
// heads a column that numbers the rows, or is no heading at all. It returns nil if both could be so.
func (t *Table) placeMark(cells []string, width int, separator rune) []string {
	counts := t.firstColumnCounts()
	switch {
	case counts && len(cells) == width:
		return cells
	case separator != '\t' && separator == t.separator && (counts || t.hasEmptyEnds):
		return cells
	case separator == '\t' && counts && t.hasEmptyEnds:
		return nil
	}
	return cells[1:]
}

// splitAlignedHeadings parts headings at wide gaps if it can, so that they may hold single spaces.
func splitAlignedHeadings(text string, width int, sought []string) []string {
	words := joinUnits(headingWord.FindAllString(text, -1))
	for _, cells := range [][]string{joinUnits(wideGap.Split(text, -1)), words} {
		for i := range cells {
			cells[i] = unquote(cells[i])
		}
		if slices.ContainsFunc(cells, isProse) || countNumbers(cells) == len(cells) {
			continue
		}
		if len(cells) == width {
			return cells
		}
	}
	// If just what is sought comes first, the rest can only be a remark.
	if width == len(sought) && len(words) > width && hasAll(words[:width], sought) {
		return words[:width]
	}
	return nil
}

func isProse(cell string) bool {
	return slices.Contains(proseWords, strings.ToLower(cell)) || strings.TrimRight(cell, ",;") != cell
}

// firstColumnCounts reports whether the first column numbers the rows, from 0 or from 1. It is
// true before the rows are read.
func (t *Table) firstColumnCounts() bool {
	for i, r := range t.rows {
		if r.cell(0) != "" && r.cell(0) != fmt.Sprint(i) && r.cell(0) != fmt.Sprint(i+1) {
			return false
		}
	}
	return true
}

// checkOneTable refuses a comment among the rows that gives the rows below it other headings.
func (t *Table) checkOneTable(body []line, sought []string) error {
	lastRow := t.rows[len(t.rows)-1].line
	for _, l := range body {
		if !l.isComment || l.number > lastRow || !t.namesAll(l, t.width, sought) {
			continue
		}
		headings := parseHeadings(t.headingCells(l, t.width, sought))
		if !slices.EqualFunc(headings, t.Headings, func(a, b Heading) bool { return a.Text == b.Text }) {
			return fmt.Errorf("line %d starts a second table: keep one in the file", l.number)
		}
	}
	return nil
}
