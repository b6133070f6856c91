package table

import (
	"regexp"
	"strings"
)

// Heading describes a column. For "y [mm]" the name is y, and the unit is mm.
type Heading struct {
	Text string // as written
	Name string
	Unit string // from the text or from a row of units; empty if there is none
}

var (
	// As in y [mm], y(mm) and u/(m/s).
	unitInBrackets = regexp.MustCompile(`^(.*?[^\s/])[\s/]*(?:\[([^\[\]]*)\]|\(([^()]*)\))$`)
	// As in y/mm, y_mm, "y, mm" and "y in mm".
	unitAfterName = regexp.MustCompile(`^(.+?)(\s+in\s+|\s*[/,]\s*|_|\s+)(.+)$`)
	inBrackets    = regexp.MustCompile(`^(\[.*\]|\(.*\))$`)
)

func parseHeadings(cells []string) []Heading {
	headings := make([]Heading, len(cells))
	for i, cell := range cells {
		headings[i] = parseHeading(cell)
	}
	return headings
}

func parseHeading(text string) Heading {
	match := unitInBrackets.FindStringSubmatch(text)
	if match != nil {
		return Heading{Text: text, Name: match[1], Unit: strings.TrimSpace(match[2] + match[3])}
	}
	// Without brackets only a unit that we know is one: y/D is a ratio, and u_m may be a mean.
	match = unitAfterName.FindStringSubmatch(text)
	if match != nil && isSurelyUnit(match[3]) && match[2]+match[3] != "_m" {
		return Heading{Text: text, Name: match[1], Unit: match[3]}
	}
	return Heading{Text: text, Name: text}
}

// resembles compares a heading with its unit and without, in any letter case.
func (h Heading) resembles(name string) bool {
	return strings.EqualFold(h.Text, name) || strings.EqualFold(h.Name, name)
}

// joinUnits joins each word in brackets to the name before it.
func joinUnits(words []string) []string {
	var cells []string
	for _, word := range words {
		last := len(cells) - 1
		followsName := last >= 0 && !strings.HasSuffix(cells[last], ")") && !strings.HasSuffix(cells[last], "]")
		if followsName && inBrackets.MatchString(word) {
			cells[last] += " " + word
		} else {
			cells = append(cells, word)
		}
	}
	return cells
}

func withoutBrackets(cell string) string {
	if inBrackets.MatchString(cell) {
		return strings.TrimSpace(cell[1 : len(cell)-1])
	}
	return cell
}
