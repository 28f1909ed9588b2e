package linalg

import (
	"bytes"
	"fmt"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/internal/npy"
)

// MarshalBinary writes m in NumPy's NPY format, which keeps the shape and every bit.
// Package encoding/gob uses it.
func (m Matrix[T]) MarshalBinary() ([]byte, error) {
	var out bytes.Buffer
	err := npy.WriteHeader[T](&out, m.rows, m.cols)
	out.Grow(m.rows * m.cols * kernel.Size[T]())
	for start := 0; start < len(m.data) && err == nil; start += m.stride {
		err = npy.Write(&out, m.data[start:][:m.cols])
	}
	return out.Bytes(), err
}

// MarshalBinary writes the matrix that l describes.
func (l Lazy[T]) MarshalBinary() ([]byte, error) { return l.computed().MarshalBinary() }

// UnmarshalBinary reads what [Matrix.MarshalBinary] wrote, in either precision, into new
// storage. An error leaves m as it was. Package matio reads other NPY files.
func (m *Matrix[T]) UnmarshalBinary(encoded []byte) error {
	r := bytes.NewReader(encoded)
	h, err := npy.ReadHeader(r)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrEncoding, err)
	case len(h.Shape) != 2 || h.Fortran:
		return fmt.Errorf("%w: it is not a two-dimensional array in row order", ErrEncoding)
	case h.FileSize() != int64(len(encoded)):
		return fmt.Errorf("%w: it has %d bytes, but its header claims %d", ErrEncoding, len(encoded), h.FileSize())
	}
	data, err := allocDecoded[T](h.Len)
	if err != nil {
		return err
	}
	if err := npy.Read(r, h.Type, data); err != nil {
		return fmt.Errorf("%w: %w", ErrEncoding, err)
	}
	*m = Wrap(h.Shape[0], h.Shape[1], data)
	return nil
}

// allocDecoded returns storage for n entries, or [ErrTooLarge].
func allocDecoded[T Float](n int) ([]T, error) {
	if err := memory.Check(float64(n)*float64(kernel.Size[T]()), "decoding the matrix", "send it in parts"); err != nil {
		return nil, err
	}
	return kernel.Alloc[T](n), nil
}
