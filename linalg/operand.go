package linalg

import (
	"fmt"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
)

// An Operand is a [Matrix] or a [Lazy].
type Operand[T Float] interface {
	Operator[T]
	T() Lazy[T]
	Clone() Matrix[T]
	lazy() Lazy[T]
}

// A Lazy is a matrix that is to be read transposed, or with one row subtracted
// from all its rows, or both. Products do that as they load their operands.
type Lazy[T Float] struct {
	stored     Matrix[T]
	shift      []T // taken from each stored row; nil for none
	transposed bool
	cancelled  <-chan struct{} // see Cancellable
}

// T returns the transpose of m without copying it.
func (m Matrix[T]) T() Lazy[T] { return Lazy[T]{stored: m, transposed: true} }

// Minus returns m with row subtracted from each of its rows, without copying
// either. Products subtract before they multiply, so a large mean costs no digits.
func (m Matrix[T]) Minus(row []T) Lazy[T] {
	if len(row) != m.cols {
		panic(fmt.Sprintf("linalg: cannot subtract a 1x%d row from a %dx%d matrix", len(row), m.rows, m.cols))
	}
	return Lazy[T]{stored: m, shift: row}
}

// T returns the transpose of l without copying it.
func (l Lazy[T]) T() Lazy[T] {
	l.transposed = !l.transposed
	return l
}

// Dims returns the numbers of rows and columns.
func (l Lazy[T]) Dims() (rows, cols int) {
	if l.transposed {
		return l.stored.cols, l.stored.rows
	}
	return l.stored.rows, l.stored.cols
}

// View returns the rows x cols block whose first element is (row, col).
func (l Lazy[T]) View(row, col, rows, cols int) Lazy[T] {
	if l.transposed {
		row, col, rows, cols = col, row, cols, rows
	}
	l.stored = l.stored.View(row, col, rows, cols)
	if l.shift != nil {
		l.shift = l.shift[col : col+cols]
	}
	return l
}

// Clone computes l into a new matrix.
func (l Lazy[T]) Clone() Matrix[T] {
	m := New[T](l.Dims())
	m.CopyFrom(l)
	return m
}

func (m Matrix[T]) lazy() Lazy[T] { return Lazy[T]{stored: m} }
func (l Lazy[T]) lazy() Lazy[T]   { return l }

// computed returns the entries of l, for reading only: it copies them only if it must.
func (l Lazy[T]) computed() Matrix[T] {
	if l.transposed || l.shift != nil {
		return l.Clone()
	}
	return l.stored
}

// untransposed returns l or its transpose, whichever is stored by rows.
func (l Lazy[T]) untransposed() Lazy[T] {
	l.transposed = false
	return l
}

func (l Lazy[T]) shape() string {
	rows, cols := l.Dims()
	return fmt.Sprintf("%dx%d", rows, cols)
}

func sameShape[T Float](a, b Lazy[T]) bool {
	aRows, aCols := a.Dims()
	bRows, bCols := b.Dims()
	return aRows == bRows && aCols == bCols
}

// unpack is a.lazy() without the method call, which would move a to the heap.
func unpack[T Float](a Operand[T]) Lazy[T] {
	switch a := a.(type) {
	case Matrix[T]:
		return a.lazy()
	case Lazy[T]:
		return a.lazy()
	case *Matrix[T]:
		return a.lazy()
	case *Lazy[T]:
		return a.lazy()
	}
	panic("linalg: an Operand must be a Matrix or a Lazy")
}

// apartFrom returns l, or a copy of it if writing to dst would change it.
func (l Lazy[T]) apartFrom(dst Matrix[T]) Lazy[T] {
	if dst.overlaps(l.stored) || dst.overlaps(Matrix[T]{1, len(l.shift), len(l.shift), l.shift}) {
		return l.Clone().lazy()
	}
	return l
}

// CopyFrom sets m to a, which must have the same shape and may overlap it.
func (m Matrix[T]) CopyFrom(a Operand[T]) {
	src := unpack(a)
	if !sameShape(src, m.lazy()) {
		panic(fmt.Sprintf("linalg: cannot copy %s into %dx%d", src.shape(), m.rows, m.cols))
	}
	src = src.apartFrom(m)
	if m.rows*m.cols <= copyTile*copyTile {
		m.fill(src)
		return
	}
	m.fillByTiles(src)
}

// copyTile is the side of a square that is transposed within the cache.
const copyTile = 128

func (m Matrix[T]) fillByTiles(src Lazy[T]) {
	width := m.cols
	if src.transposed {
		width = min(width, copyTile*max(1, copyTile/m.rows))
	}
	height := min(m.rows, max(1, copyTile*copyTile/width))
	across := ceilDiv(m.cols, width)
	parallel.Ranges(ceilDiv(m.rows, height)*across, 4, func(start, end int) {
		for tile := start; tile < end; tile++ {
			i, j := tile/across*height, tile%across*width
			rows, cols := min(height, m.rows-i), min(width, m.cols-j)
			m.View(i, j, rows, cols).fill(src.View(i, j, rows, cols))
		}
	})
}

// fill sets m to src on this goroutine.
func (m Matrix[T]) fill(src Lazy[T]) {
	set, stored := kernel.For[T](), src.stored
	switch {
	case len(m.data) == 0:
	case src.transposed:
		set.Transpose(stored.rows, stored.cols, m.from(0, 0), stored.from(0, 0), src.shift)
	default:
		set.Pack(m.rows, m.cols, kernel.Panels[T]{Data: m.data, Row: m.stride, Step: set.Panel}, stored.from(0, 0), src.shift)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }
