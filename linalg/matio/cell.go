package matio

import (
	"bytes"
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// notation is how a table writes its numbers.
type notation struct {
	mark    byte // '.' or ','
	grouped bool // the other of the two may separate thousands
}

var groupedNumber = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`),
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`),
}

// Fortran writes 1.5D+03.
var fortranNumber = regexp.MustCompile(`^[-+]?\d*\.\d*[dD][-+]\d+$`)

func otherMark(mark byte) byte { return '.' + ',' - mark }

// parse reads a whole cell as a number, which may be infinite.
func (n notation) parse(cell []byte) (v float64, ok bool) {
	v, end, ok := scanNumber(cell, 0, n.mark)
	if ok && end == len(cell) {
		return v, true
	}
	switch word := bytes.TrimLeft(cell, "+-"); {
	case bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")):
		return math.Inf(1), true
	case ok && n.grouped && groupedNumber[n.mark].Match(cell):
		cell = bytes.ReplaceAll(cell, []byte{otherMark(n.mark)}, nil)
	case ok && cell[end]|0x20 == 'd' && fortranNumber.Match(cell):
		cell = bytes.Clone(cell)
		cell[end] = 'e'
	default:
		cell = bytes.Map(toASCII, cell)
	}
	v, end, ok = scanNumber(cell, 0, n.mark)
	return v, ok && end == len(cell)
}

// toASCII maps the typographic minus and full-width characters.
func toASCII(r rune) rune {
	switch {
	case r == '−':
		return '-'
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	}
	return r
}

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
