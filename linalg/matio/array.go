package matio

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
	"github.com/subspace/subspace/linalg/matio/internal/lex"
	"github.com/subspace/subspace/linalg/matio/internal/shape"
)

const (
	maxArrayColumns = 1 << 24
	// arrayPiece is how many elements one core works on at a time.
	arrayPiece = 1 << 15
)

// arraySource reads a matrix of known size that has nothing but numbers.
type arraySource struct {
	rows, width int
	next        int // the first row not yet read

	npy    *npyArray // one of the two is set
	market *marketMatrix

	chosen  *selection // nil if that is every column, as stored
	gaps    []float64  // the numbers that stand for a gap
	options Options
}

func (r *Reader) openArray(s *arraySource) error {
	o, l := r.options, &r.layout
	switch {
	case s.rows == 0 || s.width == 0:
		return fault.New(ErrEmpty, "the array is empty: its shape is %v", l.Shape)
	case s.width > maxArrayColumns:
		return fault.New(ErrTooLarge, "the shape %v has %d columns, and the limit is %d; if samples are columns, transpose it", l.Shape, s.width, maxArrayColumns)
	}
	r.array, s.options, l.Rows, l.Cols = s, o, s.rows, s.width
	s.gaps = lex.NewGaps(o.NA).Numbers
	for k, v := range s.gaps {
		if l.Float32 {
			s.gaps[k] = float64(float32(v))
		}
	}
	if o.Transpose {
		r.place = func(e *ParseError) {
			if e.Row > 0 {
				e.Row, e.Column = e.Column, e.Row
			}
		}
	}

	picks := len(o.Columns)+len(o.Exclude)+len(o.Label) > 0
	mismatch := len(o.Features) > 0 && len(o.Features) != s.width
	if picks || mismatch || s.npy.isShuffled() {
		c := columns{kinds: make([]shape.Kind, s.width)}
		chosen, err := c.choose(o)
		if err != nil {
			return err
		}
		c.describe(chosen, l)
		s.chosen = &chosen
	}
	return nil
}

func (s *arraySource) blockRows() int { return max(blockCells/s.width, 1) }

// prepare reads all that the first row depends on. It reports whether the input
// is then known to have every row that it claims.
func (s *arraySource) prepare() (whole bool, err error) {
	if s.market != nil {
		return true, s.market.readEntries(s)
	}
	err = s.npy.spool(s.options)
	return s.npy.file != nil, err
}

func appendArray[T linalg.Float](s *arraySource, b *buffer[T]) error {
	if s.next == s.rows {
		return cmp.Or(s.npy.checkEnd(), io.EOF)
	}
	if _, err := s.prepare(); err != nil {
		return err
	}
	n := min(max(s.blockRows(), s.npy.leastRows(s.options, s.width*bitSize[T]()/8)), s.rows-s.next)
	first := b.rows
	if err := b.extend(n); err != nil {
		return err
	}

	stored := b.data[first*b.cols:]
	if s.chosen != nil {
		stored = resize(&b.scratch[0], n*s.width)
	}
	if s.market != nil {
		loadEntries(s.market, stored, s.next/s.blockRows())
	} else if err := loadNPY(s, stored, &b.scratch[1]); err != nil {
		return err
	}
	for _, gap := range s.gaps {
		for k, v := range stored {
			if v == T(gap) {
				stored[k] = T(math.NaN())
			}
		}
	}
	if s.chosen != nil {
		if err := gather(s, b, first, stored); err != nil {
			return err
		}
	}
	err := markGaps(s, b, first)
	s.next += n
	return err
}

func resize[E any](s *[]E, n int) []E {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// inPieces calls do on all cores for ranges that cover 0..n, and returns the
// error of the earliest that fails.
func inPieces(n, size int, do func(from, to int) error) error {
	errs := make([]error, (n+size-1)/size)
	parallel.Ranges(n, size, func(from, to int) { errs[from/size] = do(from, to) })
	return cmp.Or(errs...)
}

// errorAt places err in row i of the block that is being read, and in column j.
func (s *arraySource) errorAt(i, j int, err *fault.Error) error {
	placed := err.At(0, j+1)
	placed.Row = s.next + i + 1
	return placed
}

// gather copies the chosen columns of stored into the rows of b from first on.
func gather[T linalg.Float](s *arraySource, b *buffer[T], first int, stored []T) error {
	numeric, text, label := s.npy.storedAt(s.chosen.numeric), s.npy.storedAt(s.chosen.textAndLabel()), s.chosen.label
	return inPieces(len(b.states), max(arrayPiece/s.width, 1), func(from, to int) error {
		var texts lex.TextCache
		var digits []byte
		for i := from; i < to; i++ {
			in, out := stored[i*s.width:(i+1)*s.width], b.row(first+i)
			for k, j := range numeric {
				out[k] = in[j]
			}
			for k, j := range text {
				digits = lex.AppendNumber(digits[:0], float64(in[j]), bitSize[T]())
				b.text[k][first+i] = texts.Get(digits)
			}
			if label >= 0 && math.IsNaN(float64(in[text[len(text)-1]])) {
				if s.options.Missing != MissingDrop {
					return s.errorAt(i, label, errMissingLabel)
				}
				b.states[i] = rowGapped
			}
		}
		return nil
	})
}

// markGaps finds the values that are not finite in the rows from first on.
func markGaps[T linalg.Float](s *arraySource, b *buffer[T], first int) error {
	rows := linalg.Wrap(b.rows-first, b.cols, b.data[first*b.cols:])
	if !errors.Is(linalg.CheckFinite(rows), linalg.ErrNonFinite) {
		return nil
	}
	for i := range b.states {
		for j, v := range rows.Row(i) {
			if s.chosen != nil {
				j = s.chosen.numeric[j]
			}
			switch {
			case v*0 == 0:
			case math.IsInf(float64(v), 0), s.options.Missing == MissingError:
				return s.errorAt(i, j, errNotFinite(v))
			default:
				b.states[i] = rowGapped
			}
		}
	}
	return nil
}

func errNotFinite[T linalg.Float](v T) *fault.Error {
	if math.IsNaN(float64(v)) {
		return fault.New(ErrMissing, "a value is missing (NaN)")
	}
	return fault.New(linalg.ErrNonFinite, "the value is infinite, or too large for %T", v)
}
