package svd

import (
	"context"
	"fmt"
	"math"

	"github.com/subspace/subspace/linalg"
)

// Solve returns the shortest X that minimises ‖A·X - B‖, column by column, with A
// taken to have the rank that [Result.Rank] gives. [LeastSquares] is faster if the
// SVD is not needed for anything else.
func (r *Result[T]) Solve(b linalg.Matrix[T]) (linalg.Matrix[T], error) { return r.solve(b, 0) }

func (r *Result[T]) solve(b linalg.Matrix[T], ridge float64) (linalg.Matrix[T], error) {
	u, vt, err := r.leading(len(r.S))
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	if err := checkRightSide(u.Rows(), vt.Cols(), b); err != nil {
		return linalg.Matrix[T]{}, err
	}
	inverse, err := r.inverse(ridge)
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	return finiteResult(inverse(linalg.Mul(u.T(), b)))
}

// PseudoInverse returns the Moore-Penrose inverse of A, with A taken to have the
// rank that [Result.Rank] gives.
func (r *Result[T]) PseudoInverse() (linalg.Matrix[T], error) {
	u, _, err := r.leading(len(r.S))
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	inverse, err := r.inverse(0)
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	return finiteResult(inverse(u.T().Clone()))
}

func checkRightSide[T linalg.Float](m, n int, b linalg.Matrix[T]) error {
	if b.Rows() != m {
		return fmt.Errorf("svd: %w: A is %dx%d but B is %dx%d", ErrShape, m, n, b.Rows(), b.Cols())
	}
	if err := linalg.CheckFinite(b); err != nil {
		return fmt.Errorf("svd: B: %w", err)
	}
	return nil
}

func finiteResult[T linalg.Float](x linalg.Matrix[T]) (linalg.Matrix[T], error) {
	if err := linalg.CheckFinite(x); err != nil {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: the solution overflows: %w", err)
	}
	return x, nil
}

// inverse returns the function that takes C = Uᵀ·B, which it may destroy, to the
// shortest X that minimises ‖diag(S)·Vt·X - C‖² + ridge·‖X‖².
func (r *Result[T]) inverse(ridge float64) (func(c linalg.Matrix[T]) linalg.Matrix[T], error) {
	if err := linalg.CheckFinite(linalg.Wrap(1, len(r.S), r.S)); err != nil {
		return nil, fmt.Errorf("svd: the largest singular value overflows: %w", err)
	}
	rank, e := r.rank()
	if rank == 0 || !e.unitsDiffer() {
		return func(c linalg.Matrix[T]) linalg.Matrix[T] { return r.divideByValues(c, rank, ridge) }, nil
	}
	n := len(e.norms)
	if rank == n && ridge == 0 {
		return e.solve, nil
	}

	// The shortest X lies in the span of A's rows, and so of M's. With X = Mᵀ·Z, what is
	// left is a problem of full rank for Z.
	m := e.echelon(rank)
	nearest, _ := e.svd().LowRank(rank)
	for i := range nearest.Rows() {
		for j, norm := range e.norms {
			nearest.Row(i)[j] *= T(norm)
		}
	}
	columns := linalg.New[T](rank, len(r.S)+n) // of that problem, with the ridge as further equations
	linalg.MulInto(firstColumns(columns, len(r.S)), 1, m, nearest.T(), 0)
	if ridge == 0 {
		columns = firstColumns(columns, len(r.S))
	}
	for i := 0; i < rank && ridge > 0; i++ {
		linalg.Axpy(T(math.Sqrt(ridge)), m.Row(i), columns.Row(i)[len(r.S):])
	}
	reduced := equilibrateColumns(columns)
	return func(c linalg.Matrix[T]) linalg.Matrix[T] { return linalg.Mul(m.T(), reduced.solve(c)) }, nil
}

// solve returns the least-squares solution for independent columns. Missing rows of c are zero.
func (e *equilibrated[T]) solve(c linalg.Matrix[T]) linalg.Matrix[T] {
	f := e.svd()
	x := f.divideByValues(linalg.Mul(firstRows(f.U, c.Rows()).T(), c), countAbove(f.S, 0), 0)
	for j, norm := range e.norms {
		divide(x.Row(j), norm)
	}
	return x
}

// NullSpace returns orthonormal rows that span the vectors x with A·x = 0, with A taken
// to have the rank that [Result.Rank] gives. It needs Vt, but not the full one.
//
// If noise leaves A with full rank there are none, and the last row of the full Vt is the
// unit vector that comes nearest.
func (r *Result[T]) NullSpace() (linalg.Matrix[T], error) {
	if r.Vt.Rows() < len(r.S) || r.Vt.Cols() == 0 && len(r.S) > 0 {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: %w", ErrNoVectors)
	}
	rank, e := r.rank()
	n, rowSpace := r.Vt.Cols(), firstRows(r.Vt, rank)
	if err := checkMemory[T](rank, n, Options{Full: true}); err != nil {
		return linalg.Matrix[T]{}, fmt.Errorf("svd: %w", err)
	}
	if rank > 0 && e.unitsDiffer() {
		rowSpace = e.echelon(rank)
	}
	j := newJob[T](context.Background(), Options{})
	defer j.arena.Release()
	basis, err := j.extended(rowSpace, n)
	if err != nil {
		return linalg.Matrix[T]{}, err
	}
	return basis.View(rank, 0, n-rank, n).Clone(), nil
}

// divideByValues returns V·diag(S + ridge/S)⁻¹·C for the first k values. It destroys c.
func (r *Result[T]) divideByValues(c linalg.Matrix[T], k int, ridge float64) linalg.Matrix[T] {
	for i, value := range r.S[:k] {
		divide(c.Row(i), float64(value)+ridge/float64(value))
	}
	return linalg.Mul(firstRows(r.Vt, k).T(), firstRows(c, k))
}
