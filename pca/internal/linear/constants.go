package linear

import (
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// roundingRange, times ε, is how far the copies of a computed constant may differ,
// relatively: four roundings to either side. A measurement that spans so little has
// about a dozen possible values.
const roundingRange = 8

// A Range is the least and the greatest value in a column.
type Range struct {
	Column    int
	Low, High float64
}

// Flat reports whether the column holds one value exactly.
func (r Range) Flat() bool { return r.Low == r.High }

// Constants lists the columns that vary by no more than their own rounding, in order.
type Constants []Range

// FindConstants reads x only as far as some column may still be constant. It needs a row.
func FindConstants[T linalg.Float](x linalg.Matrix[T]) (c Constants) {
	last := x.Row(x.Rows() - 1)
	for j, v := range x.Row(0) {
		if r := (Range{j, float64(v), float64(v)}); include(&r, last[j]) {
			c = append(c, r)
		}
	}
	return narrow(c, x)
}

// StillConstant returns those of c that stay constant when the rows of x are added.
func StillConstant[T linalg.Float](c Constants, x linalg.Matrix[T]) Constants {
	return narrow(slices.Clone(c), x)
}

// CommonConstants returns the columns that are constant over two sets of rows together.
func CommonConstants[T linalg.Float](a, b Constants) (both Constants) {
	for _, r := range a {
		i, found := slices.BinarySearchFunc(b, r.Column, func(other Range, column int) int { return other.Column - column })
		if found && include(&r, T(b[i].Low)) && include(&r, T(b[i].High)) {
			both = append(both, r)
		}
	}
	return both
}

func narrow[T linalg.Float](c Constants, x linalg.Matrix[T]) Constants {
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
func include[T linalg.Float](r *Range, v T) bool {
	if value := float64(v); value < r.Low {
		r.Low = value
	} else if !(value <= r.High) {
		r.High = value
	}
	return r.High-r.Low <= roundingRange*linalg.Epsilon[T]()*math.Abs(r.Low/2+r.High/2)
}
