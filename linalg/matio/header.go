package matio

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

// rowNamesName is what the unnamed first column of R and pandas is called.
const rowNamesName = "row"

// top is what stands above the data of a text table.
type top struct {
	header []cell // one for each column; nil if there is none
	body   int    // the first row of data in the sample
	notes  []string
}

// findTop tells titles, header and data apart. A row is skipped only if it
// cannot be data; one that could be either is an error.
func (s *sample) findTop(stated Header) (top, error) {
	at, header := -1, []cell(nil)
	if stated != HeaderAbsent {
		at, header = s.findWordyHeader(stated)
	}
	t := top{header: header, body: at + 1}
	if header == nil {
		at = slices.IndexFunc(s.rows, func(r sampleRow) bool { return !s.isTitle(r) })
		if at < 0 {
			at = slices.IndexFunc(s.rows, func(r sampleRow) bool { return !r.comment && s.fits(r) })
		}
		isHeader, err := s.judgeFirstRow(at, stated)
		if err != nil {
			return t, err
		}
		if t.body = at; isHeader {
			t.header, t.body = s.rows[at].cells[:s.width], at+1
			if stated == HeaderAuto {
				t.notes = append(t.notes, fmt.Sprintf("line %d is taken for the header, although its names are numbers", s.rows[at].line))
			}
		}
	}
	if at > 0 {
		t.notes = append(t.notes, fmt.Sprintf("skipped what stands above line %d", s.rows[at].line))
	}
	if t.body == len(s.rows) {
		return t, fail(ErrEmpty, "it has a header and no rows")
	}
	if first := s.rows[t.body]; t.header != nil && s.isSecondHeader(first) {
		return t, &ParseError{Line: first.line, Err: fail(ErrSyntax, "the line under the header has no numbers; if it gives units or more names, remove it")}
	}
	return t, nil
}

// tally counts the numbers and the words that cells has in the numeric columns.
func (s *sample) tally(cells []cell) (numbers, words, columns int) {
	for j, kind := range s.kinds {
		if kind != numericColumn || j == 0 && !cells[0].hasText() {
			continue
		}
		switch columns++; cells[j].kind {
		case number:
			numbers++
		case word:
			words++
		case gap:
		}
	}
	return numbers, words, columns
}

// findWordyHeader looks above the first clear row of data for the row that
// names the most numeric columns.
func (s *sample) findWordyHeader(stated Header) (at int, header []cell) {
	at, bestScore := -1, 0
	for i, r := range s.rows {
		if i == maxTitleRows {
			break
		}
		cells := r.cells
		adjacent := i+1 < len(s.rows) && s.rows[i+1].line == r.line+1
		if len(cells) == s.width-1 && adjacent && s.hasRowNames(s.rows[i+1:]) {
			cells = append([]cell{{}}, cells...) // R leaves the corner out
		} else if !s.fits(r) {
			continue
		}
		numbers, words, columns := s.tally(cells)
		if numbers > words && !r.comment {
			break
		}
		if 2*words <= columns || words == 1 && stated == HeaderAuto && s.repeatsLabel(cells, s.rows[i+1:]) {
			continue
		}
		// Of two equal rows the upper has the names and the lower the units,
		// unless the upper is a comment or stands apart.
		score := words*(s.width+1) + r.words
		if score > bestScore || score == bestScore && (s.rows[at].comment || s.rows[at].line < r.line-1) {
			at, header, bestScore = i, cells[:s.width], score
		}
	}
	return at, header
}

const maxTitleRows = 200

// hasRowNames reports whether the first column of rows could be R's row names.
func (s *sample) hasRowNames(rows []sampleRow) bool {
	seen, quoted := map[string]bool{}, true
	for _, c := range s.cellsIn(rows, 0) {
		if seen[string(c.text)] {
			return false
		}
		seen[string(c.text)], quoted = true, quoted && c.quoted
	}
	return quoted || s.kinds[0] == textColumn || s.width > 2 && s.countsRows(rows, 0)
}

// repeatsLabel reports whether a text of cells comes again in its column, as a
// label does and a name does not.
func (s *sample) repeatsLabel(cells []cell, rows []sampleRow) bool {
	for _, r := range rows {
		for j := 0; r.numbers > 0 && j < min(s.width, len(r.cells)); j++ {
			if s.kinds[j] == textColumn && cells[j].hasText() && bytes.Equal(cells[j].text, r.cells[j].text) {
				return true
			}
		}
	}
	return false
}

func (s *sample) isTitle(r sampleRow) bool {
	if r.comment {
		return true
	}
	if !s.fits(r) {
		return r.words > r.numbers
	}
	// A spreadsheet pads a title with empty cells.
	padded := r.cells[0].kind == word && !slices.ContainsFunc(r.cells[1:], cell.hasText)
	return padded && (s.width > 2 || s.width == 2 && s.kinds[0] == numericColumn)
}

func (s *sample) isSecondHeader(r sampleRow) bool {
	if r.comment || !s.fits(r) {
		return false
	}
	numbers, words, columns := s.tally(r.cells)
	dashes := slices.ContainsFunc(r.cells, func(c cell) bool { return string(c.text) == "-" })
	return columns > 1 && numbers == 0 && (words > 1 || dashes)
}

