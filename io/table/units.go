package table

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Dimension is what a column measures.
type Dimension string

// The dimensions. A column that is read AsWritten keeps its own unit, whatever that is.
const (
	AsWritten Dimension = ""
	Length    Dimension = "length"
	Time      Dimension = "time"
	Velocity  Dimension = "velocity"
)

// unit has an exact factor to SI, so that a conversion rounds only once.
type unit struct {
	dimension Dimension
	factor    *big.Rat
}

// units has every spelling that we know, in lower case.
var units = knownUnits()

func knownUnits() map[string]unit {
	lengths := map[string]*big.Rat{
		"m meter meters metre metres": big.NewRat(1, 1),
		"km":                          big.NewRat(1000, 1),
		"cm centimeter centimeters centimetre centimetres": big.NewRat(1, 100),
		"mm millimeter millimeters millimetre millimetres": big.NewRat(1, 1000),
		"um µm μm micron microns":                          big.NewRat(1, 1_000_000),
		"in inch inches":                                   big.NewRat(254, 10_000),
		"ft foot feet":                                     big.NewRat(3048, 10_000),
	}
	times := map[string]*big.Rat{
		"s sec second seconds": big.NewRat(1, 1),
		"ms":                   big.NewRat(1, 1000),
		"min":                  big.NewRat(60, 1),
		"h hr":                 big.NewRat(3600, 1),
	}
	known := map[string]unit{}
	for spellings, factor := range lengths {
		for _, spelling := range strings.Fields(spellings) {
			known[spelling] = unit{Length, factor}
		}
	}
	for spellings, seconds := range times {
		for _, time := range strings.Fields(spellings) {
			known[time] = unit{Time, seconds}
			for lengthSpellings, metres := range lengths {
				for _, length := range strings.Fields(lengthSpellings) {
					known[length+"/"+time] = unit{Velocity, new(big.Rat).Quo(metres, seconds)}
				}
			}
		}
	}
	return known
}

// perSecond matches the other ways to write "/s": m s-1, m·s⁻¹, ms^{-1}, m_s and m_per_s.
var perSecond = regexp.MustCompile(`[.·*]?s(\^?-1|\^\{-1\}|⁻¹)$|_(per_)?s$`)

func findUnit(text string) (unit, bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	found, isKnown := units[perSecond.ReplaceAllString(text, "/s")]
	return found, isKnown
}

// isSurelyUnit is false for "in" and for times without brackets, which are also words and symbols:
// h is a height in y/h.
func isSurelyUnit(cell string) bool {
	text := withoutBrackets(cell)
	found, isKnown := findUnit(text)
	if text != cell {
		return isKnown
	}
	return isKnown && found.dimension != Time && !strings.EqualFold(text, "in") && text != "M"
}

// areAllUnits reports whether cells hold a unit that we know, and nothing that could be a name.
func areAllUnits(cells []string) bool {
	for _, cell := range cells {
		_, isKnown := findUnit(cell)
		if !isKnown && !inBrackets.MatchString(cell) && cell != "" && cell != "-" {
			return false
		}
	}
	return slices.ContainsFunc(cells, isSurelyUnit)
}

// looksLikeUnits tells a row of units from a comment, for a line below the headings.
func looksLikeUnits(cells []string) bool {
	return slices.ContainsFunc(cells, isSurelyUnit) || slices.ContainsFunc(cells, inBrackets.MatchString)
}
