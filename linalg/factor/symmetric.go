package factor

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// copySymmetric sets dst to the symmetric matrix that has a's lower triangle. It refuses
// an a whose upper triangle says otherwise by more than both noise and rounding. It may
// or may not notice that a is not finite.
func copySymmetric[T linalg.Float](dst linalg.Matrix[T], a linalg.Operand[T], noise func() float64) error {
	dst.CopyFrom(a)
	if isExactlySymmetric(dst) {
		return nil
	}
	if err := linalg.CheckFinite(dst); err != nil {
		return err
	}
	if err := checkNearlySymmetric(dst, noise()); err != nil {
		return err
	}
	dst.MirrorLower()
	return nil
}

// tileSide is the order of a square that is transposed within the first-level cache.
const tileSide = 48

// isExactlySymmetric is the quick test, which most symmetric input passes.
func isExactlySymmetric[T linalg.Float](a linalg.Matrix[T]) bool {
	n := a.Rows()
	if n <= 8*tileSide { // in one core's cache, which another would have to empty
		return rowsMatchColumns(a, 0, n)
	}
	var differs atomic.Bool
	parallel.Ranges(n, tileSide, func(start, end int) {
		if !differs.Load() && !rowsMatchColumns(a, start, end) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

// rowsMatchColumns compares the rows [start, end), from the diagonal on, with the columns.
func rowsMatchColumns[T linalg.Float](a linalg.Matrix[T], start, end int) bool {
	set, n := kernel.For[T](), a.Rows()
	tile, loan := kernel.Borrow[T](tileSide * tileSide)
	defer loan.Return()
	for i := start; i < end; i += tileSide {
		for j := i; j < n; j += tileSide {
			height, width, rows := min(tileSide, end-i), min(tileSide, n-j), scratch.From(a, i, j)
			set.Transpose(width, height, kernel.Rows[T]{Data: tile, Row: tileSide}, scratch.From(a, j, i), nil)
			for r := range height {
				if !kernel.SameBits(tile[r*tileSide:][:width], rows.Data[r*rows.Row:]) {
					return false
				}
			}
		}
	}
	return true
}

// checkNearlySymmetric lets mirrored entries differ by noise, or in the last half of their
// digits, as they do in a product such as A·B·Aᵀ. Digits are counted from the size that
// the diagonal suggests for an entry, so the test is the same in any units.
func checkNearlySymmetric[T linalg.Float](a linalg.Matrix[T], noise float64) error {
	tolerance, roots := math.Sqrt(linalg.Epsilon[T]()), make([]float64, a.Rows())
	for i := range roots {
		roots[i] = math.Sqrt(math.Abs(float64(a.At(i, i))))
		for j, v := range a.Row(i)[:i] {
			lower, upper := float64(v), float64(a.At(j, i))
			if gap := math.Abs(lower - upper); gap > noise && gap > tolerance*max(math.Abs(lower), roots[i]*roots[j]) {
				return fmt.Errorf("%w: entry (%d, %d) is %v, but (%d, %d) is %v", ErrNotSymmetric, i, j, v, j, i, a.At(j, i))
			}
		}
	}
	return nil
}
