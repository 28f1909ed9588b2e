// Package sparse holds matrices that are mostly zeros, such as counts of words in documents
// or ratings. It offers only products, which is all that svd.Truncated and pca.FitSparse need.
package sparse

import (
	"fmt"
	"iter"
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
)

// An Entry is one cell of a matrix. Rows and columns count from 0.
type Entry[T linalg.Float] struct {
	Row, Col int
	Value    T
}

// A Matrix never changes, so it is safe for concurrent use. It keeps its non-zeros both by
// rows and by columns, so that products with it and with its transpose are equally fast.
type Matrix[T linalg.Float] struct{ byRow, byCol compressed[T] }

// New returns the rows x cols matrix with these entries, which may come in any order. Entries
// for the same cell are added up. NaN and Inf are refused with a [*linalg.NonFiniteError].
func New[T linalg.Float](rows, cols int, entries []Entry[T]) (Matrix[T], error) {
	if min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32 {
		return Matrix[T]{}, fmt.Errorf("sparse: %w: the sides of a %dx%d matrix must be from 0 to %d", linalg.ErrShape, rows, cols, math.MaxInt32)
	}
	bytes := 24*(float64(rows)+float64(cols)) + 3*float64(4+kernel.Size[T]())*float64(len(entries))
	if err := memory.Check(bytes, fmt.Sprintf("a sparse %dx%d matrix", rows, cols), "take a part of it"); err != nil {
		return Matrix[T]{}, err
	}
	counts := make([]int, cols)
	for i, e := range entries {
		if e.Row < 0 || e.Row >= rows || e.Col < 0 || e.Col >= cols {
			return Matrix[T]{}, fmt.Errorf("sparse: %w: entry %d is at (%d, %d), outside a %dx%d matrix", linalg.ErrShape, i, e.Row, e.Col, rows, cols)
		}
		counts[e.Col]++
	}
	unsorted, next := withRoom[T](counts)
	for _, e := range entries {
		unsorted.put(&next[e.Col], e.Row, e.Value)
	}
	byRow := unsorted.transposed(rows).merged()
	m := Matrix[T]{byRow, byRow.transposed(cols)}
	for i := range rows {
		for j, v := range m.Row(i) {
			if v*0 != 0 {
				return Matrix[T]{}, &linalg.NonFiniteError{Row: i, Col: j, Value: float64(v)}
			}
		}
	}
	return m, nil
}

// Dims returns the numbers of rows and columns.
func (m Matrix[T]) Dims() (rows, cols int) { return m.byRow.lines(), m.byCol.lines() }

// NonZeros returns the number of cells that are not zero.
func (m Matrix[T]) NonZeros() int { return len(m.byRow.values) }

// T returns the transpose of m without copying it.
func (m Matrix[T]) T() Matrix[T] { return Matrix[T]{m.byCol, m.byRow} }

// Row yields the column and the value of each non-zero in row i, from left to right.
func (m Matrix[T]) Row(i int) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		places, values := m.byRow.line(i)
		for p, j := range places {
			if !yield(int(j), values[p]) {
				return
			}
		}
	}
}

// Dense returns m with all its zeros, or [linalg.ErrTooLarge].
func (m Matrix[T]) Dense() (linalg.Matrix[T], error) {
	rows, cols := m.Dims()
	bytes := float64(kernel.Size[T]()) * float64(rows) * float64(cols)
	if err := memory.Check(bytes, fmt.Sprintf("a dense copy of a %dx%d matrix", rows, cols), "ask for a few components, which need none"); err != nil {
		return linalg.Matrix[T]{}, err
	}
	dense := linalg.New[T](rows, cols)
	for i := range rows {
		for j, v := range m.Row(i) {
			dense.Set(i, j, v)
		}
	}
	return dense, nil
}

// Apply sets y = m·x, on all cores. y must not overlap x. It panics if the shapes do not fit.
func (m Matrix[T]) Apply(y, x linalg.Matrix[T]) {
	if rows, cols := m.Dims(); x.Rows() != cols || y.Rows() != rows || y.Cols() != x.Cols() {
		panic(fmt.Sprintf("sparse: cannot multiply %dx%d by %dx%d into %dx%d", rows, cols, x.Rows(), x.Cols(), y.Rows(), y.Cols()))
	}
	m.byRow.multiply(y, x)
}

// ApplyT sets y = mᵀ·x, likewise.
func (m Matrix[T]) ApplyT(y, x linalg.Matrix[T]) { m.T().Apply(y, x) }
