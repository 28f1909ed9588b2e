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

// copyLower copies the lower triangle of a to dst. It refuses an a whose upper triangle says
// otherwise by more than both noise and rounding. It may or may not notice that a is not finite.
func copyLower[T linalg.Float](dst linalg.Matrix[T], a linalg.Operand[T], noise func() float64) error {
	if m, stored := a.(linalg.Matrix[T]); stored && copyIfSymmetric(dst, m) {
		return nil
	}
	dst.CopyFrom(a)
	if err := linalg.CheckFinite(dst); err != nil {
		return err
	}
	return checkNearlySymmetric(dst, noise())
}

// bandRows is the number of rows that are still in the cache when they are compared.
const bandRows = 48

// copyIfSymmetric is the quick way, for the usual a that equals its transpose to the bit.
func copyIfSymmetric[T linalg.Float](dst, a linalg.Matrix[T]) bool {
	const oneCore = 8 * bandRows // the next step finds so many rows in this core's cache
	n := a.Rows()
	if n <= oneCore {
		return copyBands(dst, a, 0, n)
	}
	var differs atomic.Bool
	parallel.Ranges(n, bandRows, func(start, end int) {
		if !differs.Load() && !copyBands(dst, a, start, end) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

// copyBands fills the rows [first, last) of dst, up to the diagonal, from the columns of a.
// It reports whether they are a's rows too.
func copyBands[T linalg.Float](dst, a linalg.Matrix[T], first, last int) bool {
	for start := first; start < last; start += bandRows {
		end, copies, rows := min(start+bandRows, last), scratch.From(dst, start, 0), scratch.From(a, start, 0)
		kernel.For[T]().Transpose(end, end-start, copies, scratch.From(a, 0, start), nil)
		for i := range end - start {
			if !kernel.SameBits(copies.Data[i*copies.Row:][:start+i], rows.Data[i*rows.Row:]) {
				return false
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
