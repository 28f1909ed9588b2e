package format

// This file has the forms for running text, which are shorter than those for tables.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Short gives at most four significant digits, but keeps all of a whole part.
func Short(v float64) string { return number(v, "%.4g", 1e3, 1e15) }

// Magnitude gives two digits of a rounding error, of which only the size matters.
func Magnitude(v float64) string { return strconv.FormatFloat(v, 'g', 2, 64) }

// ShortPercent shows a share to one decimal, and never rounds it to all or none.
func ShortPercent(share float64) string {
	switch {
	case math.Abs(share) < rounding:
		return "0%"
	case math.Abs(share-1) < rounding:
		return "100%"
	case share > 0 && share < 0.0005:
		return "under 0.1%"
	case share >= 0.9995 && share < 1:
		return "over 99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// OutOf gives "3 of 4 (75.0%)".
func OutOf(n, total int) string { return outOf(n, total, ShortPercent) }

func outOf(n, total int, percent func(share float64) string) string {
	return fmt.Sprintf("%d of %d (%s)", n, total, percent(float64(n)/float64(total)))
}

// And gives "a, b and c".
func And(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Abridge keeps the first notes and says how many follow.
func Abridge(notes []string, most int) []string {
	if len(notes) <= most {
		return notes
	}
	return append(slices.Clip(notes[:most]), "and "+Count(len(notes)-most, "more note"))
}
