package shape

import (
	"bytes"
	"iter"
	"slices"

	"github.com/subspace/subspace/internal/errs"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
)

const (
	// MaxColumns is the limit on the width of a text table.
	MaxColumns    = 1 << 21
	sampleRows    = 1000
	sampleCells   = 1 << 15 // at most, once minSampleRows rows have numbers
	minSampleRows = 5
)

// sample is the first rows of a text table, as one dialect cuts them.
type sample struct {
	lex.Dialect
	hints Hints
	batch *lex.Batch
	rows  []row // without the empty ones
	err   error // why there are no more

	width    int // the commonest among rows with a number; 0 if there is none
	agreeing int // the rows of that width
	digits   int // in their numbers

	kinds []Kind // set by classifyColumns
}

type row struct {
	record, line   int
	cells          []cell
	numbers, words int
	digits         int  // in the numbers
	comment        bool // the cells are then those after the hash
}

type cell struct {
	lex.Field
	kind     cellKind
	notation lex.Notation // that the number needs; the mark is 0 if it has none
	value    float64
}

type cellKind uint8

const (
	gap cellKind = iota
	number
	word
)

func (c cell) hasText() bool { return len(c.Text) > 0 }

// split returns head cut into records, and leaves head as it is for other dialects.
func split(head *lex.Batch, d lex.Dialect) *lex.Batch {
	b := *head
	b.Split(d)
	return &b
}

// newSample samples the records of b from first on.
func newSample(b *lex.Batch, first int, d lex.Dialect, h Hints) *sample {
	s := &sample{Dialect: d, hints: h, batch: b, err: b.Err}
	cells, numericRows, width := 0, 0, 0
	for i := first; i < len(b.Records); i++ {
		if len(s.rows) == sampleRows || cells > sampleCells && numericRows >= minSampleRows || cells > 2*MaxColumns {
			break
		}
		line := b.Bytes(b.Records[i])
		if d.IsEmpty(line) {
			continue
		}
		if len(line) >= MaxColumns {
			if width, _ = d.Count(line, 0); width > MaxColumns {
				s.err = fault.New(errs.TooLarge, "the line has %d fields, and the limit is %d; save so wide a table as NPY", width, MaxColumns).At(b.Records[i].Line, 0)
				break
			}
		}
		r := s.cut(line, width)
		r.record, r.line, width = i, b.Records[i].Line, len(r.cells)
		s.rows, cells, numericRows = append(s.rows, r), cells+width, numericRows+min(r.numbers, 1)
	}
	s.measure()
	return s
}

// cut classifies the cells of a line, of which about width are expected.
func (s *sample) cut(line []byte, width int) row {
	r := row{cells: make([]cell, 0, width), comment: s.IsComment(line)}
	if r.comment {
		_, line, _ = bytes.Cut(line, []byte("# "))
	}
	for f := range s.Fields(line, 0) {
		c := classify(f, s.hints.Gaps)
		if s.Words && len(r.cells) == 0 {
			c.kind = word
		}
		switch c.kind {
		case number:
			r.numbers++
			// Between commas, "618 790" is more likely the end of one number and the start of the next.
			if s.Delimiter != ',' || bytes.IndexByte(c.Text, ' ') < 0 {
				r.digits += countDigits(c.Text)
			}
		case word:
			r.words++
		case gap:
		}
		r.cells = append(r.cells, c)
	}
	return r
}

// classify takes a number in either notation for a number, so that a stray one
// is reported later and does not make its column text.
func classify(f lex.Field, gaps lex.Gaps) cell {
	c := cell{Field: f, kind: word}
	if f.Malformed {
		return c
	}
	if v, ok := lex.ParsePlain(f.Text); ok {
		c.kind, c.value = number, v
		if bytes.IndexByte(f.Text, '.') >= 0 {
			c.notation.Mark = '.'
		}
		return c
	}
	if gaps.Has(f.Text) {
		c.kind = gap
		return c
	}
	point, comma := bytes.LastIndexByte(f.Text, '.'), bytes.LastIndexByte(f.Text, ',')
	n := lex.Notation{Mark: '.', Grouped: point >= 0 && comma >= 0}
	if comma > point {
		n.Mark = ','
	}
	v, ok := n.Parse(f.Text)
	if !ok && bytes.Count(f.Text, []byte{n.Mark}) > 1 { // 1,234,567
		n = lex.Notation{Mark: lex.OtherMark(n.Mark), Grouped: true}
		v, ok = n.Parse(f.Text)
	}
	// Between blanks, "1," is a number and a delimiter.
	if ok && comma != 0 && comma != len(f.Text)-1 {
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
			counts[n]++
			if counts[n] > s.agreeing {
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

func (s *sample) checkHasNumbers() error {
	switch {
	case s.width > 0:
		return nil
	case len(s.rows) == 0:
		return s.explain(fault.New(fault.ErrEmpty, "it is empty"))
	case len(s.rows) == 1:
		return s.explain(fault.New(fault.ErrEmpty, "it has one line and no rows of numbers"))
	}
	last := s.rows[len(s.rows)-1]
	return s.explain(fault.New(fault.ErrEmpty, "no column holds numbers; line %d, split at %s, is %.60q",
		last.line, s.Separators(), s.batch.Bytes(s.batch.Records[last.record])))
}

// fits reports whether r has a cell for every column, and nothing beyond them.
func (s *sample) fits(r row) bool {
	return len(r.cells) >= s.width && !slices.ContainsFunc(r.cells[s.width:], cell.hasText)
}

// cellsIn yields the lines and cells of column j, in the rows that could be data.
func (s *sample) cellsIn(rows []row, j int) iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		for i := range rows {
			if r := &rows[i]; !r.comment && r.numbers > 0 && len(r.cells) >= s.width && !yield(r.line, r.cells[j]) {
				return
			}
		}
	}
}

// numbersIn returns the numbers of column j.
func (s *sample) numbersIn(rows []row, j int) (values []float64) {
	for _, c := range s.cellsIn(rows, j) {
		if c.kind == number {
			values = append(values, c.value)
		}
	}
	return values
}

// dropTrailingColumns drops those that only a delimiter at the end of each line makes.
func (s *sample) dropTrailingColumns() {
	used := 1
	for _, r := range s.rows {
		for j := used; len(r.cells) >= s.width && j < s.width; j++ {
			if r.cells[j].hasText() {
				used = j + 1
			}
		}
	}
	s.width = used
}

// classifyColumns calls numeric the columns where at least half of the values are.
func (s *sample) classifyColumns() {
	counts := make([][3]int32, s.width) // of each kind of cell
	for _, r := range s.rows {
		if r.numbers > 0 && !r.comment && s.fits(r) {
			for j, c := range r.cells[:s.width] {
				counts[j][c.kind]++
			}
		}
	}
	s.kinds = make([]Kind, s.width)
	for j, count := range counts {
		if count[word] > count[number] {
			s.kinds[j] = Text
		} else if count[number] == 0 {
			s.kinds[j] = Empty
		}
	}
}
