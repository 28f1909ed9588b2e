package pca

import (
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// centredAfter is the matrix x with one row subtracted from all its rows. It multiplies by x
// as it is, and corrects the product. That is faster than subtracting first, and keeps a sparse x
// sparse. But the rounding is that of x, so the row must not dwarf the spread.
type centredAfter[T linalg.Float] struct {
	x         linalg.Operator[T]
	row, ones linalg.Matrix[T]
}

// dwarfs reports whether centring after a product would cost over a quarter of the digits
// that the tolerance leaves to spare.
func dwarfs[T linalg.Float](mean, deviation float64) bool {
	return math.Abs(mean) > math.Sqrt(math.Sqrt(tolerance[T]()/linalg.Epsilon[T]()))*deviation
}

func centreAfter[T linalg.Float](x linalg.Operator[T], row []T) centredAfter[T] {
	n, d := x.Dims()
	return centredAfter[T]{x, linalg.Wrap(1, d, row), linalg.Wrap(n, 1, slices.Repeat([]T{1}, n))}
}

func (c centredAfter[T]) Dims() (rows, cols int) { return c.x.Dims() }

func (c centredAfter[T]) Apply(y, x linalg.Matrix[T]) {
	c.x.Apply(y, x)
	linalg.MulInto(y, -1, c.ones, linalg.Mul(c.row, x), 1)
}

func (c centredAfter[T]) ApplyT(y, x linalg.Matrix[T]) {
	c.x.ApplyT(y, x)
	linalg.MulInto(y, -1, c.row.T(), linalg.Mul(c.ones.T(), x), 1)
}

// offset returns the norm of what is subtracted.
func (c centredAfter[T]) offset() float64 {
	return linalg.FrobeniusNorm(c.ones) * linalg.FrobeniusNorm(c.row)
}
