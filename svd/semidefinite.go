package svd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/factor"
	"github.com/subspace/subspace/linalg"
)

// Semidefinite returns the SVD of a symmetric positive semi-definite matrix such
// as a covariance matrix, which is also its eigendecomposition: S holds the
// eigenvalues, and the rows of Vt, like the columns of U, the eigenvectors. It
// uses the lower triangle of g, and does not modify it.
//
// The result stops at the numerical rank, or after k values if k is positive and
// smaller. A matrix of size n and rank r takes about n·r² operations beyond one
// pass over it, and no copy of it while r < n/8.
//
// A pivoted Cholesky factorisation gives g = FᵀF with r rows in F. The right
// singular vectors of F are g's eigenvectors, and the squares of its singular
// values are g's eigenvalues (Veselić and Hari 1989).
func Semidefinite[T linalg.Float](ctx context.Context, g linalg.Matrix[T], k int, o Options) (*Result[T], error) {
	n := g.Rows()
	if g.Cols() != n || k < 0 {
		return nil, fmt.Errorf("svd: %w: %d eigenvalues of a %dx%d matrix", ErrShape, k, n, g.Cols())
	}
	if err := linalg.CheckFinite(g); err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	root, err := factor.Cholesky(ctx, g, o.Noise)
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	if k == 0 || k > root.Rows() {
		k = root.Rows()
	}

	s := solver[T]{&job{ctx: ctx, Options: o}}
	f, err := s.choleskyFactor(root, g, k, wanted{right: o.Vectors != None})
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	f = f.first(k)
	f.values = slices.Clone(f.values)
	for i, v := range f.values {
		f.values[i] = v * v
	}
	if o.Vectors.left() {
		f.left = f.right
	}
	if !o.Vectors.right() {
		f.right = linalg.Matrix[T]{}
	}
	return f.result(n, n, s.sweeps), nil
}

// choleskyFactor finds at least k singular values of g's root, which it destroys.
func (s solver[T]) choleskyFactor(root, g linalg.Matrix[T], k int, want wanted) (factors[T], error) {
	rank, n := root.Dims()
	switch {
	case s.Textbook || rank < 2:
		j := s.start(root, want, keepSmallRows)
		return j.readOff(j.textbook())
	case s.NoGuess && n >= 2*rank:
		return s.byQR(factor.PivotedQR, root, want, keepSmallRows)
	case s.NoGuess:
		return s.rowGraded(root, want, keepSmallRows)
	}
	// The even route errs by u·σ₁ in each σ. The pivots estimate the σ: that is
	// harmless if the k-th is not far below the first. It is also harmless if g's
	// diagonal is even, since rounding g has then cost u·σ₁² in each σ² already.
	reach := math.Pow(linalg.Epsilon[T](), 0.2)
	diagonal := make([]T, n)
	for i := range diagonal {
		diagonal[i] = max(0, g.At(i, i))
	}
	smallest, largest := extremes(diagonal, nil)
	withinReach := float64(linalg.MaxAbs(root.Row(k-1))) >= reach*math.Sqrt(largest)
	switch {
	case withinReach && 2*k <= rank && 8*rank >= 7*n:
		// The transposed root is hardly taller, and its Gram matrix is at hand.
		f, err := s.byGuess(root.T(), g, k, wanted{left: want.right})
		return f.transposed(), err
	case withinReach:
		return s.evenAtAnyScale(root, k, want)
	case math.Sqrt(smallest) >= reach*math.Sqrt(largest):
		return s.evenAtAnyScale(root, rank, want)
	}
	return s.rowGraded(root, want, keepSmallRows)
}
