package matio

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// isGap reports whether a cell is one of the usual ways to write "no value".
func isGap(cell []byte) bool {
	for _, gap := range [...]string{"", "na", "nan", "n/a", "#n/a", "<na>", "-nan", "null", "none", `\n`, "?", "-", "."} {
		if len(cell) == len(gap) && strings.EqualFold(string(cell), gap) {
			return true
		}
	}
	return false
}

// cleanText gives equal strings for texts that look the same.
func cleanText(cell []byte) string { return norm.NFC.String(string(cell)) }

// textCache spares an allocation for each repeat of a label.
type textCache map[string]string

func (c *textCache) get(cell []byte) string {
	const capacity = 64 // a column with more values than this is one of names
	if text, ok := (*c)[string(cell)]; ok {
		return text
	}
	text := cleanText(cell)
	if *c == nil {
		*c = textCache{}
	}
	if len(*c) < capacity {
		(*c)[text] = text
	}
	return text
}
