package matio

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"
)

// notation is how a table writes its numbers.
type notation struct {
	mark    byte // '.' or ','
	grouped bool // the other of the two may separate thousands
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// Fortran writes 1.5D+03.
var fortranNumber = regexp.MustCompile(`^[-+]?\d*\.\d*[dD][-+]\d+$`)

// parse reads a whole cell as a number, which may be infinite.
func (n notation) parse(cell []byte) (v float64, ok bool) {
	v, end, ok := scanNumber(cell, 0, n.mark)
	if ok && end == len(cell) {
		return v, true
	}
	if word := bytes.TrimLeft(cell, "+-"); bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")) {
		return math.Inf(1), true
	}
	if cell = bytes.Map(toASCII, cell); ok && end < len(cell) && cell[end]|0x20 == 'd' && fortranNumber.Match(cell) {
		cell[end] = 'e'
	}
	if separator := thousandsSeparator(cell); separator != 0 && separator != n.mark && (n.grouped || separator != otherMark(n.mark)) {
		cell = bytes.ReplaceAll(cell, []byte{separator}, nil)
	}
	v, end, ok = scanNumber(cell, 0, n.mark)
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

// thousandsSeparator returns the character that cuts the whole part of number
// into groups of three digits, as in 12,345,678.9, or 0 if none does.
func thousandsSeparator(number []byte) byte {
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

// markEvidence is what the sampled numbers tell about one of the two marks.
type markEvidence struct {
	sure        int  // numbers in which it can only be the decimal mark: 1.5, 0.125, 1,234.567
	doubtful    int  // numbers like 1.234
	grouped     bool // a sure number has the other mark between thousands
	besideWhole bool // a column has both 1.234 and 987, as counts would
	besideOther bool // a column has both 1.234 and 5,6, so one of them is a slip
	doubt       error
}

func (s *sample) weighMark(body []sampleRow, numeric []int, mark byte) (e markEvidence) {
	for _, j := range numeric {
		var doubtful, whole, other bool
		for line, c := range s.numbersIn(body, j) {
			switch {
			case c.notation.mark == 0:
				whole = true
			case c.notation.mark != mark:
				other = true
			case c.notation.grouped || thousandsSeparator(c.text) != mark:
				e.sure, e.grouped = e.sure+1, e.grouped || c.notation.grouped
			default:
				if e.doubtful, doubtful = e.doubtful+1, true; e.doubt == nil {
					e.doubt = &ParseError{Line: line, Column: j + 1, Err: fail(ErrAmbiguous,
						"the %q in %q may be a decimal mark or separate thousands; state the decimal mark", mark, c.text)}
				}
			}
		}
		e.besideWhole = e.besideWhole || doubtful && whole
		e.besideOther = e.besideOther || doubtful && other
	}
	return e
}

// chooseNotation takes the decimal mark that most numbers are sure to have. If
// none is sure, custom decides, unless the numbers look like counts.
func (s *sample) chooseNotation(body []sampleRow, numeric []int, stated byte) (notation, error) {
	if stated != 0 {
		return notation{mark: stated, grouped: true}, nil
	}
	n := notation{mark: '.'}
	own, other := s.weighMark(body, numeric, '.'), s.weighMark(body, numeric, ',')
	if other.sure > own.sure || other.sure == own.sure && other.doubtful > own.doubtful {
		n.mark, own, other = ',', other, own
	}
	if own.sure > 0 {
		n.grouped = own.grouped || own.sure > 1 && other.sure == 0 && other.doubtful > 1 && !other.besideOther
		return n, nil
	}
	// Semicolons come from the places that write decimal commas.
	if semicolons := s.delim == ';'; semicolons && own.besideWhole || !semicolons && n.mark == ',' {
		return n, own.doubt
	}
	return n, nil
}
