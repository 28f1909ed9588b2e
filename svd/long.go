package svd

// What was slow: choosing each pivot takes a pass over the whole matrix, which is
// far beyond the cache when the rows are long.
//
// What changes: a factorisation without pivots, nearly all in products, shortens
// the rows first. The pivoted one then runs on a small square.
//
// What holds: the errors are still small beside each row, but no longer beside each
// column. So either the columns are not graded, or the rows are so far from
// dependent that their grading cannot matter.

import (
	"math"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// shortenFrom is the number of entries from which pivoting on long rows is slow.
var shortenFrom = 1 << 15

func hasLongRows[T linalg.Float](y linalg.Operand[T]) bool {
	n, m := y.Dims()
	return m >= 4*n && n*m >= shortenFrom
}

// byShortQR is byQR for a y whose columns are not graded. It shortens the rows
// first if they are long, and leaves y as it is.
func (s solver[T]) byShortQR(y linalg.Operand[T], want wanted, policy noisePolicy) (factors[T], error) {
	if !hasLongRows(y) {
		return s.byQR(s.forEvenColumns(), scratch.Copy(y), want, policy)
	}
	if qr := inplace.ByGram(s.ctx, y, math.Inf(1)); qr != nil {
		return s.shortened(qr.R, qr.TimesQ, qr.Copy, want, policy)
	}
	reflectors := scratch.Copy(y)
	qr, err := inplace.UnpivotedQR(s.ctx, reflectors)
	if err != nil {
		return factors[T]{}, err
	}
	return s.shortened(qr.R, qr.TimesQ, reflectors, want, policy)
}

// forEvenColumns returns the factorisation for a y that is not long. Plain sweeps
// repay exact pivots, but the guess needs only rows that fall in size.
func (s solver[T]) forEvenColumns() factorisation[T] {
	if s.NoGuess {
		return inplace.PivotedQR
	}
	return inplace.PresortedQR
}

// shortened decomposes Y = RᵀQ, after which the storage of Q is spare.
func (s solver[T]) shortened(
	r linalg.Matrix[T], timesQ func(linalg.Matrix[T]) linalg.Matrix[T], storage linalg.Matrix[T], want wanted, policy noisePolicy,
) (factors[T], error) {
	f, err := s.byQR(s.forEvenColumns(), scratch.Copy(r.T()), want, policy)
	if err == nil && want.right {
		f.right, f.spare = timesQ(f.right), storage.Data()
	}
	return f, err
}
