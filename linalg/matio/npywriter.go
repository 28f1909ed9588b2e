package matio

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/subspace/subspace/internal/npy"
	"github.com/subspace/subspace/linalg"
)

// WriteNPY writes m as a two-dimensional NPY array.
func WriteNPY[T linalg.Float](w io.Writer, m linalg.Matrix[T]) error {
	out, err := NewNPYWriter[T](w, m.Rows(), m.Cols())
	if err != nil {
		return err
	}
	if err := out.Write(m); err != nil {
		return err
	}
	return out.Close()
}

// WriteNPYVector writes v as a one-dimensional NPY array.
func WriteNPYVector[T linalg.Float](w io.Writer, v []T) error {
	if err := npy.WriteHeader[T](w, len(v)); err != nil {
		return err
	}
	return npy.Write(w, v)
}

// NPYWriter writes a two-dimensional NPY array a block of rows at a time.
type NPYWriter[T linalg.Float] struct {
	out        *bufio.Writer
	rows, cols int
	written    int

	// If the number of rows is unknown, Close goes back to the header.
	seeker io.Seeker
	start  int64
}

// NewNPYWriter starts an array. If the number of rows is not known yet, pass
// -1; w must then be able to seek, as a file can and a pipe cannot.
func NewNPYWriter[T linalg.Float](w io.Writer, rows, cols int) (*NPYWriter[T], error) {
	out := &NPYWriter[T]{out: bufio.NewWriterSize(w, 256<<10), rows: rows, cols: cols}
	if rows < 0 {
		err := errors.ErrUnsupported
		if seeker, ok := w.(io.Seeker); ok {
			out.seeker = seeker
			out.start, err = seeker.Seek(0, io.SeekCurrent)
		}
		if err != nil {
			return nil, fmt.Errorf("NPY starts with its number of rows, so it must go to a file and not a pipe: %w", err)
		}
	}
	return out, npy.WriteHeader[T](out.out, max(rows, 0), cols)
}

// Write appends the rows of m. It panics if m has the wrong number of columns.
func (w *NPYWriter[T]) Write(m linalg.Matrix[T]) error {
	if m.Cols() != w.cols {
		panic(fmt.Sprintf("matio: writing a %dx%d block to an array of %d columns", m.Rows(), m.Cols(), w.cols))
	}
	for i := range m.Rows() {
		if err := npy.Write(w.out, m.Row(i)); err != nil {
			return err
		}
	}
	w.written += m.Rows()
	return nil
}

// Close completes the array. It does not close the underlying writer.
func (w *NPYWriter[T]) Close() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	if w.seeker == nil {
		if w.written != w.rows {
			return fmt.Errorf("matio: %d rows were written to an array of %d", w.written, w.rows)
		}
		return nil
	}
	end, err := w.seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if _, err := w.seeker.Seek(w.start, io.SeekStart); err != nil {
		return err
	}
	if err := errors.Join(npy.WriteHeader[T](w.out, w.written, w.cols), w.out.Flush()); err != nil {
		return err
	}
	_, err = w.seeker.Seek(end, io.SeekStart)
	return err
}
