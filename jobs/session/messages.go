package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// screenful is the most messages of a kind that are shown.
const screenful = 10

// FirstFew shortens a list of messages to what fits a screen.
func FirstFew(messages []string, others string) []string {
	return Messages{First: messages[:min(len(messages), screenful)], Count: len(messages)}.Lines(others)
}

// Messages counts messages of one kind, and keeps the first few.
type Messages struct {
	First []string
	Count int
}

// Add words a message only if it will be shown.
func (m *Messages) Add(describe func() string) {
	m.Count++
	if m.Count <= screenful {
		m.First = append(m.First, describe())
	}
}

// Lines follows the first messages with one that counts the others.
func (m Messages) Lines(others string) []string {
	if m.Count == len(m.First) {
		return m.First
	}
	return slices.Concat(m.First, []string{fmt.Sprintf("%d more %s", m.Count-len(m.First), others)})
}

// InvalidCases is the error for messages that each name an invalid case.
func (m Messages) InvalidCases() error {
	return errors.New(strings.Join(m.Lines("cases are invalid"), "\n"))
}
