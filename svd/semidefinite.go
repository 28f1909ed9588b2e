package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subspace/subspace/internal/eigen"
	"github.com/subspace/subspace/internal/inplace"
	"github.com/subspace/subspace/linalg"
)

// Semidefinite returns the SVD of a symmetric positive semi-definite matrix such
// as a covariance matrix, which is also its eigendecomposition: S holds the
// eigenvalues, and the rows of Vt, like the columns of U, the eigenvectors. It
// uses the lower triangle of g, though all must be finite, and does not modify it.
//
// The result stops at the numerical rank, or after k values if k is positive and
// smaller. A matrix of size n and rank r takes about n·r² operations beyond a few
// passes over it, and no copy of it while r < n/8.
//
// It fails with [ErrNotSemidefinite] if g has an eigenvalue that is negative beyond the
// error of its entries. Set [Options.Noise] for a matrix that is known to be a Gram
// matrix: that also saves most of the search for such a value.
//
// A pivoted Cholesky factorisation gives g = FᵀF with r rows in F. The right
// singular vectors of F are g's eigenvectors, and the squares of its singular
// values are g's eigenvalues (Veselić and Hari 1989).
func Semidefinite[T linalg.Float](ctx context.Context, g linalg.Matrix[T], k int, o Options) (*Result[T], error) {
	n := g.Rows()
	if g.Cols() != n || k < 0 {
		return named[T](nil, fmt.Errorf("%w: %d eigenvalues of a %dx%d matrix", ErrShape, k, n, g.Cols()))
	}
	if err := linalg.CheckFinite(g); err != nil {
		return named[T](nil, err)
	}
	j := newJob[T](ctx, o)
	defer j.arena.Release()
	f, err := j.semidefinite(g, k)
	if err != nil {
		return named[T](nil, err)
	}

	found := len(f.values)
	r := &Result[T]{Sweeps: j.sweeps, semidefinite: true}
	if k > 0 && k <= found && k < n {
		found, r.omitted = k, tailOmitted
	} else if found < n {
		r.omitted = zerosOmitted
	}
	r.S = make([]T, found)
	for i, value := range f.values[:found] {
		r.S[i] = T(value * value)
	}
	if o.Vectors.left() {
		r.U = firstRows(f.right, found).T().Clone()
	}
	if o.Vectors.right() {
		r.Vt = firstRows(f.right, found).Clone()
	}
	return r, nil
}

// semidefinite returns the singular values and right vectors of g's Cholesky factor: at
// least the first k, or all for k = 0.
func (j *job[T]) semidefinite(g linalg.Matrix[T], k int) (factors[T], error) {
	n, o := g.Rows(), j.options
	few := k > 0 && float64(k) <= leadingShare*float64(n) && !o.NoGuess && !o.Textbook
	enough := max(k, n/lowRankFraction) // rows of F to show that the rank is not low
	limit := n
	if few && o.Noise > 0 {
		limit = enough
	}
	cholesky, err := inplace.PartialCholesky(j.ctx, g, o.Noise, limit)
	if err == nil && few && cholesky.Rows() >= enough && isResolved(cholesky, k) {
		return j.leadingEigenpairs(g, k)
	}
	if err == nil && cholesky.Rows() == limit && limit < n {
		cholesky, err = inplace.Cholesky(j.ctx, g, o.Noise)
	}
	if err = cmp.Or(j.ctx.Err(), err); err != nil {
		return factors[T]{}, err
	}
	if o.Textbook || isSmall(cholesky.Dims()) {
		o.Vectors, o.Full = Right, false
		r, err := Decompose(j.ctx, cholesky, o)
		if err != nil {
			return factors[T]{}, errors.Unwrap(err)
		}
		j.sweeps = r.Sweeps
		return factors[T]{values: linalg.Convert[float64](linalg.Wrap(1, len(r.S), r.S)).Data(), right: r.Vt}, nil
	}

	// F is a preconditioned matrix already: its rows fall in norm and are far from dependent.
	// They need gradeColumns only if g's diagonal, which holds squared norms, is graded. If it
	// is not, rounding g has already destroyed whatever digits the guess could cost.
	p := problem[T]{x: cholesky, want: wanted{right: o.Vectors != None}, count: cholesky.Rows(), undo: unchanged[T]}
	if math.Sqrt(spread(linalg.Diagonal(g))) > ungradedSpread(n) {
		if p, err = j.gradeColumns(p, cholesky); err != nil {
			return factors[T]{}, err
		}
	}
	return j.finish(p)
}

// isResolved reports whether the k-th singular value of a pivoted Cholesky factor is
// large enough for an error of ε times the largest eigenvalue to be harmless. The pivots
// estimate those values.
func isResolved[T linalg.Float](cholesky linalg.Matrix[T], k int) bool {
	return float64(linalg.MaxAbs(cholesky.Row(k-1))) >= leadingRatio[T]()*float64(linalg.MaxAbs(cholesky.Row(0)))
}

// leadingEigenpairs takes the first k eigenvectors of g from the eigensolver, as the rows
// of W, and finishes them as those of the small W·g·Wᵀ.
func (j *job[T]) leadingEigenpairs(g linalg.Matrix[T], k int) (factors[T], error) {
	w := j.arena.Matrix(k, g.Rows())
	if err := eigen.Decompose(j.ctx, g, nil, w); err != nil {
		return factors[T]{}, err
	}
	f, err := j.semidefinite(linalg.Mul(j.timesSymmetric(w, g), w.T()), 0)
	if err == nil && f.right.Rows() > 0 {
		f.right = linalg.Mul(f.right, w)
	}
	return f, err
}

// timesSymmetric returns w·g, given the lower triangle of g. It completes a band of
// g's rows at a time.
func (j *job[T]) timesSymmetric(w, g linalg.Matrix[T]) linalg.Matrix[T] {
	k, n := w.Dims()
	product, space := linalg.New[T](k, n), j.arena.Matrix(min(n, bandColumns), n)
	for start := 0; start < n; start += space.Rows() {
		count := min(space.Rows(), n-start)
		band, end := firstRows(space, count), start+count
		firstColumns(band, end).CopyFrom(g.View(start, 0, count, end))
		band.View(0, start, count, count).MirrorLower()
		band.View(0, end, count, n-end).CopyFrom(g.View(end, start, n-end, count).T())
		linalg.MulInto(product, 1, w.View(0, start, k, count), linalg.Cancellable(j.ctx, band), 1)
	}
	return product
}
