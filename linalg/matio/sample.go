package matio

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
)

const (
	maxTextColumns = 1 << 21
	sampleRows     = 1000
	sampleCells    = 1 << 15 // at most, once minSampleRows rows have numbers
	minSampleRows  = 5
)

// sample is the first rows of a text table, as one delimiter cuts them.
type sample struct {
	delim byte
	batch *batch
	rows  []sampleRow // without the empty ones
	err   error       // why there are no more

	width    int // the commonest among rows with a number; 0 if there is none
	agreeing int // the rows of that width
	digits   int // in their numbers

	kinds []columnKind // set by classifyColumns
}

type sampleRow struct {
	record, line   int
	cells          []cell
	numbers, words int
	digits         int  // in the numbers
	comment        bool // the cells are then those after the hash
}

type cell struct {
	text     []byte
	value    float64
	kind     cellKind
	notation notation // that the number needs; the mark is 0 if it has none
	quoted   bool
}

type cellKind uint8

const (
	gap cellKind = iota
	number
	word
)

func newSample(head *batch, delim byte) *sample {
	b := *head
	b.split(delim)
	s := &sample{delim: delim, batch: &b, err: b.err}
	cells, numericRows, width := 0, 0, 0
	for i, r := range b.records {
		if len(s.rows) == sampleRows || cells > sampleCells && numericRows >= minSampleRows || cells > 2*maxTextColumns {
			break
		}
		line := b.bytes(r)
		if isEmptyRow(line, delim) {
			continue
		}
		if len(line) >= maxTextColumns {
			if width, _ = countFields(line, 0, delim); width > maxTextColumns {
				s.err = &ParseError{Line: r.line, Err: fail(ErrTooLarge, "the line has %d fields, and the limit is %d; save so wide a table as NPY", width, maxTextColumns)}
				break
			}
		}
		row := sampleRow{record: i, line: r.line, cells: make([]cell, 0, width), comment: isComment(line)}
		if row.comment {
			_, line, _ = bytes.Cut(line, []byte("# "))
		}
		row.cut(line, delim)
		width = len(row.cells)
		s.rows, cells, numericRows = append(s.rows, row), cells+width, numericRows+min(row.numbers, 1)
	}
	s.measure()
	return s
}

func (r *sampleRow) cut(line []byte, delim byte) {
	for f := range fields(line, 0, delim) {
		c := classify(f)
		switch c.kind {
		case number:
			r.numbers++
			// Between commas, "618 790" is more likely the end of one number and the start of the next.
			if delim != ',' || bytes.IndexByte(c.text, ' ') < 0 {
				r.digits += countDigits(c.text)
			}
		case word:
			r.words++
		case gap:
		}
		r.cells = append(r.cells, c)
	}
}

// classify takes a number in either notation for a number, so that a stray one
// is reported later and does not make its column text.
func classify(f field) cell {
	c := cell{text: f.text, kind: word, quoted: f.quoted}
	if f.malformed {
		return c
	}
	if v, end, ok := scanNumber(f.text, 0, '.'); ok && end == len(f.text) {
		if c.kind, c.value = number, v; bytes.IndexByte(f.text, '.') >= 0 {
			c.notation.mark = '.'
		}
		return c
	}
	if isGap(f.text) {
		c.kind = gap
		return c
	}
	point, comma := bytes.LastIndexByte(f.text, '.'), bytes.LastIndexByte(f.text, ',')
	n := notation{mark: '.', grouped: point >= 0 && comma >= 0}
	if comma > point {
		n.mark = ','
	}
	v, ok := n.parse(f.text)
	if !ok && bytes.Count(f.text, []byte{n.mark}) > 1 { // 1,234,567
		n = notation{otherMark(n.mark), true}
		v, ok = n.parse(f.text)
	}
	// Between blanks, "1," is a number and a delimiter.
	if ok && comma != 0 && comma != len(f.text)-1 {
		c.kind, c.value = number, v
		if point >= 0 || comma >= 0 {
			c.notation = n
		}
	}
	return c
}

func (s *sample) measure() {
	counts := map[int]int{}
	for _, r := range s.rows {
		if r.numbers > 0 && !r.comment {
			n := len(r.cells)
			if counts[n]++; counts[n] > s.agreeing {
				s.width, s.agreeing = n, counts[n]
			}
		}
	}
	for _, r := range s.rows {
		if len(r.cells) == s.width && !r.comment {
			s.digits += r.digits
		}
	}
}

func countDigits(text []byte) (n int) {
	for _, c := range text {
		if c-'0' <= 9 {
			n++
		}
	}
	return n
}

// extent returns how much of the head the sample covers.
func (s *sample) extent() int { return int(s.batch.records[s.rows[len(s.rows)-1].record].end) }

func (s *sample) checkHasNumbers() error {
	switch {
	case s.width > 0:
		return nil
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return s.err
	case len(s.rows) == 0:
		return fail(ErrEmpty, "it is empty")
	case len(s.rows) == 1:
		return fail(ErrEmpty, "it has one line and no rows of numbers")
	}
	last := s.rows[len(s.rows)-1]
	return fail(ErrEmpty, "no column holds numbers; line %d, split at %s, is %.60q",
		last.line, delimiterName(s.delim), s.batch.bytes(s.batch.records[last.record]))
}

// fits reports whether r has a cell for every column, and nothing beyond them.
func (s *sample) fits(r sampleRow) bool {
	return len(r.cells) >= s.width && !slices.ContainsFunc(r.cells[s.width:], cell.hasText)
}

func (c cell) hasText() bool { return len(c.text) > 0 }

// cellsIn yields the lines and cells of column j, in the rows that are long enough.
func (s *sample) cellsIn(rows []sampleRow, j int) iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		for i := range rows {
			if r := &rows[i]; !r.comment && len(r.cells) >= s.width && !yield(r.line, r.cells[j]) {
				return
			}
		}
	}
}

func (s *sample) numbersIn(rows []sampleRow, j int) iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		for line, c := range s.cellsIn(rows, j) {
			if c.kind == number && !yield(line, c) {
				return
			}
		}
	}
}

// classifyColumns drops the columns that only a delimiter at the end of each
// line makes, and calls numeric those where at least half of the values are.
func (s *sample) classifyColumns() {
	used := 1
	for _, r := range s.rows {
		for j := used; len(r.cells) >= s.width && j < s.width; j++ {
			if r.cells[j].hasText() {
				used = j + 1
			}
		}
	}
	s.width = used

	numbers, words := make([]int, s.width), make([]int, s.width)
	for _, r := range s.rows {
		if r.numbers == 0 || r.comment || !s.fits(r) {
			continue
		}
		for j, c := range r.cells[:s.width] {
			switch c.kind {
			case number:
				numbers[j]++
			case word:
				words[j]++
			case gap:
			}
		}
	}
	s.kinds = make([]columnKind, s.width)
	for j := range s.kinds {
		if words[j] > numbers[j] {
			s.kinds[j] = textColumn
		} else if numbers[j] == 0 {
			s.kinds[j] = emptyColumn
		}
	}
}

// countsRows reports whether column j is 0, 1, 2... or 1, 2, 3...
func (s *sample) countsRows(rows []sampleRow, j int) bool {
	next := -1.0
	for _, c := range s.cellsIn(rows, j) {
		if c.kind != number || c.value != next && (next >= 0 || c.value != 0 && c.value != 1) {
			return false
		}
		next = c.value + 1
	}
	return true
}
