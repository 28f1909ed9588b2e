package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// num writes v to four significant digits, but keeps all of a whole part.
func num(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0" // not -0
	case size >= 1e3 && size < 1e15:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// tiny writes a rounding error, of which only the size matters.
func tiny(v float64) string { return strconv.FormatFloat(v, 'g', 2, 64) }

// percent never rounds a share to "all" or "none".
func percent(share float64) string {
	const rounding = 1e-12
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

// count writes "1 pixel" or "2 pixels".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// outOf writes "3 of 4 (75.0%)".
func outOf(n, total int) string {
	return fmt.Sprintf("%d of %d (%s)", n, total, percent(float64(n)/float64(total)))
}

// list writes "a, b and c".
func list(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// abridge keeps the first notes and says how many follow.
func abridge(notes []string, most int) []string {
	if len(notes) <= most {
		return notes
	}
	return append(slices.Clip(notes[:most]), "and "+count(len(notes)-most, "more note"))
}

// first returns up to n leading items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// each maps items through f.
func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
