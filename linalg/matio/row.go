package matio

import (
	"bytes"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

// rowFormat is all that is needed to parse a row of a text table.
type rowFormat struct {
	lex.Dialect
	notation lex.Notation
	gaps     lex.Gaps
	missing  Missing
	columns  *columns
	targets  []target // for each column
}

// target says where a column of the file goes.
type target struct {
	role  role
	index int32 // among the numeric columns, or among the text columns
	run   int32 // how many columns from this one on are numbers that go side by side
}

type role uint8

const (
	ignored role = iota
	asNumber
	asText
	asLabel
	asNumericLabel
	expectedEmpty
)

func (c *columns) targets(chosen selection) []target {
	t := make([]target, len(c.kinds))
	for k, j := range chosen.numeric {
		t[j] = target{role: asNumber, index: int32(k), run: 1}
	}
	for j := len(t) - 2; j >= 0; j-- {
		if t[j].run > 0 && t[j+1].index == t[j].index+1 {
			t[j].run += t[j+1].run
		}
	}
	for k, j := range chosen.textAndLabel() {
		t[j] = target{role: asText, index: int32(k)}
	}
	for _, j := range chosen.empty {
		t[j].role = expectedEmpty
	}
	if j := chosen.label; j >= 0 {
		t[j].role = asLabel
		if c.kinds[j] == shape.Numeric || c.kinds[j] == shape.Code {
			t[j].role = asNumericLabel
		}
	}
	return t
}

var (
	errGap          = fault.New(ErrMissing, "a value is missing")
	errMissingLabel = fault.New(ErrMissing, "the label is missing")
	errMalformed    = fault.New(ErrSyntax, "text follows a closing quote; inside quotes, a quote must be doubled")
)

// largest returns the largest float64 that rounds to a finite T.
func largest[T linalg.Float]() float64 {
	if bitSize[T]() == 32 {
		return math.Nextafter(0x1p128-0x1p103, 0)
	}
	return math.MaxFloat64
}

// rowParser parses rows on one core.
type rowParser[T linalg.Float] struct {
	rowFormat
	out     *buffer[T]
	largest float64
	texts   lex.TextCache
}

// parse reads a record into row i of the buffer.
func (p *rowParser[T]) parse(line []byte, spansLines bool, i int) (rowState, *fault.Error) {
	// In a first column of text, "# 1" may be a name.
	if p.IsEmpty(line) || p.IsComment(line) && (p.ARFF || p.columns.kinds[0] != shape.Text) {
		return rowNothing, nil
	}
	if spansLines && p.isSeveralRows(line) {
		return 0, fault.New(ErrSyntax, "a quote opens here and closes on a later line, but each line is a whole row; remove the quotes, or write them as \"\" inside quotes")
	}
	row, state, pos := p.out.row(i), rowWhole, 0
	mark := p.notation.Mark
	if mark == p.Delimiter {
		mark = '\n' // a number with a mark is then in quotes, and "5,6" is two numbers
	}
	for j := 0; j < len(p.targets); {
		if t := p.targets[j]; t.run > 0 {
			n, next := p.scanPlain(row[t.index:t.index+t.run], line, pos, mark)
			j, pos = j+n, next
			if n == int(t.run) {
				continue
			}
		}
		f, next, ok := p.Next(line, pos)
		if !ok {
			return p.reject(line, j, nil)
		}
		switch err := p.store(f, p.targets[j], i); {
		case err == nil:
		case err == errGap && p.missing != MissingError, err == errMissingLabel && p.missing == MissingDrop:
			state = rowGapped
		default:
			return p.reject(line, j, err)
		}
		j, pos = j+1, next
	}
	if pos < len(line) {
		if _, extra := p.Count(line, pos); extra > 0 {
			return p.reject(line, 0, nil)
		}
	}
	return state, nil
}

// scanPlain fills dst as far as the cells from pos on are plain numbers up to a
// delimiter, as nearly all are. It returns how many, and where the next cell starts.
func (p *rowParser[T]) scanPlain(dst []T, line []byte, pos int, mark byte) (n, next int) {
	for n = range dst {
		v, end, ok := lex.ScanNumber(line, lex.SkipPadding(line, pos, p.Delimiter), mark)
		if !ok || end < len(line) && line[end] != p.Delimiter || v > p.largest || v < -p.largest || slices.Contains(p.gaps.Numbers, v) {
			return n, pos
		}
		dst[n], pos = T(v), end+1
	}
	return len(dst), pos
}

// store puts any field in its place in row i.
func (p *rowParser[T]) store(f lex.Field, t target, i int) *fault.Error {
	if f.Malformed {
		return errMalformed
	}
	switch t.role {
	case asNumber:
		if p.isGap(f.Text) {
			p.out.row(i)[t.index] = T(math.NaN())
			return errGap
		}
		v, ok := p.notation.Parse(f.Text)
		if !ok {
			return p.notANumber(f.Text)
		}
		if math.Abs(v) > p.largest {
			return fault.New(linalg.ErrNonFinite, "%.40q is infinite, or too large for %T", f.Text, T(0))
		}
		p.out.row(i)[t.index] = T(v)
	case asText, asLabel, asNumericLabel:
		// "NA" and "None" are fair names for a class, but not among numbers.
		if t.role == asLabel && (len(f.Text) == 0 || p.gaps.HasOwn(f.Text) || p.ARFF && string(f.Text) == "?") ||
			t.role == asNumericLabel && p.isGap(f.Text) {
			return errMissingLabel
		}
		p.out.text[t.index][i] = p.texts.Get(f.Text)
	case expectedEmpty:
		if _, ok := p.notation.Parse(f.Text); ok && !p.isGap(f.Text) {
			return fault.New(ErrAmbiguous, "this column was left out because its first rows are empty, but here it holds %.40q; pick it or exclude it", f.Text)
		}
	case ignored:
	}
	return nil
}

func (f *rowFormat) isGap(cell []byte) bool {
	if len(f.gaps.Numbers) == 0 {
		return f.gaps.Has(cell)
	}
	v, ok := f.notation.Parse(cell)
	return ok && slices.Contains(f.gaps.Numbers, v) || f.gaps.Has(cell)
}

// isSeveralRows reports whether each line of a record, with no regard to quotes,
// would be a good row. Its quotes are then strays, not a pair.
func (f *rowFormat) isSeveralRows(record []byte) bool {
	unquoted := lex.Dialect{Delimiter: f.Delimiter}
	for line := range bytes.FieldsFuncSeq(record, func(r rune) bool { return r == '\n' || r == '\r' }) {
		j := 0
		for field := range unquoted.Fields(line, 0) {
			if j < len(f.targets) && f.targets[j].role == asNumber && !f.isGap(field.Text) {
				if _, ok := f.notation.Parse(field.Text); !ok {
					return false
				}
			}
			j++
		}
		if j != len(f.targets) {
			return false
		}
	}
	return true
}

func (f *rowFormat) notANumber(cell []byte) *fault.Error {
	if _, ok := (lex.Notation{Mark: lex.OtherMark(f.notation.Mark), Grouped: true}).Parse(cell); ok {
		return fault.New(ErrSyntax, "%.40q is not a number where the decimal mark is %q; correct it, or state the decimal mark", cell, f.notation.Mark)
	}
	return fault.New(ErrNotNumber, "%.40q is not a number; correct it, or exclude the column", cell)
}

// reject explains why a row failed at column j. A wrong number of fields comes
// first, since it shifts the cells and makes good ones look bad.
func (f *rowFormat) reject(line []byte, j int, cause *fault.Error) (rowState, *fault.Error) {
	if f.IsComment(line) {
		return rowNothing, nil
	}
	if err := checkWidth(f.Dialect, line, len(f.targets)); err != nil {
		return 0, err
	}
	err := cause.At(0, j+1)
	if f.columns.names != nil {
		err.ColumnName = f.columns.names[j]
	}
	return 0, err
}

func checkWidth(d lex.Dialect, line []byte, width int) *fault.Error {
	if all, used := d.Count(line, 0); all < width || used > width {
		return fault.New(ErrSyntax, "the table has %d fields separated by %s, and this line has %d", width, d.Separators(), all)
	}
	return nil
}
