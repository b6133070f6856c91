package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrZone is wrapped by the errors that another [Options.Zone] mends.
var ErrZone = errors.New("one zone must be picked")

// The lines of Tecplot's and Fluent's formats that are not rows.
var (
	zoneStart   = regexp.MustCompile(`(?i)^\s*(zone\b[^=]*=|zone\s*$|\(\(xy/key/label)`)
	declaration = regexp.MustCompile(`(?i)^\s*(?:variables\s*=|\(labels\s)(.*)`)
	otherRecord = regexp.MustCompile(`(?i)^\s*(\(title\s|\)\s*$|\w*auxdata\s|,?\s*` +
		`(title|filetype|t|i|j|k|n|e|f|dt|nodes|strandid|solutiontime|zonetype|datapacking)\s*=)`)
	blockPacking = regexp.MustCompile(`(?i)\b(f|datapacking)\s*=\s*(fe)?block`)
	declaredName = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s,]+`)
)

// pickZone returns the file's opening lines, and then those of one zone.
func pickZone(lines []line, zone int) ([]line, error) {
	var starts []int
	for i, l := range lines {
		if zoneStart.MatchString(l.text) {
			starts = append(starts, i)
		}
	}
	if len(starts) > 0 && slices.ContainsFunc(lines[:starts[0]], isAllNumbers) {
		starts = slices.Insert(starts, 0, slices.IndexFunc(lines, isAllNumbers)) // a first zone needs no ZONE line
	}
	count := max(1, len(starts))
	if zone < 0 || zone > count || zone == 0 && count > 1 {
		return nil, fmt.Errorf("%s, and %w", describeZones(lines, starts), ErrZone)
	}
	if count == 1 {
		return lines, nil
	}

	start := starts[zone-1]
	picked := slices.Clone(lines[:starts[0]])
	for i := starts[0]; i < start; i++ { // a later VARIABLES line replaces the first
		if declaration.MatchString(lines[i].text) || continuesDeclaration(lines[i]) {
			picked = append(picked, lines[i])
		}
	}
	picked = append(picked, lines[start])
	for _, l := range lines[start+1:] {
		if zoneStart.MatchString(l.text) || declaration.MatchString(l.text) {
			break
		}
		picked = append(picked, l)
	}
	return picked, nil
}

func isAllNumbers(l line) bool {
	cells := strings.Fields(strings.ReplaceAll(l.text, ",", " "))
	return len(cells) > 1 && countNumbers(cells) == len(cells)
}

func describeZones(lines []line, starts []int) string {
	if len(starts) < 2 {
		return "there is only one zone"
	}
	var zones []string
	for i, start := range starts {
		zones = append(zones, fmt.Sprintf("%d: %s", i+1, shorten(strings.TrimSpace(lines[start].text))))
	}
	return fmt.Sprintf("there are %d zones (%s)", len(starts), joinFirstFew(zones, "; "))
}

// continuesDeclaration reports whether a line may be the next of several that list Tecplot's variables.
func continuesDeclaration(l line) bool {
	return strings.HasPrefix(strings.TrimLeft(l.text, " \t,"), `"`)
}

// takeDeclarations returns the names of the columns, if Tecplot's VARIABLES or Fluent's labels
// give them. The other records of those formats become comments.
func takeDeclarations(lines []line) (rest []line, names []string, err error) {
	hasFormat := slices.ContainsFunc(lines, func(l line) bool {
		return declaration.MatchString(l.text) || zoneStart.MatchString(l.text)
	})
	if !hasFormat { // then a line such as "t=1,0.5,2" is a row
		return lines, nil, nil
	}
	isDeclaring := false
	hasRows := false
	for _, l := range lines {
		match := declaration.FindStringSubmatch(l.text)
		isRecord := zoneStart.MatchString(l.text) || otherRecord.MatchString(l.text)
		switch {
		case match != nil && hasRows:
			return nil, nil, fmt.Errorf("line %d starts a second table: keep one in the file", l.number)
		case match != nil:
			names = declaredNames(match[1])
			isDeclaring = true
		case isDeclaring && continuesDeclaration(l):
			names = append(names, declaredNames(l.text)...)
		case isRecord && blockPacking.MatchString(l.text):
			return nil, nil, fmt.Errorf("line %d declares Tecplot's BLOCK packing: save the data as POINT", l.number)
		default:
			l.isComment = l.isComment || isRecord
			rest = append(rest, l)
			isDeclaring = isDeclaring && l.isComment
			hasRows = hasRows || isAllNumbers(l)
		}
	}
	return rest, names, nil
}

func declaredNames(text string) []string {
	var names []string
	for _, name := range declaredName.FindAllString(text, -1) {
		if name == ")" { // which ends Fluent's labels
			continue
		}
		if name[0] == '\'' {
			name = strings.Trim(name, "'")
		}
		names = append(names, strings.TrimSpace(unquote(name)))
	}
	return joinUnits(names)
}

// declareHeadings takes the names that the format gave. Tecplot lets a row run over several
// lines, so with any other count of cells even the numbers of the columns would be wrong.
func (t *Table) declareHeadings(names []string) error {
	if len(names) != t.width {
		return fmt.Errorf("%d variables are declared, but the rows have %d cells: write a whole row on each line",
			len(names), t.width)
	}
	t.Headings = parseHeadings(names)
	return nil
}
