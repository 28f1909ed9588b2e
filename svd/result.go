package svd

import (
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
)

// A Result is a thin SVD, A = U·diag(S)·Vt, as NumPy returns it. S descends, and
// the columns of U and the rows of Vt are orthonormal. A factor that was not asked
// for is empty. A singular value too large for T is +Inf.
type Result[T linalg.Float] struct {
	U, Vt  linalg.Matrix[T]
	S      []T
	Sweeps int // including the last, which rotates nothing

	longerSide int // of A
}

// Rank returns the number of singular values above max(rows, columns)·ε times the
// largest, as NumPy does. [Result.Solve] and [Result.PseudoInverse] treat the
// others as zero.
func (r *Result[T]) Rank() int {
	size := max(r.longerSide, r.U.Rows(), r.Vt.Cols(), len(r.S))
	for i, v := range r.S {
		if float64(v) <= float64(size)*linalg.Epsilon[T]()*float64(r.S[0]) {
			return i
		}
	}
	return len(r.S)
}

// Cond returns the largest singular value over the smallest: +Inf if that is zero,
// and 0 if there are none.
func (r *Result[T]) Cond() float64 {
	if len(r.S) == 0 {
		return 0
	}
	smallest := float64(r.S[len(r.S)-1])
	if smallest == 0 {
		return math.Inf(1)
	}
	return float64(r.S[0]) / smallest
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

// Solve returns the shortest X that minimises ‖A·X - B‖, column by column.
func (r *Result[T]) Solve(b linalg.Matrix[T]) (linalg.Matrix[T], error) {
	u, vt, err := r.leading(r.Rank())
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	if b.Rows() != u.Rows() {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: %w: A is %dx%d but B is %dx%d", ErrShape, u.Rows(), vt.Cols(), b.Rows(), b.Cols())
	}
	if err := linalg.CheckFinite(b); err != nil {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: B: %w", err)
	}
	return linalg.Mul(vt.T(), r.divideRows(linalg.Mul(u.T(), b))), nil
}

// PseudoInverse returns the Moore-Penrose inverse of A.
func (r *Result[T]) PseudoInverse() (linalg.Matrix[T], error) {
	u, vt, err := r.leading(r.Rank())
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	return linalg.Mul(r.divideRows(vt.Clone()).T(), u.T()), nil
}

// divideRows divides row i of m by S[i], whose reciprocal might overflow.
func (r *Result[T]) divideRows(m linalg.Matrix[T]) linalg.Matrix[T] {
	for i := range m.Rows() {
		row := m.Row(i)
		for j := range row {
			row[j] /= r.S[i]
		}
	}
	return m
}

// leading returns the first k columns of U and rows of Vt.
func (r *Result[T]) leading(k int) (u, vt linalg.Matrix[T], err error) {
	if r.U.Cols() != len(r.S) || r.Vt.Rows() != len(r.S) {
		return u, vt, fmt.Errorf("svd: %w", ErrNoVectors)
	}
	if k < 0 || k > len(r.S) {
		return u, vt, fmt.Errorf("svd: %w: rank %d from %d singular values", ErrShape, k, len(r.S))
	}
	return r.U.View(0, 0, r.U.Rows(), k), rowsOf(r.Vt, 0, k), nil
}
