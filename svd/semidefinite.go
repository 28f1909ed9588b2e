package svd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/internal/scratch"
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
// It fails with [ErrNotSemidefinite] if g has an eigenvalue that is negative beyond the
// error of its entries. Set [Options.Noise] for a matrix that is known to be a Gram
// matrix: with a small k, that also saves the search for such a value.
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
	s := solver[T]{&job{ctx: ctx, Options: o}}
	f, err := s.semidefinite(g, k, wanted{right: o.Vectors != None})
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	found := len(f.values)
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
	r := f.result(s.sweeps)
	r.semidefinite = true
	if found < n && found == k && k > 0 {
		r.omitted = tailOmitted
	} else if found < n {
		r.omitted = zerosOmitted
	}
	return r, nil
}

// semidefinite returns the first k singular values of g's Cholesky factor, or all for k = 0.
func (s solver[T]) semidefinite(g linalg.Matrix[T], k int, want wanted) (factors[T], error) {
	n, limit := g.Rows(), g.Rows()
	few := k > 0 && k <= n/3 && n >= guessRows && !s.NoGuess && !s.Textbook
	if few && s.Noise > 0 {
		limit = max(k, n/8) // enough to show a low rank
	}
	root, err := inplace.PartialCholesky(s.ctx, g, s.Noise, limit)
	if err == nil && few && root.Rows() >= max(k, n/8) && withinReach(root, k) {
		f, err := s.inLeadingSubspace(g, k, want)
		if err != nil || len(f.values) == k && f.values[k-1] >= reach[T]()*f.values[0]/float64(n) {
			return f, err
		}
	}
	if err == nil && root.Rows() == limit && limit < n {
		root, err = inplace.Cholesky(s.ctx, g, s.Noise)
	}
	if err != nil {
		return factors[T]{}, err
	}
	if k == 0 || k > root.Rows() {
		k = root.Rows()
	}
	f, err := s.choleskyFactor(root, g, k, want)
	if err != nil {
		return f, err
	}
	return f.first(k), nil
}

// inLeadingSubspace guesses the first k eigenvectors of g as the rows of W, and
// finishes them as those of the small W·g·Wᵀ. The cosine test certifies that step,
// but not W's span, so the k-th value must be within reach.
func (s solver[T]) inLeadingSubspace(g linalg.Matrix[T], k int, want wanted) (factors[T], error) {
	w, err := eigen.Vectors(s.ctx, g, k)
	if err != nil {
		return factors[T]{}, err
	}
	f, err := s.semidefinite(linalg.Mul(timesSymmetric(w, g), w.T()), 0, want)
	if err == nil && want.right {
		f.right = linalg.Mul(f.right, w)
	}
	return f, err
}

// timesSymmetric returns w·g, given the lower triangle of g. It completes a band of
// g's rows at a time.
func timesSymmetric[T linalg.Float](w, g linalg.Matrix[T]) linalg.Matrix[T] {
	k, n := w.Dims()
	product := linalg.New[T](k, n)
	space, loan := scratch.Borrow[T](min(n, 256), n)
	defer loan.Return()
	for start := 0; start < n; start += space.Rows() {
		count := min(space.Rows(), n-start)
		band, end := space.View(0, 0, count, n), start+count
		band.View(0, 0, count, end).CopyFrom(g.View(start, 0, count, end))
		band.View(0, start, count, count).MirrorLower()
		band.View(0, end, count, n-end).CopyFrom(g.View(end, start, n-end, count).T())
		linalg.MulInto(product, 1, w.View(0, start, k, count), band, 1)
	}
	return product
}

// choleskyFactor finds at least k singular values of g's root, which it destroys.
func (s solver[T]) choleskyFactor(root, g linalg.Matrix[T], k int, want wanted) (factors[T], error) {
	rank, n := root.Dims()
	switch {
	case s.Textbook || rank < 2:
		j := s.start(root, want, keepSmallRows)
		return j.readOff(j.textbook())
	case s.NoGuess && n >= 2*rank:
		return s.byQR(inplace.PivotedQR, root, want, keepSmallRows)
	case s.NoGuess:
		return s.rowGraded(root, want, keepSmallRows)
	case withinReach(root, k):
		return s.evenAtAnyScale(root, k, want)
	case hasEvenDiagonal(g):
		// Rounding g has cost u·σ₁² in each σ² already.
		return s.evenAtAnyScale(root, rank, want)
	}
	return s.rowGraded(root, want, keepSmallRows)
}

// reach is the share of σ₁ down to which an error of u·σ₁ is harmless.
func reach[T linalg.Float]() float64 { return math.Pow(linalg.Epsilon[T](), 0.2) }

// withinReach judges the k-th singular value of a root by its pivots, which estimate them.
func withinReach[T linalg.Float](root linalg.Matrix[T], k int) bool {
	return float64(linalg.MaxAbs(root.Row(k-1))) >= reach[T]()*float64(linalg.MaxAbs(root.Row(0)))
}

func hasEvenDiagonal[T linalg.Float](g linalg.Matrix[T]) bool {
	diagonal := make([]T, g.Rows())
	for i := range diagonal {
		diagonal[i] = max(0, g.At(i, i))
	}
	smallest, largest := extremes(diagonal, nil)
	return math.Sqrt(smallest) >= reach[T]()*math.Sqrt(largest)
}
