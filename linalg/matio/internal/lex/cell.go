package lex

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Gaps are a file's own marks of a missing value. The zero value has none.
type Gaps struct {
	Words   []string
	Numbers []float64 // match by value, so that -999 is also -999.00
}

// NewGaps sorts marks into words and numbers.
func NewGaps(marks []string) (g Gaps) {
	for _, mark := range marks {
		mark = strings.TrimSpace(mark)
		g.Words = append(g.Words, mark)
		if v, ok := ParsePlain([]byte(strings.Replace(mark, ",", ".", 1))); ok {
			g.Numbers = append(g.Numbers, v)
		}
	}
	return g
}

var usualGaps = []string{"", "na", "nan", "n/a", "#n/a", "<na>", "-nan", "null", "none", `\n`, "?", "-", "."}

// Has reports whether cell is one of the file's words for a gap, or a usual one.
func (g Gaps) Has(cell []byte) bool { return isAmong(cell, usualGaps) || g.HasOwn(cell) }

// HasOwn reports whether cell is one of the file's words for a gap.
func (g Gaps) HasOwn(cell []byte) bool { return isAmong(cell, g.Words) }

func isAmong(cell []byte, words []string) bool {
	for _, word := range words {
		if len(cell) == len(word) && strings.EqualFold(string(cell), word) {
			return true
		}
	}
	return false
}

// Text gives equal strings for cells that look the same. Bytes that are not
// UTF-8 are kept, so that different names stay different.
func Text(cell []byte) string { return norm.NFC.String(string(cell)) }

// TextCache spares an allocation for each repeat of a label.
type TextCache map[string]string

// Get returns Text(cell).
func (c *TextCache) Get(cell []byte) string {
	const capacity = 64 // a column with more values than this is one of names
	if text, ok := (*c)[string(cell)]; ok {
		return text
	}
	text := Text(cell)
	if *c == nil {
		*c = TextCache{}
	}
	if len(*c) < capacity {
		(*c)[text] = text
	}
	return text
}
