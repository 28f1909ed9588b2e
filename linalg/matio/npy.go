package matio

import (
	"bytes"
	"errors"
	"io"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio/internal/fault"
)

// npyArray is an NPY array as a matrix: the first index is the row, and the
// others are flattened into columns with the last varying fastest. The methods
// that describe its storage take nil for an array that is not NPY.
type npyArray struct {
	input
	header   npy.Header
	byColumn bool // the matrix is stored a column at a time
}

func (r *Reader) openNPY(in input) error {
	h, err := npy.ReadHeader(in.stream)
	if err != nil {
		return err
	}
	a := &npyArray{input: in, header: h, byColumn: h.Fortran != r.options.Transpose}
	if err := a.checkSize(); err != nil {
		return err
	}
	s := &arraySource{rows: 1, npy: a}
	if len(h.Shape) > 0 {
		s.rows = h.Shape[0]
	}
	s.width = h.Len / max(s.rows, 1)
	if r.options.Transpose {
		if len(h.Shape) > 2 {
			return fault.New(ErrSyntax, "only a matrix can be transposed, and the shape is %v", h.Shape)
		}
		s.rows, s.width = s.width, s.rows
	}
	r.layout = Layout{Shape: h.Shape, Float32: h.Type.Kind == 'f' && h.Type.Size <= 4, Streams: !a.byColumn || in.file != nil}
	return r.openArray(s)
}

var errTrailingData = fault.New(ErrSyntax, "more data follows the array; save one array in a file")

func (a *npyArray) checkSize() error {
	switch h := a.header; {
	case a.file == nil || h.Len == 0:
	case a.file.Size() < h.FileSize():
		return fault.New(ErrSyntax, "the file is cut short or its header is wrong: the shape %v takes %d bytes, and it has %d; save or copy it again",
			h.Shape, h.FileSize(), a.file.Size())
	case a.file.Size() > h.FileSize():
		return errTrailingData
	}
	return nil
}

// checkEnd fails if anything follows the array in a stream.
func (a *npyArray) checkEnd() error {
	if a == nil || a.file != nil {
		return nil
	}
	_, err := io.ReadFull(a.stream, make([]byte, 1))
	switch {
	case err == nil:
		return errTrailingData
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

// spool takes a stream of columns into memory, since one row is spread over all of it.
func (a *npyArray) spool(o Options) (err error) {
	if a.file != nil || !a.byColumn {
		return nil
	}
	size := a.header.FileSize()
	if limit := o.maxBytes() / 2; size > limit {
		return errCannotHold(limit)
	}
	header := bytes.NewReader(make([]byte, a.header.Offset))
	if a.file, err = hold(io.LimitReader(io.MultiReader(header, a.stream), size+1), o); err != nil {
		return err
	}
	return a.checkSize()
}

// leastRows is the least for a block. Stored by column, a block takes a read for
// each column, so it should be tall, as far as a small share of memory allows.
func (a *npyArray) leastRows(o Options, rowBytes int) int {
	const rows, share = 256, 16
	if a == nil || !a.byColumn {
		return 1
	}
	return int(min(o.maxBytes()/share/int64(rowBytes), rows))
}

// isShuffled reports whether the columns are stored in another order. In
// Fortran order, the indexes that are flattened run the other way round.
func (a *npyArray) isShuffled() bool { return a != nil && a.header.Fortran && len(a.header.Shape) > 2 }

// storedAt returns where each of columns lies among the stored ones.
func (a *npyArray) storedAt(columns []int) []int {
	if !a.isShuffled() {
		return columns
	}
	at := make([]int, len(columns))
	for k, j := range columns {
		for d := len(a.header.Shape) - 1; d > 0; d-- {
			size := a.header.Shape[d]
			at[k], j = at[k]*size+j%size, j/size
		}
	}
	return at
}

// readAt fills dst with the elements from index on.
func readAt[T linalg.Float](a *npyArray, dst []T, index int) error {
	offset := a.header.Offset + int64(index)*int64(a.header.Type.Size)
	return npy.Read(io.NewSectionReader(a.file, offset, a.file.Size()-offset), a.header.Type, dst)
}

// loadNPY fills dst with the next rows.
func loadNPY[T linalg.Float](s *arraySource, dst []T, scratch *[]T) error {
	switch a := s.npy; {
	case a.byColumn:
		return loadColumns(s, dst, resize(scratch, len(dst)))
	case a.file == nil:
		return npy.Read(a.stream, a.header.Type, dst)
	}
	return inPieces(len(dst), arrayPiece, func(from, to int) error {
		return readAt(s.npy, dst[from:to], s.next*s.width+from)
	})
}

func loadColumns[T linalg.Float](s *arraySource, dst, scratch []T) error {
	n := len(dst) / s.width
	out := linalg.Wrap(n, s.width, dst)
	const cacheLine = 16 // columns, so that two cores seldom write to one line
	return inPieces(s.width, max(arrayPiece/n, cacheLine), func(from, to int) error {
		run := 1 // how many columns lie end to end in the file
		if n == s.rows {
			run = to - from
		}
		for j := from; j < to; j += run {
			if err := readAt(s.npy, scratch[j*n:(j+run)*n], j*s.rows+s.next); err != nil {
				return err
			}
		}
		out.View(0, from, n, to-from).CopyFrom(linalg.Wrap(to-from, n, scratch[from*n:to*n]).T())
		return nil
	})
}
