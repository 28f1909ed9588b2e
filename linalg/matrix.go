package linalg

import (
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
)

// Float is the set of element types.
type Float interface{ float32 | float64 }

// Epsilon returns the gap between 1 and the next T: twice the unit roundoff.
func Epsilon[T Float]() float64 {
	if kernel.Size[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// A Matrix is a dense row-major matrix. Copies share storage, like slices. The
// zero value has no rows and no columns.
type Matrix[T Float] struct {
	rows, cols, stride int
	data               []T // from the first element to the last; nil if there are none
}

// New returns a matrix of zeros.
func New[T Float](rows, cols int) Matrix[T] {
	return Wrap(rows, cols, kernel.Alloc[T](elements(rows, cols)))
}

// Wrap returns a matrix that shares data, which holds exactly its rows, one
// after another.
func Wrap[T Float](rows, cols int, data []T) Matrix[T] {
	if len(data) != elements(rows, cols) {
		panic(fmt.Sprintf("linalg: cannot wrap %d elements as %dx%d", len(data), rows, cols))
	}
	if len(data) == 0 {
		data = nil
	}
	return Matrix[T]{rows, cols, cols, data}
}

func elements(rows, cols int) int {
	if rows < 0 || cols < 0 || (cols > 0 && rows > math.MaxInt/cols) {
		panic(fmt.Sprintf("linalg: impossible shape %dx%d", rows, cols))
	}
	return rows * cols
}

// FromRows returns a matrix that holds a copy of rows, which must be equally long.
func FromRows[T Float](rows [][]T) Matrix[T] {
	if len(rows) == 0 {
		return Matrix[T]{}
	}
	m := New[T](len(rows), len(rows[0]))
	for i, row := range rows {
		if len(row) != m.cols {
			panic(fmt.Sprintf("linalg: row %d has %d elements, but row 0 has %d", i, len(row), m.cols))
		}
		copy(m.Row(i), row)
	}
	return m
}

// Identity returns the n x n identity matrix.
func Identity[T Float](n int) Matrix[T] { return FromDiagonal(slices.Repeat([]T{1}, n)) }

// Convert returns a copy of a in another precision.
func Convert[To, From Float](a Operand[From]) Matrix[To] {
	m := unpack(a).computed()
	converted := New[To](m.rows, m.cols)
	m.eachRow(func(i int) {
		row := converted.Row(i)
		for j, v := range m.Row(i) {
			row[j] = To(v)
		}
	})
	return converted
}

// Dims returns the numbers of rows and columns.
func (m Matrix[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// Rows returns the number of rows.
func (m Matrix[T]) Rows() int { return m.rows }

// Cols returns the number of columns.
func (m Matrix[T]) Cols() int { return m.cols }

// Stride returns the distance between the starts of two rows in [Matrix.Data].
func (m Matrix[T]) Stride() int { return m.stride }

// Data returns the shared storage: element (i, j) is Data()[i*Stride()+j]. In a
// view, the gaps between rows belong to the parent matrix.
func (m Matrix[T]) Data() []T { return m.data }

// At returns the element in row i and column j.
func (m Matrix[T]) At(i, j int) T { return m.Row(i)[j] }

// Set sets the element in row i and column j.
func (m Matrix[T]) Set(i, j int, v T) { m.Row(i)[j] = v }

// Row returns row i, sharing its storage.
func (m Matrix[T]) Row(i int) []T {
	if uint(i) >= uint(m.rows) {
		panic(rowError{i, m.rows})
	}
	return m.data[i*m.stride:][:m.cols:m.cols]
}

// rowError is a panic value that is cheap enough to let Row be inlined.
type rowError struct{ row, rows int }

func (e rowError) Error() string { return fmt.Sprintf("linalg: row %d of %d", e.row, e.rows) }

// View returns the rows x cols block whose first element is (row, col), sharing
// its storage.
func (m Matrix[T]) View(row, col, rows, cols int) Matrix[T] {
	if row|col|rows|cols < 0 || rows > m.rows-row || cols > m.cols-col {
		panic(fmt.Sprintf("linalg: a %dx%d view at (%d, %d) leaves a %dx%d matrix", rows, cols, row, col, m.rows, m.cols))
	}
	if rows == 0 || cols == 0 {
		return Matrix[T]{rows, cols, 0, nil}
	}
	size := (rows-1)*m.stride + cols
	return Matrix[T]{rows, cols, m.stride, m.data[row*m.stride+col:][:size:size]}
}

// Clone returns a copy with storage of its own and no gaps between rows.
func (m Matrix[T]) Clone() Matrix[T] { return m.lazy().Clone() }

// Zero sets every element to zero.
func (m Matrix[T]) Zero() {
	for start := 0; start < len(m.data); start += m.stride {
		clear(m.data[start:][:m.cols])
	}
}

// from returns the part of m from (i, j) on, as the kernels take it.
func (m Matrix[T]) from(i, j int) kernel.Rows[T] {
	return kernel.Rows[T]{Data: m.data[i*m.stride+j:], Row: m.stride}
}

func (m Matrix[T]) overlaps(other Matrix[T]) bool {
	return kernel.Overlap(m.from(0, 0), m.cols, other.from(0, 0), other.cols)
}

// borrow returns a scratch matrix of arbitrary content.
func borrow[T Float](rows, cols int) (Matrix[T], *kernel.Loan) {
	data, loan := kernel.Borrow[T](rows * cols)
	return Matrix[T]{rows, cols, cols, data}, loan
}
