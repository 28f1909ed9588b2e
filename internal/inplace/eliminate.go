package inplace

import (
	"context"
	"math"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// Eliminate runs Gaussian elimination with complete pivoting on an n x m matrix
// Y with n <= m. It overwrites y with U and returns the square L of Y = LᵀU.
// L's entries are at most 1, and each row of U is led by its largest entry, so
// all the grading of Y ends up in the sizes of U's rows.
func Eliminate[T linalg.Float](ctx context.Context, y linalg.Matrix[T]) (linalg.Matrix[T], error) {
	n := y.Rows()
	l, origin, largest := linalg.New[T](n, n), Sequence(n), make([]float64, n)
	for i := range largest {
		largest[i] = float64(linalg.MaxAbs(y.Row(i)))
	}
	for k := range n {
		if err := ctx.Err(); err != nil {
			return l, err
		}
		best := k + indexOfLargest(largest[k:])
		if largest[best] == 0 {
			break
		}
		pivotRow := y.Row(k)
		SwapRows(y, k, best)
		col := slices.IndexFunc(pivotRow, func(v T) bool { return math.Abs(float64(v)) == largest[best] })
		origin[k], origin[best], largest[best] = origin[best], origin[k], largest[k]
		l.Set(k, origin[k], 1)
		for i := k + 1; i < n; i++ {
			if row := y.Row(i); row[col] != 0 {
				multiplier := row[col] / pivotRow[col]
				l.Set(k, origin[i], multiplier)
				if math.Abs(float64(multiplier)) >= 0x1p-100 {
					linalg.Axpy(-multiplier, pivotRow, row)
				} else {
					subtractTiny(row, pivotRow, col)
				}
				row[col] = 0
				largest[i] = float64(linalg.MaxAbs(row))
			}
		}
	}
	return l, nil
}

// subtractTiny eliminates with a multiplier that may have underflowed, by
// dividing the pivot's row instead.
func subtractTiny[T linalg.Float](row, pivotRow []T, col int) {
	lead, pivot := float64(row[col]), float64(pivotRow[col])
	for j, v := range pivotRow {
		row[j] -= T(lead * (float64(v) / pivot))
	}
}
