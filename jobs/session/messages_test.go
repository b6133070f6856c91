package session

import (
	"slices"
	"strings"
	"testing"
)

// An evaluation shows the first few references that it has left out, and then stores them all.
func TestShorteningAListLeavesItWhole(t *testing.T) {
	all := strings.Fields("a b c d e f g h i j k l")
	before := slices.Clone(all)
	shown := strings.Join(FirstFew(all, "letters"), " ")
	if shown != "a b c d e f g h i j 2 more letters" || !slices.Equal(all, before) {
		t.Errorf("%q is shown, and the list is now %q", shown, all)
	}
}
