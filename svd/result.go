package svd

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
)

// A Result is an SVD, A = U·diag(S)·Vt, as NumPy returns it. S descends, and the
// columns of U and the rows of Vt are orthonormal. A factor that was not asked for
// is empty. A singular value too large for T is +Inf.
type Result[T linalg.Float] struct {
	U, Vt  linalg.Matrix[T]
	S      []T
	Sweeps int // including the last, which rotates nothing

	// Cutoff is yours to set: it is the relative error of A's entries, at which
	// [Result.Rank] ends. Zero means rounding error, 64 times [linalg.Epsilon].
	Cutoff float64

	omitted      omission
	semidefinite bool // Cholesky's method has settled the rank
	// Rank needs the vectors of a graded matrix, even if the caller does not.
	hiddenU, hiddenVt linalg.Matrix[T]
}

// An omission says which singular values of A are not in S.
type omission int

const (
	nothingOmitted omission = iota
	zerosOmitted            // S ends at the rank
	tailOmitted             // S has only the largest, and the rest are unknown
)

// Cond returns the largest singular value of A over the smallest: +Inf if that is
// zero, and 0 if there are none. It is NaN for a truncated result, which does not
// hold the smallest.
func (r *Result[T]) Cond() float64 {
	switch {
	case r.omitted == tailOmitted:
		return math.NaN()
	case r.omitted == zerosOmitted:
		return math.Inf(1)
	case len(r.S) == 0:
		return 0
	case r.S[len(r.S)-1] == 0:
		return math.Inf(1)
	}
	return float64(r.S[0]) / float64(r.S[len(r.S)-1])
}

// Truncate returns a copy of the k largest singular values and their vectors, or of
// all if there are fewer. That is the SVD of the nearest matrix of rank k.
func (r *Result[T]) Truncate(k int) *Result[T] {
	k = max(0, min(k, len(r.S)))
	short := *r
	short.S = append([]T{}, r.S[:k]...)
	short.U, short.Vt = firstColumns(r.U, k).Clone(), firstRows(r.Vt, k).Clone()
	if k < len(r.S) {
		short.omitted = tailOmitted
	}
	return &short
}

// LowRank returns the matrix of rank k that is nearest to A.
func (r *Result[T]) LowRank(k int) (linalg.Matrix[T], error) {
	u, vt, err := r.leading(k)
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	vt = vt.Clone()
	for i := range k {
		linalg.Scale(r.S[i], vt.Row(i))
	}
	return linalg.Mul(u, vt), nil
}

// leading returns the first k columns of U and rows of Vt.
func (r *Result[T]) leading(k int) (u, vt linalg.Matrix[T], err error) {
	if r.U.Cols() < len(r.S) || r.Vt.Rows() < len(r.S) {
		return u, vt, fmt.Errorf("svd: %w", ErrNoVectors)
	}
	if k < 0 || k > len(r.S) {
		return u, vt, fmt.Errorf("svd: %w: rank %d from %d singular values", ErrShape, k, len(r.S))
	}
	return firstColumns(r.U, k), firstRows(r.Vt, k), nil
}

// firstRows returns a view of up to k rows.
func firstRows[T linalg.Float](m linalg.Matrix[T], k int) linalg.Matrix[T] {
	return m.View(0, 0, min(k, m.Rows()), m.Cols())
}

// firstColumns returns a view of up to k columns.
func firstColumns[T linalg.Float](m linalg.Matrix[T], k int) linalg.Matrix[T] {
	return m.View(0, 0, m.Rows(), min(k, m.Cols()))
}
