package matio

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

const (
	maxNPYColumns = 1 << 24
	// npyPiece is how many elements one core reads from a file at a time.
	npyPiece = 1 << 15
	// A block of a column-order array takes a read for each column, so it has
	// fortranRows rows or more, as far as one part in fortranShare of memory holds them.
	fortranRows, fortranShare = 256, 16
)

// npySource reads an array as a matrix: the first index is the row, and the
// others are flattened into columns with the last varying fastest.
type npySource struct {
	header      npy.Header
	rows, width int
	next        int // the first row not yet read

	stream io.Reader
	file   *io.SectionReader // nil if the input cannot seek

	numeric []int // the columns to keep; nil if that is all of them, as stored
	label   int   // -1 if none
	options Options
}

func openNPY(stream io.Reader, file *io.SectionReader, o Options) (*npySource, Layout, error) {
	h, err := npy.ReadHeader(stream)
	if err != nil {
		return nil, Layout{}, err
	}
	s := &npySource{header: h, rows: 1, stream: stream, file: file, label: -1, options: o}
	if len(h.Shape) > 0 {
		s.rows = h.Shape[0]
	}
	if err := s.checkSize(); err != nil {
		return nil, Layout{}, err
	}
	s.width = h.Len / s.rows
	l := Layout{
		Rows: s.rows, Cols: s.width, Shape: h.Shape,
		Float32: h.Type.Kind == 'f' && h.Type.Size <= 4,
		Streams: !h.Fortran || file != nil,
	}

	picks := len(o.Columns)+len(o.Exclude)+len(o.Label) > 0
	mismatch := len(o.Features) > 0 && len(o.Features) != s.width
	if picks || mismatch || h.Fortran && len(h.Shape) > 2 {
		c := columns{kinds: make([]columnKind, s.width)}
		chosen, err := c.choose(o)
		if err != nil {
			return nil, Layout{}, err
		}
		c.describe(chosen, &l)
		s.numeric, s.label = chosen.numeric, chosen.label
	}
	return s, l, nil
}

var errTrailingData = fail(ErrSyntax, "more data follows the array; save one array in a file")

func (s *npySource) checkSize() error {
	switch h := s.header; {
	case h.Len == 0:
		return fail(ErrEmpty, "the array is empty: its shape is %v", h.Shape)
	case s.file != nil && s.file.Size() < h.FileSize():
		return fail(ErrSyntax, "the file is cut short or its header is wrong: the shape %v takes %d bytes, and it has %d; save or copy it again",
			h.Shape, h.FileSize(), s.file.Size())
	case s.file != nil && s.file.Size() > h.FileSize():
		return errTrailingData
	case h.Len/s.rows > maxNPYColumns:
		return fail(ErrTooLarge, "the shape %v has %d columns, and the limit is %d; if samples are columns, transpose it",
			h.Shape, h.Len/s.rows, maxNPYColumns)
	}
	return nil
}

func appendNPY[T linalg.Float](s *npySource, b *buffer[T]) error {
	if s.next == s.rows {
		return s.end()
	}
	n, load := max(blockCells/s.width, 1), loadRows[T]
	if s.header.Fortran {
		if err := s.spool(); err != nil {
			return err
		}
		fitting := s.options.maxBytes() / fortranShare / (int64(s.width) * int64(bitSize[T]()/8))
		n, load = max(n, int(min(fitting, fortranRows))), loadColumns[T]
	}
	n = min(n, s.rows-s.next)
	first := b.rows
	if err := b.extend(n); err != nil {
		return err
	}

	stored := b.data[first*b.cols:]
	if s.numeric != nil {
		stored = resize(&b.scratch[0], n*s.width)
	}
	if err := load(s, stored, b); err != nil {
		return err
	}
	if s.numeric != nil {
		if err := gather(s, b, first, stored); err != nil {
			return err
		}
	}
	if err := markGaps(s, b, first); err != nil {
		return err
	}
	s.next += n
	return nil
}

// end returns io.EOF if nothing follows the array.
func (s *npySource) end() error {
	if s.file != nil {
		return io.EOF
	}
	if _, err := io.ReadFull(s.stream, make([]byte, 1)); err != nil {
		return err
	}
	return errTrailingData
}

// spool takes a stream into memory, since one row of a column-order array is
// spread over all of it.
func (s *npySource) spool() error {
	if s.file != nil {
		return nil
	}
	size := s.header.FileSize()
	if size > s.options.maxBytes()/2 { // it is held twice while it grows
		return fail(ErrTooLarge, "a column-order array of %d MB cannot be read from a pipe; name the file, or save the array in row order", size/1e6)
	}
	header := bytes.NewReader(make([]byte, s.header.Offset))
	data, err := io.ReadAll(io.LimitReader(io.MultiReader(header, s.stream), size+1))
	if err != nil {
		return err
	}
	s.file = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	return s.checkSize()
}

