package lex

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Notation is how a table writes its numbers.
type Notation struct {
	Mark    byte // '.' or ','
	Grouped bool // the other of the two may separate thousands
}

// OtherMark returns '.' for ',' and ',' for '.'.
func OtherMark(mark byte) byte { return '.' + ',' - mark }

// Fortran writes 1.5D+03.
var fortranNumber = regexp.MustCompile(`^[-+]?\d*\.\d*[dD][-+]\d+$`)

// Parse reads a whole cell as a number, which may be infinite.
func (n Notation) Parse(cell []byte) (v float64, ok bool) {
	v, end, ok := ScanNumber(cell, 0, n.Mark)
	if ok && end == len(cell) {
		return v, true
	}
	if word := bytes.TrimLeft(cell, "+-"); bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")) {
		return math.Inf(1), true
	}
	if cell = bytes.Map(toASCII, cell); ok && end < len(cell) && cell[end]|0x20 == 'd' && fortranNumber.Match(cell) {
		cell[end] = 'e'
	}
	if separator := ThousandsSeparator(cell); separator != 0 && separator != n.Mark && (n.Grouped || separator != OtherMark(n.Mark)) {
		cell = bytes.ReplaceAll(cell, []byte{separator}, nil)
	}
	v, end, ok = ScanNumber(cell, 0, n.Mark)
	return v, ok && end == len(cell)
}

// toASCII maps the typographic and full-width characters of numbers.
func toASCII(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case r == '−':
		return '-'
	case r == '’':
		return '\''
	case strings.ContainsRune("\u00a0\u2009\u202f", r):
		return ' '
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	}
	return r
}

// ThousandsSeparator returns the character that cuts the whole part of number
// into groups of three digits, as in 12,345,678.9, or 0 if none does.
func ThousandsSeparator(number []byte) byte {
	number = bytes.TrimLeft(number, "+-")
	lead := leadingDigitCount(number)
	if lead == 0 || lead > 3 || lead == len(number) || number[0] == '0' || strings.IndexByte(".,' ", number[lead]) < 0 {
		return 0
	}
	separator, rest := number[lead], number[lead:]
	for len(rest) > 0 && rest[0] == separator {
		if leadingDigitCount(rest[1:]) != 3 {
			return 0
		}
		rest = rest[4:]
	}
	if len(rest) > 0 && (rest[0] != '.' && rest[0] != ',' || 1+leadingDigitCount(rest[1:]) < len(rest)) {
		return 0
	}
	return separator
}

func leadingDigitCount(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}
