// Package constant finds the columns of a table that vary by no more than their own rounding.
package constant

import (
	"math"
	"slices"

	"github.com/subspace/subspace/internal/kernel"
)

// roundingRange, times ε, is how far the copies of a computed constant may differ,
// relatively: four roundings to either side. A measurement that spans so little has
// about a dozen possible values.
const roundingRange = 8

// A Table is what this package needs of a matrix.
type Table[T kernel.Float] interface {
	Rows() int
	Row(i int) []T
}

// A Range is the least and the greatest value in a column.
type Range struct {
	Column    int
	Low, High float64
}

// Flat reports whether the column holds one value exactly.
func (r Range) Flat() bool { return r.Low == r.High }

// Columns lists the columns that vary by no more than their own rounding, in order.
type Columns []Range

// Find reads x only as far as some column may still be constant.
func Find[T kernel.Float](x Table[T]) (c Columns) {
	if x.Rows() == 0 {
		return nil
	}
	last := x.Row(x.Rows() - 1)
	for j, v := range x.Row(0) {
		if r := (Range{j, float64(v), float64(v)}); include(&r, last[j]) {
			c = append(c, r)
		}
	}
	return narrow(c, x)
}

// Still returns those of c that stay constant when the rows of x are added.
func Still[T kernel.Float](c Columns, x Table[T]) Columns {
	return narrow(slices.Clone(c), x)
}

// Common returns the columns that are constant over two sets of rows together.
func Common[T kernel.Float](a, b Columns) (both Columns) {
	for _, r := range a {
		i, found := slices.BinarySearchFunc(b, r.Column, func(other Range, column int) int { return other.Column - column })
		if found && include(&r, T(b[i].Low)) && include(&r, T(b[i].High)) {
			both = append(both, r)
		}
	}
	return both
}

func narrow[T kernel.Float](c Columns, x Table[T]) Columns {
	for i := 0; i < x.Rows() && len(c) > 0; i++ {
		row, kept := x.Row(i), 0
		for at := range c {
			if r := &c[at]; float64(row[r.Column]) == r.Low || include(r, row[r.Column]) {
				if kept < at {
					c[kept] = *r
				}
				kept++
			}
		}
		c = c[:kept]
	}
	return c
}

// include widens r to hold v, and reports whether it is still within rounding.
func include[T kernel.Float](r *Range, v T) bool {
	if value := float64(v); value < r.Low {
		r.Low = value
	} else if !(value <= r.High) {
		r.High = value
	}
	epsilon := 0x1p-52
	if kernel.Size[T]() == 4 {
		epsilon = 0x1p-23
	}
	return r.High-r.Low <= roundingRange*epsilon*math.Abs(r.Low/2+r.High/2)
}
