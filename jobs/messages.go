package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// screenful is the most messages of a kind that are shown.
const screenful = 10

// firstFew shortens a list of messages to what fits a screen.
func firstFew(messages []string, others string) []string {
	return withRest(messages[:min(len(messages), screenful)], len(messages), others)
}

// withRest follows the first of so many messages with a line that counts the others.
func withRest(first []string, count int, others string) []string {
	if count == len(first) {
		return first
	}
	return slices.Concat(first, []string{fmt.Sprintf("%d more %s", count-len(first), others)})
}

// faultList counts invalid cases, and describes the first few.
type faultList struct {
	first []string
	count int
}

func (l *faultList) add(describe func() string) {
	l.count++
	if l.count <= screenful {
		l.first = append(l.first, describe())
	}
}

func (l faultList) lines() []string { return withRest(l.first, l.count, "cases are invalid") }

func (l faultList) err() error { return errors.New(strings.Join(l.lines(), "\n")) }
