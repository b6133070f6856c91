package table

import (
	"fmt"
	"strings"
)

// Column picks a column by its heading or, if that is empty, by its number from 1.
type Column struct {
	Heading string
	Number  int
}

// Matches returns the indices of the columns of that name, in any letter case and with any unit.
func (t *Table) Matches(name string) []int {
	return t.where(func(h Heading) bool { return h.resembles(name) })
}

// Find returns the index of a column. Of several that match, it takes the one that is spelt exactly so.
func (t *Table) Find(c Column) (int, error) {
	if c.Heading == "" {
		if c.Number < 1 || c.Number > t.width {
			return 0, fmt.Errorf("there is no column %d: %s", c.Number, t.Describe())
		}
		return c.Number - 1, nil
	}
	found := t.where(func(h Heading) bool { return h.Text == c.Heading })
	if found == nil {
		found = t.where(func(h Heading) bool { return h.Name == c.Heading })
	}
	if found == nil {
		found = t.Matches(c.Heading)
	}
	if len(found) == 0 {
		return 0, fmt.Errorf("no column is headed %q: %s", c.Heading, t.Describe())
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%d columns are headed %q: %s", len(found), c.Heading, t.Describe())
	}
	return found[0], nil
}

func (t *Table) where(matches func(Heading) bool) []int {
	var found []int
	for column, heading := range t.Headings {
		if matches(heading) {
			found = append(found, column)
		}
	}
	return found
}

// Describe lists the headings with their numbers, for a message.
func (t *Table) Describe() string {
	if t.Headings == nil {
		description := fmt.Sprintf("the rows have %d columns, and no line has as many headings", t.width)
		if len(t.header) > 0 {
			last := t.header[len(t.header)-1]
			description += fmt.Sprintf(" (line %d is %q)", last.number, shorten(last.text))
		}
		return description
	}
	var headings []string
	for column, heading := range t.Headings {
		headings = append(headings, fmt.Sprintf("%d %q", column+1, shorten(heading.Text)))
	}
	return "the headings are " + joinFirstFew(headings, ", ")
}

// Heading is empty for a column that has none.
func (t *Table) Heading(column int) Heading {
	if column < len(t.Headings) {
		return t.Headings[column]
	}
	return Heading{}
}

// label names a column in a message.
func (t *Table) label(column int) string {
	if t.Heading(column).Text == "" {
		return fmt.Sprintf("column %d", column+1)
	}
	return fmt.Sprintf("column %d (%q)", column+1, shorten(t.Heading(column).Text))
}

func shorten(text string) string {
	const mostLetters = 60
	letters := []rune(text)
	if len(letters) > mostLetters {
		return string(letters[:mostLetters]) + "…"
	}
	return text
}

func joinFirstFew(items []string, separator string) string {
	const mostItems = 40
	if len(items) > mostItems {
		return strings.Join(items[:mostItems], separator) + separator + "…"
	}
	return strings.Join(items, separator)
}
