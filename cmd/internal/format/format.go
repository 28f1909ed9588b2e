// Package format words numbers and lists for people, in the same way on the
// terminal and in reports.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number gives five significant digits, or every digit of a longer whole part
// that is still easy to read.
func Number(v float64) string { return number(v, "%#.5g", 9999.95, 1e9) }

// number uses the verb, except for the sizes from low up to high, which it rounds to a
// whole number.
func number(v float64, verb string, low, high float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0" // not -0
	case size >= low && size < high:
		return strconv.FormatFloat(v, 'f', 0, 64)
	default:
		return fmt.Sprintf(verb, v)
	}
}

// rounding is the distance from 0 or 1 within which a share differs only by rounding errors.
const rounding = 1e-12

// Percent shows a share. Only none reads 0.00% and only all reads 100.00%.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.00005:
		return "<0.01%"
	case share >= 0.99995 && share < 1-rounding:
		return ">99.99%"
	default:
		return fmt.Sprintf("%.2f%%", 100*share)
	}
}

// Weight shows an entry of an axis, never as a negative zero.
func Weight(v float64) string {
	return strings.Replace(fmt.Sprintf("%.4f", v), "-0.0000", "0.0000", 1)
}

// Count gives "1 row" or "2 rows".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}

// Correct gives "147 of 150 (98.00%)".
func Correct(right, total int) string { return outOf(right, total, Percent) }

// List joins names. Of a long list it shows both ends, where an identifier or
// a class that was taken for a measurement usually is.
func List(names []string) string {
	const first, last = 6, 2
	if len(names) <= first+last+2 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, ... %s", strings.Join(names[:first], ", "), strings.Join(names[len(names)-last:], ", "))
}

// Numbered gives prefix1 to prefixN.
func Numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

// Column returns entry j of [Columns].
func Column(names []string, j int) string {
	if names == nil {
		return unnamed + strconv.Itoa(j+1)
	}
	return names[j]
}

const unnamed = "x"

// Columns returns names, or numbers the n columns of an input that has none.
func Columns(names []string, n int) []string {
	if names == nil {
		return Numbered(unnamed, n)
	}
	return names
}