func resize[E any](s *[]E, n int) []E {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// readAt fills dst with the elements from index on.
func readAt[T linalg.Float](s *npySource, dst []T, index int) error {
	offset := s.header.Offset + int64(index)*int64(s.header.Type.Size)
	return npy.Read(io.NewSectionReader(s.file, offset, s.file.Size()-offset), s.header.Type, dst)
}

// inPieces calls do on all cores for ranges that cover 0..n, and returns the
// error of the earliest that fails.
func inPieces(n, size int, do func(from, to int) error) error {
	errs := make([]error, (n+size-1)/size)
	parallel.Ranges(n, size, func(from, to int) { errs[from/size] = do(from, to) })
	return cmp.Or(errs...)
}

func loadRows[T linalg.Float](s *npySource, dst []T, _ *buffer[T]) error {
	if s.file == nil {
		return npy.Read(s.stream, s.header.Type, dst)
	}
	return inPieces(len(dst), npyPiece, func(from, to int) error {
		return readAt(s, dst[from:to], s.next*s.width+from)
	})
}

func loadColumns[T linalg.Float](s *npySource, dst []T, b *buffer[T]) error {
	n := len(dst) / s.width
	out, scratch := linalg.Wrap(n, s.width, dst), resize(&b.scratch[1], len(dst))
	const cacheLine = 16 // columns, so that two cores seldom write to one line
	return inPieces(s.width, max(npyPiece/n, cacheLine), func(from, to int) error {
		run := 1 // how many columns lie end to end in the file
		if n == s.rows {
			run = to - from
		}
		for j := from; j < to; j += run {
			if err := readAt(s, scratch[j*n:(j+run)*n], j*s.rows+s.next); err != nil {
				return err
			}
		}
		out.View(0, from, n, to-from).CopyFrom(linalg.Wrap(to-from, n, scratch[from*n:to*n]).T())
		return nil
	})
}

// storedAt returns where column j lies among the stored columns. In column
// order, the indexes that are flattened into j run the other way round.
func (s *npySource) storedAt(j int) int {
	if !s.header.Fortran || len(s.header.Shape) <= 2 {
		return j
	}
	at := 0
	for d := len(s.header.Shape) - 1; d > 0; d-- {
		size := s.header.Shape[d]
		at, j = at*size+j%size, j/size
	}
	return at
}

// gather copies the chosen columns of stored into the rows of b from first on.
func gather[T linalg.Float](s *npySource, b *buffer[T], first int, stored []T) error {
	sources := make([]int, len(s.numeric))
	for k, j := range s.numeric {
		sources[k] = s.storedAt(j)
	}
	return inPieces(len(b.states), max(npyPiece/s.width, 1), func(from, to int) error {
		var labels textCache
		var digits []byte
		for i := from; i < to; i++ {
			in, out := stored[i*s.width:(i+1)*s.width], b.row(first+i)
			for k, j := range sources {
				out[k] = in[j]
			}
			if s.label < 0 {
				continue
			}
			label := float64(in[s.storedAt(s.label)])
			if math.IsNaN(label) {
				if s.options.Missing != MissingDrop {
					return &ParseError{Row: s.next + i + 1, Column: s.label + 1, Err: errMissingLabel}
				}
				b.states[i] = rowGapped
			}
			digits = appendNumber(digits[:0], label, bitSize[T]())
			b.text[0][first+i] = labels.get(digits)
		}
		return nil
	})
}

// markGaps finds the values that are not finite in the rows from first on.
func markGaps[T linalg.Float](s *npySource, b *buffer[T], first int) error {
	rows := linalg.Wrap(b.rows-first, b.cols, b.data[first*b.cols:])
	if s.header.Type.Kind != 'f' || !errors.Is(linalg.CheckFinite(rows), linalg.ErrNonFinite) {
		return nil
	}
	for i := range b.states {
		for j, v := range rows.Row(i) {
			var err error
			switch {
			case math.IsInf(float64(v), 0):
				err = fail(linalg.ErrNonFinite, "the value is infinite, or too large for %T", v)
			case !math.IsNaN(float64(v)):
				continue
			case s.options.Missing == MissingError:
				err = fail(ErrMissing, "a value is missing (NaN)")
			default:
				b.states[i] = rowGapped
				continue
			}
			if s.numeric != nil {
				j = s.numeric[j]
			}
			return &ParseError{Row: s.next + i + 1, Column: j + 1, Err: err}
		}
	}
	return nil
}
