// Package scratch supplies working matrices that are laid out for the kernels.
package scratch

import (
	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// New returns a matrix of zeros whose rows are aligned and spread over the
// cache's sets.
func New[T linalg.Float](rows, cols int) linalg.Matrix[T] {
	if cols <= 16 {
		return linalg.New[T](rows, cols)
	}
	return linalg.New[T](rows, kernel.PaddedStride[T](cols)).View(0, 0, rows, cols)
}

// Copy returns a copy of a, laid out as by [New].
func Copy[T linalg.Float](a linalg.Operand[T]) linalg.Matrix[T] {
	m := New[T](a.Dims())
	m.CopyFrom(a)
	return m
}

// Grown returns a copy of m with room for the given number of rows.
func Grown[T linalg.Float](m linalg.Matrix[T], rows int) linalg.Matrix[T] {
	larger := New[T](rows, m.Cols())
	larger.View(0, 0, m.Rows(), m.Cols()).CopyFrom(m)
	return larger
}

// Borrow is [New] for a matrix of arbitrary content, good until the loan is returned.
func Borrow[T linalg.Float](rows, cols int) (linalg.Matrix[T], *kernel.Loan) {
	stride := kernel.PaddedStride[T](cols)
	space, loan := kernel.Borrow[T](rows * stride)
	return linalg.Wrap(rows, stride, space).View(0, 0, rows, cols), loan
}

// From returns the part of m from (i, j) on, as the kernels take it.
func From[T linalg.Float](m linalg.Matrix[T], i, j int) kernel.Rows[T] {
	return kernel.Rows[T]{Data: m.Data()[i*m.Stride()+j:], Row: m.Stride()}
}

// Reuse returns old if it has this shape, and otherwise a matrix from [New].
func Reuse[T linalg.Float](old linalg.Matrix[T], rows, cols int) linalg.Matrix[T] {
	if old.Rows() == rows && old.Cols() == cols {
		return old
	}
	return New[T](rows, cols)
}
