package table

import (
	"encoding/csv"
	"regexp"
	"strings"
)

// separators is what may stand between cells. Of two that split a row equally well, the first is taken.
const separators = ";\t|, "

// blanks is the separator that stands for any run of spaces and tabs.
const blanks = ' '

var (
	word          = regexp.MustCompile(`"[^"]*"|[^\s\x{a0}]+`)
	commentInLine = regexp.MustCompile(`\s#\s.*$`)
)

// split returns a line's cells, without their quotes and without the empty ones at the end.
func split(text string, separator rune) []string {
	var cells []string
	if separator == blanks {
		text = commentInLine.ReplaceAllString(text, "")
		for _, cell := range word.FindAllString(text, -1) {
			cells = append(cells, unquote(cell))
		}
	} else {
		cells = splitDelimited(text, separator)
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func splitDelimited(text string, separator rune) []string {
	if !strings.Contains(text, `"`) {
		return strings.Split(text, string(separator))
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
	reader.Comma = separator
	reader.LazyQuotes = true // for headings such as u"
	reader.TrimLeadingSpace = separator != '\t'
	cells, _ := reader.Read() // with lazy quotes, no line is faulty
	return cells
}

func unquote(cell string) string {
	if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		return cell[1 : len(cell)-1]
	}
	return cell
}
