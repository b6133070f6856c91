package table

import (
	"regexp"
	"strings"
)

// line is a line of the file that has something on it.
type line struct {
	number    int // from 1
	text      string
	isComment bool
}

var (
	commentMark = regexp.MustCompile(`^\s*(#+|%+|!+|//)`)
	// A spreadsheet's #DIV/0! or #N/A starts a faulty row, which must not pass for a comment.
	spreadsheetError = regexp.MustCompile(`^\s*#[A-Z][A-Z0-9/]*[!?]?\s*([,;\t|]|$|\s[-+.\d])`)
	// A quoted cell that the line leaves open goes on in the next.
	openQuote = regexp.MustCompile(`(^|[,;\t|])"([^",;\t|]([^"]|"")*)?$`)
)

// ruleCharacters make up empty rows, and the lines drawn under headings.
const ruleCharacters = " \t\u00a0\x1a,;|\"-=_+:*#%"

// splitLines drops the lines that are empty or only a rule.
func splitLines(text string) []line {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	texts := strings.Split(text, "\n")
	var lines []line
	for i := 0; i < len(texts); {
		count := linesInRow(texts[i:])
		joined := strings.Join(texts[i:i+count], " ")
		if strings.Trim(joined, ruleCharacters) != "" {
			lines = append(lines, line{number: i + 1, text: joined, isComment: isComment(joined)})
		}
		i += count
	}
	return lines
}

func isComment(text string) bool {
	text = strings.TrimPrefix(text, `"`)
	return commentMark.MatchString(text) && !spreadsheetError.MatchString(text)
}

// linesInRow is 1, unless a quoted cell of the first line holds line breaks.
func linesInRow(texts []string) int {
	const mostLines = 20
	if strings.Count(texts[0], `"`)%2 == 0 || isComment(texts[0]) || !openQuote.MatchString(texts[0]) {
		return 1
	}
	for i := 1; i < min(len(texts), mostLines); i++ {
		_, rest, found := strings.Cut(strings.ReplaceAll(texts[i], `""`, ""), `"`)
		if !found {
			continue
		}
		endsCell := rest == "" || strings.ContainsAny(rest[:1], ",;\t|")
		if endsCell {
			return i + 1
		}
		break
	}
	return 1
}
