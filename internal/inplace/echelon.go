package inplace

import (
	"math"

	"github.com/subspace/subspace/linalg"
)

// RowEchelon returns the reduced row echelon form of B·diag(units), by Gauss-Jordan
// elimination with complete pivoting. It overwrites b, which has independent rows and
// columns of norm 1 or less.
//
// Column j of the result writes column j of the input in terms of the pivot columns.
// Once a column is within noise of the span of the pivots so far, its coefficients on
// all later pivots are exactly zero.
func RowEchelon[T linalg.Float](b linalg.Matrix[T], units []float64, noise float64) linalg.Matrix[T] {
	rank, n := b.Dims()
	pivots, remainders := make([]int, rank), make([]T, n)
	for k := range rank {
		clear(remainders)
		for i := k; i < rank; i++ {
			for j, v := range b.Row(i) {
				remainders[j] += v * v
			}
		}
		// The caller has settled the rank, so the largest remainder is never noise.
		limit := min(noise, math.Sqrt(float64(linalg.MaxAbs(remainders)))/2)
		largest := 0.0
		for j, square := range remainders {
			switch remainder := math.Sqrt(float64(square)); {
			case remainder == 0:
			case remainder <= limit:
				b.View(k, j, rank-k, 1).Zero()
			case remainder*units[j] > largest:
				pivots[k], largest = j, remainder*units[j]
			}
		}
		eliminateColumn(b, k, pivots[k])
	}
	for k, pivot := range pivots {
		row := b.Row(k)
		for j, v := range row {
			row[j] = T(float64(v) * units[j] / units[pivot])
		}
	}
	return b
}

// eliminateColumn makes a column of b into column k of the identity.
func eliminateColumn[T linalg.Float](b linalg.Matrix[T], k, col int) {
	best := k
	for i := k; i < b.Rows(); i++ {
		if math.Abs(float64(b.At(i, col))) > math.Abs(float64(b.At(best, col))) {
			best = i
		}
	}
	SwapRows(b, k, best)
	linalg.Scale(1/b.At(k, col), b.Row(k))
	b.Set(k, col, 1)
	for i := range b.Rows() {
		if i != k {
			linalg.Axpy(-b.At(i, col), b.Row(k), b.Row(i))
		}
	}
}
