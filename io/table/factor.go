package table

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Factor returns what brings a column to SI. A scale that is not 0 is that whole factor: it stands
// in for the column's unit, and never multiplies it. Every error is about the scale to give.
func (t *Table) Factor(column int, dimension Dimension, scale float64) (*big.Rat, error) {
	one := big.NewRat(1, 1)
	written := t.Heading(column).Unit
	found, isKnown := findUnit(written)
	converts := isKnown && found.dimension == dimension

	if scale != 0 {
		// The scale counts as the decimal that was typed, so that 0.001 is exactly a thousandth.
		factor, isFinite := new(big.Rat).SetString(strconv.FormatFloat(scale, 'g', -1, 64))
		if !isFinite {
			return nil, fmt.Errorf("the scale of %s is not finite", t.label(column))
		}
		if converts && found.factor.Cmp(one) != 0 {
			own, _ := found.factor.Float64()
			if math.Abs(math.Abs(scale)/own-1) > 1e-3 { // a factor such as 1/3.6 is typed with few digits
				return nil, fmt.Errorf("%s is in %s, which already gives it the factor %g, and the scale %g "+
					"contradicts that", t.label(column), written, own, scale)
			}
		}
		return factor, nil
	}

	switch {
	case dimension == AsWritten:
		return one, nil
	case converts:
		return new(big.Rat).Set(found.factor), nil
	case isKnown:
		return nil, fmt.Errorf("%s is in %s, which is a %s and not a %s",
			t.label(column), written, found.dimension, dimension)
	case written != "":
		return nil, fmt.Errorf("%s is in %q, which is no known unit of %s",
			t.label(column), shorten(written), dimension)
	}
	if err := t.checkNoStrayUnit(column, dimension); err != nil {
		return nil, err
	}
	return one, nil
}

var (
	// A word in brackets keeps them, which tells the unit (in) from the word.
	headerWord = regexp.MustCompile(`[(\[][\pL/ ^1-]+[)\]]|[\pL\d.]+(/(s|sec|min|h)\b)?`)
	inchSuffix = regexp.MustCompile(`(?i)[_/ ]in$`)
)

// checkNoStrayUnit guards a column without a unit against a remark such as "lengths in mm", and
// against headings that could not be matched with the columns.
func (t *Table) checkNoStrayUnit(column int, dimension Dimension) error {
	if dimension == Length && inchSuffix.MatchString(t.Heading(column).Text) {
		return fmt.Errorf("%s may be in inches", t.label(column))
	}
	for _, l := range t.header {
		words := headerWord.FindAllString(l.text, -1)
		for i, word := range words {
			found, _ := findUnit(withoutBrackets(word))
			if !isSurelyUnit(word) || found.dimension != dimension || found.factor.Cmp(big.NewRat(1, 1)) == 0 {
				continue
			}
			// In "D = 8 mm" and "D (mm): 8" the unit is that of a single number.
			followsNumber := i > 0 && isNumber(words[i-1]) && !strings.ContainsAny(word, "([")
			precedesNumber := i == len(words)-2 && isNumber(words[i+1])
			if !followsNumber && !precedesNumber {
				return fmt.Errorf("%s has no unit, but line %d mentions %s",
					t.label(column), l.number, withoutBrackets(word))
			}
		}
	}
	return nil
}
