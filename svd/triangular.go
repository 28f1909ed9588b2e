package svd

// What was slow: each rotation reads two whole rows, however long, and a graded
// or ill-conditioned matrix takes dozens of sweeps.
//
// What changes: factor Y = RᵀQ, where Q has orthonormal rows, and rotate the rows
// of the small square R. Pivoting makes them fall in size and lean less on each
// other, so the sweeps are fewer as well as shorter (Drmač and Veselić 2008).
//
// What holds: R has the singular values of Y. Householder's errors are small
// beside each row of Y and, once the columns are sorted, beside each column.

import (
	"context"

	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
	"github.com/subspace/subspace/linalg"
)

// A route decomposes a matrix that it may destroy.
type route[T linalg.Float] func(y linalg.Matrix[T], want wanted) (factors[T], error)

// A factorisation is one of the QR factorisations of package inplace.
type factorisation[T linalg.Float] func(context.Context, linalg.Matrix[T]) (inplace.QR[T], error)

// through factors y, which it destroys, and leaves R to inner.
// If R = lᵀ·S·r, then Y = rᵀ·S·(l·Q): the two sides change places.
func (s solver[T]) through(factorise factorisation[T], y linalg.Matrix[T], want wanted, inner route[T]) (factors[T], error) {
	qr, err := factorise(s.ctx, y)
	if err != nil {
		return factors[T]{}, err
	}
	f, err := inner(qr.R, want.transposed())
	if f = f.transposed(); err == nil && want.right {
		f.right, f.spare = qr.TimesQ(f.right), y.Data()
	}
	return f, err
}

// byQR decomposes y, which it destroys, through its triangular factor.
func (s solver[T]) byQR(factorise factorisation[T], y linalg.Matrix[T], want wanted, policy noisePolicy) (factors[T], error) {
	return s.through(factorise, y, want, func(r linalg.Matrix[T], want wanted) (factors[T], error) {
		return s.rowGraded(r, want, policy)
	})
}

// guessRows is the size from which a graded matrix repays the guess and the
// second factorisation that it needs. BenchmarkDecompose calibrates it.
var guessRows = 24

// rowGraded decomposes r = D·B, which it destroys, where the diagonal D holds the
// grading and B is well conditioned.
func (s solver[T]) rowGraded(r linalg.Matrix[T], want wanted, policy noisePolicy) (factors[T], error) {
	if r.Rows() < guessRows {
		j := s.start(r, want, policy)
		return j.readOff(j.blockSweeps())
	}
	if s.NoGuess {
		j := s.start(r, want, policy)
		return j.readOff(j.blockThenGuidedSweeps())
	}
	// A guess mixes all rows, and would bury the short ones under the long ones'
	// errors. One more factorisation moves the grading to the columns as well, where
	// mixing rows cannot disturb it.
	return s.through(inplace.UnpivotedQR, r, want, func(r linalg.Matrix[T], want wanted) (factors[T], error) {
		j := s.start(r, want, policy)
		j.measureAll()
		if err := j.guess(0, r.Rows(), j.gradedDepth()); err != nil {
			return factors[T]{}, err
		}
		return j.readOff(j.guidedSweeps())
	})
}

// bySortedQR puts the largest columns first, if they differ, and factors.
func (s solver[T]) bySortedQR(in input[T], want wanted) (factors[T], error) {
	if !in.colsGraded {
		return s.byShortQR(in.y, want, keepSmallRows)
	}
	y, order := scratch.Copy(in.y), inplace.Descending(in.colSizes)
	inplace.GatherColumns(y, order)
	f, err := s.byQR(inplace.PivotedQR, y, want, keepSmallRows)
	if err == nil {
		inplace.GatherColumns(f.right, inplace.Inverse(order))
	}
	return f, err
}

// byElimination is for a matrix graded on both sides, where reflections too can
// lose everything. Elimination with complete pivoting gives Y = LᵀU with all the
// grading in U's rows. With U = RᵀQ, Y = (R·L)ᵀ·Q, and R·L is graded by rows alone
// (Demmel, Gu, Eisenstat, Slapničar, Veselić and Drmač 1999).
func (s solver[T]) byElimination(in input[T], want wanted) (factors[T], error) {
	u := scratch.Copy(in.y)
	l, err := inplace.Eliminate(s.ctx, u)
	if err != nil {
		return factors[T]{}, err
	}
	return s.through(inplace.PivotedQR, u, want, func(r linalg.Matrix[T], want wanted) (factors[T], error) {
		return s.rowGraded(linalg.Mul(r, l), want, keepSmallRows)
	})
}
