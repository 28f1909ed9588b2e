package factor

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// copySymmetric sets dst to the symmetric matrix that has a's lower triangle. It refuses
// an a whose upper triangle says otherwise by more than both noise and rounding. It may
// or may not notice that a is not finite.
func copySymmetric[T linalg.Float](dst linalg.Matrix[T], a linalg.Operand[T], noise func() float64) error {
	m, stored := a.(linalg.Matrix[T])
	if stored && copyIfSymmetric(dst, m) {
		return nil
	}
	dst.CopyFrom(a)
	if err := linalg.CheckFinite(dst); err != nil {
		return err
	}
	if err := checkNearlySymmetric(dst, noise()); err != nil {
		return err
	}
	dst.MirrorLower()
	return nil
}

// copyIfSymmetric reports whether a equals its transpose to the bit, in which case dst
// is a copy of it.
func copyIfSymmetric[T linalg.Float](dst, a linalg.Matrix[T]) bool {
	const band = 64 // rows that are still in the cache when they are compared
	n := a.Rows()
	if n <= band {
		return copyBand(dst, a, 0, n)
	}
	var differs atomic.Bool
	parallel.Ranges(n, band, func(start, end int) {
		if !differs.Load() && !copyBand(dst, a, start, end) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

// copyBand fills the rows [start, end) of dst, as far as their diagonal block from the
// columns of a, and reports whether that made no difference.
func copyBand[T linalg.Float](dst, a linalg.Matrix[T], start, end int) bool {
	dst.View(start, 0, end-start, end).CopyFrom(a.View(0, start, end, end-start).T())
	for i := start; i < end; i++ {
		row, original := dst.Row(i), a.Row(i)
		if !kernel.SameBits(row[:i], original) {
			return false
		}
		copy(row[end:], original[end:])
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