// judgeFirstRow decides whether the first row that is no title is a header,
// when words do not show it.
func (s *sample) judgeFirstRow(at int, stated Header) (isHeader bool, err error) {
	first, rest := s.rows[at], s.rows[at+1:]
	if at > 0 && stated != HeaderAbsent {
		if err := s.checkNotRaggedHeader(s.rows[at-1], first); err != nil {
			return false, err
		}
	}
	if !s.fits(first) {
		return false, nil // parsing it will give the error
	}
	if stated != HeaderAuto {
		return stated == HeaderPresent, nil
	}

	values := s.values(first)
	numbered, fractions := isCount(values), s.allFractions(first, rest)
	corner := !first.cells[0].hasText()
	switch {
	case len(rest) == 0:
		return false, nil
	case numbered && (corner || len(values) >= 3 && fractions && len(rest) >= 4 || len(values) >= 10 && !isMonotone(s.values(rest[0]))):
		return true, nil // as pandas numbers its columns
	case corner && s.kinds[0] == textColumn && isMonotone(values) && s.hasRowNames(rest), s.onlyQuoted(first, rest[0]):
		return true, nil
	}
	for j, c := range first.cells[:s.width] {
		if c.kind == word && s.kinds[j] == numericColumn {
			return false, &ParseError{Line: first.line, Column: j + 1, Err: fail(ErrAmbiguous,
				"%.40q is not a number; correct it or, if this line names the columns, state that there is a header", c.text)}
		}
	}
	couldBePandas := numbered && s.delim != blanks && len(values) >= 2 && (fractions && len(rest) >= 2 || len(values) >= 3 && len(rest) >= 20)
	if couldBePandas || s.looksLikeScale(first, rest) {
		return false, &ParseError{Line: first.line, Err: fail(ErrAmbiguous,
			"the numbers on this line may be the names of the columns; state whether there is a header")}
	}
	return false, nil
}

// checkNotRaggedHeader fails if the line right above the data has names, but
// not one for each column: unquoted decimal commas have that effect.
func (s *sample) checkNotRaggedHeader(above, first sampleRow) error {
	if s.delim == blanks || above.comment || above.line != first.line-1 || s.fits(above) || !s.fits(first) ||
		above.words < 2 && (s.delim != ',' || s.width != 2 || first.words > 0 || first.cells[0].notation.mark != 0 || first.cells[1].notation.mark != 0) {
		return nil
	}
	return &ParseError{Line: above.line, Err: fail(ErrAmbiguous,
		"the rows have %d fields separated by %s, and this line names %d; correct it, or state the decimal mark, the separator or that there is no header",
		s.width, delimiterName(s.delim), len(above.cells))}
}

// values returns the numbers that r has in the numeric columns.
func (s *sample) values(r sampleRow) (values []float64) {
	for j, c := range r.cells[:min(s.width, len(r.cells))] {
		if c.kind == number && s.kinds[j] == numericColumn {
			values = append(values, c.value)
		}
	}
	return values
}

func isCount(values []float64) bool {
	for i, v := range values {
		if v != float64(i) {
			return false
		}
	}
	return len(values) > 0
}

func isMonotone(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] || (values[i] > values[i-1]) != (values[1] > values[0]) {
			return false
		}
	}
	return len(values) > 1
}

// allFractions reports whether first has whole numbers where rest has none.
func (s *sample) allFractions(first sampleRow, rest []sampleRow) bool {
	for j, c := range first.cells[:s.width] {
		if c.kind != number {
			continue
		}
		if c.notation.mark != 0 {
			return false
		}
		for _, below := range s.numbersIn(rest, j) {
			if below.notation.mark == 0 && below.value == math.Trunc(below.value) {
				return false
			}
		}
	}
	return true
}

// onlyQuoted reports whether the numbers of first are in quotes and those below
// are not, as R writes names. Numbers with a comma need their quotes.
func (s *sample) onlyQuoted(first, second sampleRow) bool {
	quotedNumber := func(c cell) bool { return c.kind == number && c.quoted }
	return first.numbers > 0 && second.numbers > 0 && !slices.ContainsFunc(second.cells[1:], quotedNumber) &&
		!slices.ContainsFunc(first.cells, func(c cell) bool {
			return c.kind == number && (!c.quoted || bytes.ContainsRune(c.text, ','))
		}) && s.width > 1
}

// looksLikeScale reports whether first could be wavelengths or years: numbers
// in order, and unlike the rows below.
func (s *sample) looksLikeScale(first sampleRow, rest []sampleRow) bool {
	values := s.values(first)
	if !isMonotone(values) || len(rest) < 3 {
		return false
	}
	if len(values) >= 8 && !slices.ContainsFunc(rest, func(r sampleRow) bool { return isMonotone(s.values(r)) }) {
		return true
	}
	notYear := func(v float64) bool { return v < 1800 || v > 2100 || v != math.Trunc(v) }
	if !slices.ContainsFunc(values, notYear) && slices.ContainsFunc(s.values(rest[0]), notYear) {
		return true
	}
	for j, c := range first.cells[:s.width] {
		low, high := math.Inf(1), math.Inf(-1)
		for _, below := range s.numbersIn(rest, j) {
			low, high = min(low, below.value), max(high, below.value)
		}
		if margin := 10 * (high - low); c.kind == number && (margin == 0 || c.value > low-margin && c.value < high+margin) {
			return false
		}
	}
	return true
}

// columns names the columns. Each gets a name of its own, so that a model can
// find it again.
func (s *sample) columns(t top) *columns {
	c := &columns{kinds: s.kinds}
	if t.header == nil {
		return c
	}
	c.names = make([]string, s.width)
	repeats := make(map[string]int, s.width)
	for j, cell := range t.header {
		name := cleanText(cell.text)
		switch unnamed := name == "" || strings.HasPrefix(name, "Unnamed: "); {
		case unnamed && j == 0 && s.width > 1:
			name, c.kinds[0] = rowNamesName, textColumn
		case name == "":
			name = fmt.Sprint("column ", j+1)
		}
		for base := name; repeats[name] > 0; repeats[base]++ {
			name = fmt.Sprint(base, ".", repeats[base])
		}
		c.names[j], repeats[name] = name, 1
	}
	return c
}
