package matio

import (
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// textPieceBytes is about how much text one core parses at a time.
const textPieceBytes = 64 << 10

// textSource reads the rows of a text table whose shape is settled.
type textSource struct {
	in       io.Reader
	delim    byte
	notation notation
	names    []string // of the file's columns; nil without a header
	targets  []target // for each of them
	missing  Missing

	current, next *batch
	pending       []record // of current, not yet parsed
	nextIsRead    bool

	estimatedRows int // 0 if the size of the input is unknown
}

// target says where a column of the file goes.
type target struct {
	role  role
	index int32 // among the numeric columns, or among the text columns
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

var errMissingLabel = fail(ErrMissing, "the label is missing")

// appendText parses the next rows into b on all cores, one of which first reads ahead.
func appendText[T linalg.Float](s *textSource, b *buffer[T]) error {
	for len(s.pending) == 0 {
		if s.current.err != nil {
			return s.current.err
		}
		s.readAhead()
		s.current, s.next, s.nextIsRead = s.next, s.current, false
		s.pending = s.current.records
	}
	// Short lines under a wide header must not claim a matrix far larger than their text.
	records := s.pending[:min(len(s.pending), 2*blockCells/len(s.targets)+1)]
	s.pending = s.pending[len(records):]
	if len(s.pending) == 0 && errors.Is(s.current.err, io.EOF) {
		if err := s.checkNoSummary(records); err != nil {
			return err
		}
	}
	first := b.rows
	if err := b.extend(len(records)); err != nil {
		return err
	}

	size := int(records[len(records)-1].end - records[0].start)
	errs := make([]error, min(size/textPieceBytes+1, len(records)))
	parsePiece := func(piece int) {
		p := rowParser[T]{textSource: s, out: b, largest: largest[T]()}
		for i := piece * len(records) / len(errs); i < (piece+1)*len(records)/len(errs); i++ {
			state, err := p.parse(s.current.bytes(records[i]), first+i)
			if err != nil {
				err.Line, errs[piece] = records[i].line, err
				return
			}
			b.states[i] = state
		}
	}
	if s.nextIsRead || s.current.err != nil {
		parallel.For(len(errs), parsePiece)
	} else {
		parallel.For(1+len(errs), func(task int) {
			if task == 0 {
				s.readAhead()
			} else {
				parsePiece(task - 1)
			}
		})
	}
	return cmp.Or(errs...)
}

func (s *textSource) readAhead() {
	if !s.nextIsRead {
		s.next.follow(s.current, s.in, s.delim)
		s.nextIsRead = true
	}
}

// largest returns the largest float64 that rounds to a finite T.
func largest[T linalg.Float]() float64 {
	if bitSize[T]() == 32 {
		return math.Nextafter(0x1p128-0x1p103, 0)
	}
	return math.MaxFloat64
}

// rowParser is one core's view of a textSource.
type rowParser[T linalg.Float] struct {
	*textSource
	out     *buffer[T]
	largest float64
	texts   textCache
}

// parse reads line into row i of the buffer.
func (p *rowParser[T]) parse(line []byte, i int) (rowState, *ParseError) {
	if isEmptyRow(line, p.delim) {
		return rowNothing, nil
	}
	row, state, pos := p.out.row(i), rowWhole, 0
	delim, mark := p.delim, p.notation.mark
	if mark == delim {
		mark = '\n' // a number with a mark is then in quotes, and "5,6" is two numbers
	}
	for j, t := range p.targets {
		if t.role == asNumber { // nearly every cell is a plain number up to the delimiter
			v, end, ok := scanNumber(line, skipPadding(line, pos, delim), mark)
			if ok && (end == len(line) || line[end] == delim) && math.Abs(v) <= p.largest {
				row[t.index], pos = T(v), end+1
				continue
			}
		}
		f, next, ok := nextField(line, pos, delim)
		if !ok {
			return p.reject(line, j, nil)
		}
		switch err := p.store(f, t, i); {
		case err == nil:
		case p.tolerates(err):
			state = rowGapped
		default:
			return p.reject(line, j, err)
		}
		pos = next
	}
	if pos < len(line) {
		if _, extra := countFields(line, pos, delim); extra > 0 {
			return p.reject(line, 0, nil)
		}
	}
	return state, nil
}

var errGap = fail(ErrMissing, "a value is missing")

func (p *rowParser[T]) tolerates(err error) bool {
	return p.missing != MissingError && errors.Is(err, errGap) ||
		p.missing == MissingDrop && errors.Is(err, errMissingLabel)
}

// store puts any field in its place in row i.
func (p *rowParser[T]) store(f field, t target, i int) error {
	if f.malformed {
		return fail(ErrSyntax, "text follows a closing quote; inside quotes, a quote must be doubled")
	}
	switch t.role {
	case asNumber:
		if isGap(f.text) {
			p.out.row(i)[t.index] = T(math.NaN())
			return errGap
		}
		v, ok := p.notation.parse(f.text)
		if !ok {
			return p.notANumber(f.text)
		}
		if math.Abs(v) > p.largest {
			return fail(linalg.ErrNonFinite, "%.40q is infinite, or too large for %T", f.text, T(0))
		}
		p.out.row(i)[t.index] = T(v)
	case asText, asLabel, asNumericLabel:
		// "NA" and "None" are fair names for a class, but not among numbers.
		if t.role == asLabel && len(f.text) == 0 || t.role == asNumericLabel && isGap(f.text) {
			return errMissingLabel
		}
		p.out.text[t.index][i] = p.texts.get(f.text)
	case expectedEmpty:
		if _, ok := p.notation.parse(f.text); ok {
			return fail(ErrAmbiguous, "this column was left out because its first rows are empty, but here it holds %.40q; pick it or exclude it", f.text)
		}
	case ignored:
	}
	return nil
}

func (s *textSource) notANumber(cell []byte) error {
	if _, ok := (notation{otherMark(s.notation.mark), true}).parse(cell); ok {
		return fail(ErrSyntax, "%.40q is not a number where the decimal mark is %q; correct it, or state the decimal mark", cell, s.notation.mark)
	}
	return fail(ErrSyntax, "%.40q is not a number; correct it, or exclude the column", cell)
}

// reject explains why a row failed at column j. A wrong number of fields comes
// first, since it shifts the cells and makes good ones look bad.
func (s *textSource) reject(line []byte, j int, cause error) (rowState, *ParseError) {
	all, used := countFields(line, 0, s.delim)
	width := len(s.targets)
	ragged := all < width || used > width
	switch {
	case isComment(line) && (ragged || j == 0):
		return rowNothing, nil
	case ragged:
		return 0, &ParseError{Err: fail(ErrSyntax, "the table has %d fields separated by %s, and this line has %d", width, delimiterName(s.delim), all)}
	}
	err := &ParseError{Column: j + 1, Err: cause}
	if s.names != nil {
		err.ColumnName = s.names[j]
	}
	return 0, err
}
